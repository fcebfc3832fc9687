#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --batch over the control fd.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# measure OPTION... -- STEP...: the workload is the client. The rows go to 'rows'.
measure() {
	local options=()

	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	[ -p ctl ] || open_control
	"${AS[@]}" "$PERF" stat --batch --control fd:5,6 -o rows "${options[@]}" \
		-- "$BATCHES" 5,6 "${@:2}" >said 2>recorder.log
}

test_exact_counts() {
	for events in page-faults cs,page-faults,task-clock '{task-clock,page-faults},cycles'; do
		measure -j -D -1 -e "$events" -- enable touch=100 disable touch=77 enable disable \
			touch=5 enable touch=10000 disable touch=9
		expect "$(counts rows page-faults)" "100 0 10000" "faults with $events"
		expect "$(grep -c '' recorder.log)" 0 "lines on stderr"
	done
}

# race KIND: from tests/workloads/batch-races.c
race() {
	AS=(env "RACE=$1" "LD_PRELOAD=$WORK/batch-races.so" ASAN_OPTIONS=verify_asan_link_order=0)
}

test_a_read_during_a_context_switch() {
	race switch
	for event in page-faults page-faults:D; do
		measure -j -e $event -- repeat=3 begin touch=100 end
		expect "$(counts rows page-faults)" "100 100 100" "faults with $event"
		between "$(jq -s 'map(."event-runtime") | min' rows)" 10000 1e10 "ns for 100 faults"
	done
}

test_a_read_during_an_exit() {
	race exit
	measure -j -e page-faults,cs -- begin touch=100 end
	expect "$(counts rows page-faults)" 100 faults
}

test_a_fork_during_the_first_boundary() {
	race fork
	open_control
	"${AS[@]}" "$PERF" stat --batch -j -o rows -e page-faults --control fd:5,6 -- \
		sh -c ": >forking; exec '$BATCHES' 5,6 begin touch=100 end"
	expect "$(counts rows page-faults)" 100 faults
}

test_a_fork_as_perf_attaches() {
	race fork
	open_control
	touch forking
	"$BATCHES" lib print=ready wait=go touch=300 print=touched wait=never >said &
	local target=$!

	eventually grep -q ready said
	"${AS[@]}" "$PERF" stat --batch -j -o rows -e page-faults --control fd:5,6 -p $target &
	local perf=$!

	asks 'batch begin\n' ack
	rm forking
	asks 'batch next\n' ack
	touch go
	eventually grep -q touched said
	asks 'batch end\n' ack
	asks 'stop\n' ack
	wait $perf
	between "$(counts rows page-faults | cut -d' ' -f2)" 300 305 "faults of the second batch"
}

test_a_fork_between_two_events() {
	race open
	open_control
	mkfifo go
	bash -c 'until [ -e opened ]; do :; done; sleep 60 & : >forked
		 read -r <go; "$0" lib touch=3000 print=touched; wait' "$BATCHES" >said &
	local target=$!

	"${AS[@]}" "$PERF" stat --batch -j -o rows -e cs,page-faults --control fd:5,6 -p $target &
	local perf=$!

	asks 'batch begin\n' ack
	echo >go
	eventually grep -q touched said
	asks 'batch end\n' ack
	asks 'stop\n' ack
	wait $perf
	between "$(counts rows page-faults)" 3000 3500 "faults, with a program's start"
}

test_threads_end_as_perf_attaches() {
	open_control
	"$ALPHA" turnover 60 &
	local target=$! perf ran

	sleep 1
	for _ in 1 2 3; do
		"$PERF" stat --batch --per-thread -j -o rows --control fd:5,6 -p $target \
			-e cs,duration_time,cycles,page-faults,task-clock 2>recorder.log &
		perf=$!
		asks 'batch begin\n' ack
		ran=$(cpu_so_far $target)
		sleep 0.5
		ran=$(($(cpu_so_far $target) - ran))
		asks 'batch end\n' ack
		asks 'stop\n' ack
		wait $perf
		expect_none "$(jq -r '.thread + .event' rows | sort | uniq -d)" "doubled rows"
		jq -c "select(.thread == \"alpha-$target\")" rows >leader
		# The row includes the threads that the leader starts.
		between "$(counts leader task-clock)" "$ran * 0.8" "$ran * 1.5 + 200" \
			"the leader's task-clock"
	done
}

