#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf batch record --wall and perf batch explain, on causes whose durations the workload measures.
# shellcheck source=tests/shell/wall-lib.bash
. "$(dirname "$0")/wall-lib.bash"

SLOW=$WORK/slow-batch
RECORD=(batch record --wall -e task-clock)

# plant ARGUMENT...: of the workload. Sets $ms, $culprit and $tid.
plant() {
	"${AS[@]}" "$PERF" "${RECORD[@]}" -- "$SLOW" "$@" >said 2>recorder.log
	read -r ms culprit _ tid <said
}

# explain OPTION...: its JSON goes to 'rows', and its text to 'out'
explain() {
	"$PERF" batch explain -f -j "$@" >rows 2>err || fail "$(cat err)"
	"$PERF" batch explain -f "$@" >out 2>err || fail "$(cat err)"
	expect "$(jq -s 'map((.ms - .typical_ms) * 1e6 | round) | . == (sort | reverse)' rows)" \
		true "the largest excess first"
}

# excess CONDITION
excess() {
	echo "$(total "$1") - $(total "$1" typical_ms)"
}

# The rows of a thread's batch have all of its time, and nothing else.
adds_up() {
	local duration

	duration=$("$PERF" batch report -rj | jq "select(.batch == $1).duration * 1000")
	between "$(total ".batch == $1")" "$duration - 0.001" "$duration + 0.001" "sum of the rows"
}

# Some virtual machines hide the switches from their agent, and the turn after one is unknown.
hidden() {
	total '.state == "unknown"'
}

# On a busy machine, a part of a wait that the workload has measured is a wait for a CPU.
was_blocked() {
	between "$(excess ".state == \"sleep\" and $1")" "$2" "$ms + 0.1" "blocked time"
	between "$(total "(.state == \"sleep\" and $1) or .state == \"woken\" or
		.state == \"preempted\" or .state == \"unknown\"")" "$ms * 0.9" 1e9 \
		"time off the CPU"
}

test_extra_work() {
	need_bpf
	need_schedstat
	plant work 150
	explain --batch 21
	adds_up 21
	stolen=$(($(stolen_ms) - STOLEN + 10))
	between "$(excess "$(under extra_work)")" "$ms * 0.85 - $(hidden)" "$ms * 1.05 + $stolen" \
		"extra work"
	between "$(total '.state == "running"' typical_ms)" \
		"0.9 - $(total '.state == "unknown"' typical_ms)" 1.5 "a typical batch's work"
	contains out 'running in (spin under extra_work|extra_work under suffer) \([0-9]+ samples\)'
	contains out '^It began at .*, in slow-batch \([0-9]+\)'
}

test_sleep() {
	need_bpf
	plant sleep 300 40 3 200
	explain
	expect "$(pick rows .batch | xargs -n 1 | uniq)" \
		"$("$PERF" batch report -rj -n 1 | jq .batch)" "the slowest batch"
	number=$("$PERF" batch report -rj | jq -s "map(select(.tid == $tid))[20].batch")
	explain --batch "$number"
	adds_up "$number"
	was_blocked "$(under take_nap)" 299
	contains out 'a typical one of the 119 others takes'
	contains out 'blocked in .*nanosleep.* under take_nap, woken by \[interrupt\]'
}

test_lock() {
	need_bpf
	plant lock 100
	explain --batch 21
	adds_up 21
	was_blocked "$(under take_lock) and .waker_tid == $culprit" 50
	contains out "blocked in .* under take_lock, woken by holder \\($culprit\\)"
	contains out \
		"^It waited [0-9.]+ ms for holder \\($culprit\\), which was blocked in .*take_nap"
}

# The library takes the cost of marks off a batch, which must not shorten it on the timeline.
test_a_batch_with_regions_keeps_its_duration() {
	local marks

	need_bpf
	mapfile -t marks < <(yes $'(r\n)' | head -n 80000)
	"$PERF" "${RECORD[@]}" -- "$WORK/batch-regions" '[a' ']' '[a' ']' \
		'[a' "${marks[@]}" '|a' ']' 2>recorder.log
	"$PERF" batch report -rj >rows
	between "$(jq -s '.[2].duration / (.[3].start - .[2].start)' rows)" 0.9 1.001 \
		"the duration, to the time until the next batch"
}

test_hog() {
	need_bpf
	need_schedstat
	plant hog 100
	explain --batch 21
	adds_up 21
	between "$(excess ".state == \"preempted\" and .preemptor_tid == $culprit")" \
		"90 - $(hidden)" "105 + $(stolen_ms) - $STOLEN + 10" "time behind the hog"
	contains out "preempted by hog \\($culprit\\)"
}

# Such a batch has an exact time, but hardly ever a sample.
test_short_batches() {
	need_bpf
	plant work 0.1 1000 1 20
	for number in 501 100 900 300 700 200 800 400; do
		explain --batch $number
		adds_up $number
		[ "$(total '.state == "running"' count) $(hidden)" != "0 0" ] || break
	done
	expect "$(pick rows 'select(.state == "running") | .stack // "none"')" none \
		"stacks of running"
	between "$(total '.state == "running"' typical_ms)" 0.002 0.2 "a typical batch's work"
	contains out 'running \(no sample\)'
}

test_control_fd() {
	need_bpf
	open_control
	CONTROL=5,6 "$PERF" "${RECORD[@]}" --control fifo:ctl,ack -- "$SLOW" sleep 100 >said \
		2>recorder.log
	read -r ms _ <said
	explain --batch 21 --label ' request '
	was_blocked "$(under take_nap)" 99
	expect "$(total '.comm != "slow-batch" and .state == "sleep"')" 0 "time of idle threads"
	contains out 'slow-batch \([0-9]+\): blocked in .* under take_nap'
}

# start_beside PID: records it, with batches from this shell
start_beside() {
	open_control
	"$PERF" "${RECORD[@]}" --control fifo:ctl,ack -p "$1" 2>recorder.log &
	recorder=$!
	asks 'ping\n' ack
	companion=$(pgrep -P $recorder)
}

has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

test_running_process_and_kill() {
	need_bpf
	mkfifo go finished
	sh -c "read -r line <go; CONTROL= '$SLOW' sleep 100 2 >said
		echo >finished; read -r line <go" &
	start_beside $!
	asks 'batch begin\n' ack
	echo >go
	read -r _ <finished
	asks 'batch end\n' ack
	eventually has_batch
	kill -9 $recorder
	eventually has_ended "$companion"

	# Both files have what came before.
	refused 'cut short' "$PERF" batch explain -j
	mv refused.out rows
	read -r ms _ <said
	was_blocked "$(under take_nap)" 99
}

# This shell's descendants include perf, which waits for as long as any batch lasts.
test_perf_itself_is_no_cause() {
	need_bpf
	start_beside $$
	asks 'batch begin\n' ack
	CONTROL='' "$SLOW" sleep 50 2 >said
	asks 'batch end\n' ack
	stop_wall
	explain
	read -r ms _ <said
	was_blocked "$(under take_nap)" 49
	expect "$(total ".tid == $recorder")" 0 "perf's own time"
	contains out 'there is no other to compare it with'
}

test_killed_companion() {
	local status=0

	need_bpf
	sleep 60 &
	start_beside $!
	asks 'batch begin\n' ack
	kill -9 "$companion"
	asks 'batch end\n' ack
	asks 'stop\n' ack
	wait $recorder || status=$?
	expect $status 1 "exit status"
	contains recorder.log "perf.batch.wall' is not whole"
	refused "perf.batch.wall" "$PERF" batch explain
}

test_function() {
	need_bpf
	CONTROL='' "$PERF" "${RECORD[@]}" --function serve -- "$SLOW" lock 100 >said 2>recorder.log
	read -r ms culprit _ <said
	explain --batch 21
	adds_up 21
	was_blocked "$(under take_lock) and .waker_tid == $culprit" 50
}

has_batch() {
	"$PERF" batch report --rows 2>/dev/null | grep -q '^1,'
}

is_probed() {
	sql 'select 1' >/dev/null && has_batch
}

session() {
	psql -XAtq -h "$PWD" -p "$(cat port)" -U postgres -d postgres "$@"
}

sql() {
	session -c "$1"
}

is_waiting_for_lock() {
	[ "$(sql "select count(*) from pg_stat_activity where wait_event_type = 'Lock'")" = 1 ]
}