test_perf_is_preempted_at_a_boundary() {
	need_root
	race preempt
	measure -j -C 0 -e cpu-clock -- begin sleep=100 end
	between "$(counts rows cpu-clock) / $(jq '.duration * 1000' rows)" 0.9 1.1 \
		"CPU's time to the duration"
}

test_a_sleeping_task_counts_zero() {
	open_control
	sleep 60 &
	local sleeper=$!

	eventually grep -q nanosleep /proc/$sleeper/wchan
	for mode in --per-thread --scale; do
		"$PERF" stat --batch -j -o rows $mode -p $sleeper -e page-faults,task-clock \
			--control fd:5,6 -- "$BATCHES" 5,6 begin touch=9 end
		expect "$(counts rows page-faults) $(counts rows task-clock)" "0 0" \
			"counts with $mode"
	done
}

test_a_cgroup_that_leaves_cpus_idle() {
	need_root
	local group

	group=$(awk '$3 == "cgroup" && $4 ~ /perf_event/ { v1 = $2 } $3 == "cgroup2" { v2 = $2 }
		     END { print v1 ? v1 : v2 }' /proc/mounts)
	[ -n "$group" ] || skip "a cgroup file system"
	group=$group/perf-batch-$$
	mkdir "$group" || skip "a writable cgroup file system"
	open_control
	"$PERF" stat --batch -j -o rows -a --per-socket -e page-faults -G "${group##*/}" \
		--control fd:5,6 -- taskset -c 0 sh -c "echo \$\$ >'$group/cgroup.procs'
		exec '$BATCHES' 5,6 begin touch=100 end" || true
	rmdir "$group"
	expect $(($(counts rows page-faults | tr ' -' +0))) 100 faults
}

test_back_to_back() {
	measure -j --summary -e page-faults,task-clock -- 'next= "a b" ' touch=10 next=é touch=20 \
		next touch=30 end=7 touch=1000
	expect "$(counts rows page-faults)" "10 20 30 60" "faults, then their total"
	jq -c 'select(.batch and (.event | startswith("task")))' rows >batches
	expect "$(pick batches '"\(.batch):\(.label):\(.items)"')" "1:a b:0 2:é:0 3::7" fields
	between "$(jq -s '(.[2].start - .[0].start - .[0].duration -
		.[1].duration) * 1e9' batches)" \
		-0.5 0.5 "nanoseconds between batches"
}

test_metrics_use_the_batch() {
	rated task-clock
	measure -j "${RATED[@]}" -- sleep=100 now cpu begin now spin=50000000 \
		sleep=200 now end cpu now sleep=200
	local before cpu_before first last cpu_after after duration rate

	read -r before cpu_before first last cpu_after after < <(xargs <said)
	duration=$(jq -s '.[0].duration * 1000' rows)
	matches_cpu_time "$(counts rows task-clock)" "$cpu_after - $cpu_before" \
		"task-clock against the thread's clock"
	between "$duration" "$last - $first" "$after - $before" "duration in ms"
	between "$(counts rows duration_time) / 1e6 / $duration" 0.999 1.001 duration_time
	rate=$(jq -s '.[0]."metric-value" | tonumber' rows)
	between "$rate * $duration / $(counts rows task-clock)" 0.999 1.001 "CPUs utilized"
}

# metric FILE EVENT: the metric that is printed beside the event
metric() {
	pick "$1" "select(.event == \"$2\") | .\"metric-value\" | tonumber"
}

test_default_events() {
	local ms faults unit

	measure -j -- begin touch=500 spin=20000000 sleep=20 end
	jq -c 'select(.event) | .event |= sub(":u$"; "")' rows >lines
	ms=$(counts lines task-clock) faults=$(counts lines page-faults)
	expect "$faults" 500 faults
	between "$(metric lines task-clock) * $(jq -s '.[0].duration * 1000' lines) / $ms" \
		0.999 1.001 "CPUs utilized"
	unit=$(pick lines 'select(.event == "page-faults") | ."metric-unit" |
		if startswith("K") then 1 elif startswith("M") then 1000 else 0.001 end')
	between "$(metric lines page-faults) * $unit * $ms / $faults" 0.999 1.001 \
		"the rate of faults"

	"$PERF" batch record --control fd:5,6 -- "$BATCHES" 5,6 begin touch=500 end 2>log
	expect "$("$PERF" batch report -r -j | jq '..|objects|to_entries[] |
		select(.key | startswith("page-faults")) | .value')" 500 "stored faults"
	expect "$(sort log | uniq -d | wc -l)" 0 "repeated messages"
}

test_a_sleeping_task_uses_no_cpu() {
	open_control
	rated task-clock
	sleep 100 &
	local sleeper=$!

	eventually grep -q '(sleep) S' /proc/$sleeper/stat
	measure -j "${RATED[@]}" -p $sleeper -- begin end
	kill $sleeper
	expect "$(counts rows task-clock) $(metric rows task-clock)" "0 0" "ms, and CPUs utilized"
}

# A group of perf's own making must not cost the user an event.
test_an_event_that_cannot_be_opened() {
	need_nobody
	local events=cs:k,page-faults:u

	"${AS[@]}" "$STOCK" stat -x, -e $events true 2>&1 | grep -q '^<not supported>,,cs' ||
		skip "a perf stat that goes on without an event that the user may not count"
	measure -j -e $events -- begin touch=50 end
	expect "$(counts rows page-faults)" 50 faults
}

test_misplaced_commands() {
	measure -j -e page-faults -- end disable begin=a begin=b enable touch=3 end=x end=-1 \
		end=18446744073709551616 'say=batch foo' "next=$(printf %065d 0)" \
		'say=enable nope' touch=4 end=18446744073709551615 end
	expect "$(cut -c8-20 said | paste -sd'|')" "no batch is o|a batch is op|the number of|\
the number of|the number of|batch takes b|a label has a|no such event|no batch is o" replies
	expect "$(pick rows .label)" a labels
	between "$(counts rows page-faults)" 7 20 "faults, with those of printing the errors"
	contains rows '"items" : 18446744073709551615,'
}

test_events_by_name() {
	measure -j -e page-faults:u,minor-faults:u,cs:u -- 'say=enable page-faults:u' touch=10 \
		'say=enable minor-faults:u' touch=20 'say=disable page-faults:u' touch=40 \
		'say=disable minor-faults:u' touch=80
	expect "$(counts rows page-faults) $(counts rows minor-faults) $(counts rows cs)" \
		"30 60 -" counts
}

test_open_at_the_end() {
	local status=0 usual=0

	measure -j -e page-faults -- begin touch=1 end begin touch=50 crash || status=$?
	"$STOCK" stat -e page-faults -- sh -c 'kill -9 $$' 2>/dev/null || usual=$?
	expect $status $usual "the exit status, to stock's"
	expect "$(pick rows .incomplete) $(counts rows page-faults | cut -d' ' -f1)" \
		"null true 1" rows
	between "$(counts rows page-faults | cut -d' ' -f2)" 50 55 "faults of the open batch"
	measure -e page-faults -- begin=last touch=50 say=stop sleep=30000
	contains rows "^ +1 last +incomplete .* 50 +page-faults"
}

test_other_children_and_suspension() {
	open_control
	timeout 60 "$PERF" stat --batch -j -o rows --pre true -e cs --control fd:5,6 -- sh -c \
		"(until grep -q stopped /proc/\$\$/status; do sleep 0.02; done; kill -CONT \$\$) &
		kill -STOP \$\$; exec '$BATCHES' 5,6 repeat=3 enable sleep=50 disable"
	expect "$(pick rows .batch)" "1 2 3" batches
}

test_timeout_with_an_orderly_client() {
	open_control
	timeout 60 "$PERF" stat --batch -j -o rows --timeout 500 -e cs --control fd:5,6 -- sh -c \
		"trap \"exec '$BATCHES' 5,6 end=9\" TERM; '$BATCHES' 5,6 begin;
			while sleep 0.05; do :; done"
	expect "$(pick rows .items)" 9 "items of the batch that it finished"
}

test_forms() {
	measure -x, --summary -e task-clock,page-faults -- 'begin==1,"2"' touch=10 end=3
	"${PYTHON:-python3}" -c 'import csv, sys
for row in csv.reader(line for line in sys.stdin if line[0] not in "#\n"):
    print(len(row), *row[:3], row[7] if "faults" in row[9] else float(row[7]) > 0)' <rows >got
	expect "$(paste -sd'|' got)" \
		"14 1 '=1,\"2\" 3 True|14 1 '=1,\"2\" 3 10|14 summary   True|14 summary   10" CSV

	measure -j -e page-faults -- 'begin=\ "x' end
	expect "$(pick rows .label)" '\ "x' JSON
	measure --summary -e page-faults -- begin=rx touch=10 end=3
	contains rows "^# +batch label +items +start +duration +tid +counts"
	contains rows "^ +1 rx +3 +[0-9.]+ +[0-9.]+ +10 +page-faults"
	contains rows "Total of 1 batch:"
}

test_all_cpus() {
	need_tracepoints
	"$STOCK" list tracepoint | grep -q syscalls:sys_enter_munmap || skip "syscall tracepoints"
	local nr ms size=$((2018 * $(getconf PAGESIZE)))
	nr=$(getconf _NPROCESSORS_ONLN)

	for mode in "-a:1" "-A:$nr" \
		"--per-core:$("$STOCK" stat -a --per-core -x, -e cs true 2>&1 | wc -l)"; do
		# Any process may fault, but only ours unmaps so much.
		measure -j -a "${mode%:*}" -e cpu-clock,page-faults -e syscalls:sys_enter_munmap \
			--filter "len == $size" -- \
			touch=2017 begin touch=2017 touch=2017 sleep=100 end touch=2017
		expect "$(counts rows cpu-clock | wc -w)" "${mode#*:}" "lines with $mode"
		ms=$(jq -s '.[0].duration * 1000' rows)
		between "($(counts rows cpu-clock | tr ' ' +)) / $ms" "$nr * 0.9" "$nr * 1.1" \
			"CPUs' time to the duration"
		expect $(($(counts rows syscalls | tr ' ' +))) 2 "calls of munmap()"
		[ $(($(counts rows page-faults | tr ' ' +))) -ge 4034 ] ||
			fail "faults: $(counts rows page-faults)"
	done
}

test_a_signal_just_before_the_read() {
	local status=0

	open_control
	race signal
	timeout -s KILL 10 "${AS[@]}" "$PERF" stat --batch -e cs --control fifo:ctl,ack -p $$ ||
		status=$?
	expect $status 143 "exit status"
}

# No signal tells of the end of a target that is not perf's child.
test_a_silent_client() {
	open_control
	sleep 100 &
	local target=$!
	timeout -s KILL 20 "$PERF" stat --batch -j -o rows -e cs --control fd:5,6 -p $target &
	local perf=$!

	asks 'batch begin\n' ack
	kill $target
	wait $target || true
	wait $perf
	expect "$(pick rows .incomplete)" true "the open batch is incomplete"
}

# Until then, a read of the FIFO gives the end of the file.
test_a_client_that_comes_late() {
	mkfifo ctl ack
	exec 6<>ack
	"${PYTHON:-python3}" -c 'import os, sys
os.dup2(os.open("ctl", os.O_RDONLY | os.O_NONBLOCK), 7)
os.execv(sys.argv[1], sys.argv[1:])' "$PERF" stat --batch -e cs --control fd:7,6 -p $$ &
	local perf=$!

	eventually grep -qs poll /proc/$perf/wchan
	exec 5>ctl
	asks 'stop\n' ack
	wait $perf
}

test_a_client_that_reads_late() {
	open_control
	# Its own, as perf makes the one that it is given non-blocking.
	exec 7>ack 8<ctl
	"$PERF" stat --batch -x, -o rows -e cs --control fd:8,7 -p $$ &
	local perf=$!

	# More acks than the pipe holds.
	{ yes 'batch next' || true; } | head -n 15000 >&5
	eventually grep -qs '^14999,' rows
	expect "$(timeout 30 head -c $((15000 * 5)) <&6 | grep -ac ack)" 15000 acks
	asks 'stop\n' ack
	wait $perf
}

test_attached_per_thread() {
	open_control
	cp "$BATCHES" './a",b'
	'./a",b' lib threads=2 tid wait=go touch=300 print=touched wait=never >said &
	local target=$!

	eventually awk 'END { exit NR != 2 }' said
	"$PERF" stat --batch -j -o rows --per-thread -p $target -e page-faults --control fd:5,6 &
	local perf=$!

	asks 'enable\n' ack
	touch go
	eventually awk 'END { exit NR != 4 }' said
	asks 'disable\n' ack
	kill -TERM $perf
	wait $perf || expect $? 143 "exit status"
	head -n 2 said | while read -r tid; do
		between "$(jq -r --arg name "a\",b-$tid" \
			'select(.thread == $name)."counter-value"' rows)" 300 305 "faults of $tid"
	done
}