# The wait outlasts PostgreSQL's deadlock timeout, so a timer breaks it in two.
test_postgresql_row_lock() {
	local server holder

	need_bpf
	compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || skip postgresql
	"$(dirname "$SELF")/../workloads/wall-service.sh" postgres >server.log 2>&1 &
	server=$!
	eventually sql 'create table account as select 0 as balance' 2>/dev/null
	"$PERF" "${RECORD[@]}" --begin query__start --end query__done -p $server 2>recorder.log &
	recorder=$!
	eventually is_probed

	coproc session
	echo 'begin; update account set balance = 1 returning pg_backend_pid();' >&"${COPROC[1]}"
	read -r -t 30 holder <&"${COPROC[0]}"
	sql "set deadlock_timeout = 50; update account set balance = 2 returning pg_backend_pid()" \
		>waiter &
	eventually is_waiting_for_lock
	sleep 0.3
	echo 'commit;' >&"${COPROC[1]}"
	wait $!
	stop
	kill -INT $server
	wait $server

	explain --batch "$("$PERF" batch report -rj | jq "select(.tid == $(cat waiter)).batch")"
	between "$(total "$(under XactLockTableWait) and .waker_tid == $holder")" 299 1e5 "the wait"
	expect "$(total "$(under XactLockTableWait) and .waker_comm == \"[interrupt]\"")" 0 timeout
	contains out "^It waited .* for postgres \\($holder\\), which was blocked in .*secure_read"
}

test_files_must_match() {
	need_bpf
	plant sleep 20 2
	plant sleep 20 4
	explain -i perf.batch.old --batch 2
	contains out 'of the 1 other takes'
	refused 'Workload failed' "$PERF" "${RECORD[@]}" -- ./mistyped
	explain --batch 3
	refused 'has 4 batches, and no batch 5' "$PERF" batch explain --batch 5
	refused 'no complete batch with that label' "$PERF" batch explain -l other
	refused 'takes the number of a batch' "$PERF" batch explain --batch -1

	cp perf.batch copy
	refused "no file 'copy.wall'" "$PERF" batch explain -i copy
	"$PERF" batch record --quiet -e task-clock -- "$SLOW" sleep 0 1 >said
	refused 'recorded without --wall' "$PERF" batch explain
	mv perf.batch.old.wall copy.wall
	"$STOCK" script -i copy.wall >samples
	"$PERF" batch record --quiet --wall -e task-clock -o other -- true
	mv other.wall copy.wall
	refused 'not from the same recording' "$PERF" batch explain -i copy

	refused "an option of 'perf batch record'" "$PERF" stat --wall true
	ln -s /dev/null null
	refused 'give -o a regular file' "$PERF" "${RECORD[@]}" -o null -- true
}

test_unprivileged() {
	need_nobody
	cp "$SLOW" .
	SLOW=$PWD/slow-batch
	plant sleep 100
	explain --batch 21
	adds_up 21
	between "$(total '.state == "blocked" or .state == "sleep"')" 99 "$ms + 0.1" "blocked time"
}

test_time_of_day() {
	local before time

	TZ=UTC "$PERF" batch record --quiet -e task-clock -- "$SLOW" sleep 300 2 >said
	read -r _ _ before _ <said
	export TZ=NST+3:30
	time=$("$PERF" batch report -rj | jq -r 'select(.batch == 2).time')
	[[ $time = 2*T*.??????-03:30 ]] || fail "not a local time: $time"
	between "$(date -d "$time" +%s.%N) - $before" -0.002 0.25 \
		"time after the workload's reading"
	expect "$("$PERF" batch report -r | sed -n '1p;3p' | cut -d, -f1,10 | xargs)" \
		"batch,time 2,$time" "CSV"
	"$PERF" batch report >out
	contains out "^ +2 +[0-9.]+ $time "
}

test_time_of_day_steps() {
	local times

	open_control
	ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 LD_PRELOAD=$WORK/faults.so \
		"$PERF" batch record -e task-clock --control fifo:ctl,ack -p $$ 2>recorder.log &
	recorder=$!
	asks 'batch begin\n' ack
	asks 'batch end\n' ack
	eventually has_batch
	size=$(stat -c %s perf.batch)
	ln -s -- -86400 clock-step
	eventually sh -c "[ \$(stat -c %s perf.batch) != $size ]"
	asks 'batch begin\n' ack
	asks 'batch end\n' ack
	stop_wall
	mapfile -t times < <("$PERF" batch report -rj | jq -r .time | date -f - +%s)
	between "$EPOCHSECONDS - ${times[0]}" 0 100 "age of the batch before the step"
	between "$EPOCHSECONDS - ${times[1]}" 86400 86500 "age of the batch after it"
}

main "$@"