test_children_come_and_go() {
	open_control
	"$PERF" stat --batch -j -o rows -e cs,page-faults,task-clock --control fd:5,6 -- \
		sh -c "'$ALPHA' churn 1000 & '$BATCHES' 5,6 repeat=3000 next touch=1; wait"
	expect "$(grep -c 'not counted.*"pcnt-running" : 0' rows)" 0 "rows that could not be read"
	expect "$(counts rows page-faults | tr ' ' '\n' | grep -c '^[1-9]')" 3000 \
		"batches with a fault"
}

# The pipe is full from the start, so perf is stuck on the first row while its queue fills up.
# Commands have 32 bytes, so that no write ends within one, which perf would take for its end.
test_a_flood_loses_nothing() {
	{ printf 'batch next %d\n' 1 2; sleep 0.4; seq -f 'batch next %-20g' 3 30000; echo stop; } |
		{ yes '' | head -c 65536
		  "$PERF" stat --batch -x, -e cs --control fd:0 -p $$ 2>&1; } |
		{ sleep 1; grep . | cut -d, -f1,2; } >numbers
	seq 30000 | sed 's/.*/&,&/' | cmp - numbers
}

test_unprivileged() {
	need_nobody
	open_control
	"${AS[@]}" "$PERF" stat --batch -j -o rows --control fd:5,6 -- \
		"$BATCHES" 5,6 enable touch=42 disable
	expect "$(counts rows page-faults)" 42 faults
}

test_full_disk() {
	open_control
	refused "up to 2 of 2 batches are not written" "$PERF" stat --batch -j -o /dev/full -e cs \
		--control fd:5,6 -- \
		"$BATCHES" 5,6 enable disable sleep=200 enable disable print=survived
	contains refused.out survived
}

test_refusals() {
	refused "use one" "$PERF" stat --batch -I 100 true
	refused "leave out -r" "$PERF" stat --batch -r 2 true
	refused "leave out -D" "$PERF" stat --batch -D 10 true
	refused "nothing would mark" "$PERF" stat --batch -p $$
	refused "cannot read user_time" "$PERF" stat --batch -e user_time true
	refused "perf batch record" "$PERF" stat record --batch -o out true
	refused "64K to 1G" "$PERF" stat --batch --batch-buffer=2G true
	refused "needs --batch" "$PERF" stat --batch-buffer=1M true
	refused "Workload failed" "$PERF" stat --batch ./absent
	"$PERF" stat --batch true 2>log
	contains log "no batch was marked"
}

main "$@"
