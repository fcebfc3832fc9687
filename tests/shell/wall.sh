#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf wall, with BPF and with perf events, and on the files of other commands.
# shellcheck source=tests/shell/wall-lib.bash
. "$(dirname "$0")/wall-lib.bash"

WAITS=$WORK/waits

# As where BPF does not work.
events_record() {
	wall_record --wakeups "$@"
}

# each_way FUNCTION: it gets the command to record with
each_way() {
	need_tracepoints
	"$1" wall_record
	"$1" events_record
}

hogs() {
	for _ in $(seq "$(nproc)"); do
		"$BETA" spin 60 >/dev/null &
	done
}

# agrees_with_schedstat FIELD...: by what 'waits mixed' printed into 'truth'
agrees_with_schedstat() {
	local running_ms runnable_ms life field

	# shellcheck disable=SC2034 # read through $field
	read -r running_ms runnable_ms <truth
	by thread --comms waits
	life=$(total true lifetime_ms)
	between "$(total true unknown_ms)" 0 "$life * 0.02" "unknown time"
	for field; do
		# Time stolen from a VM is running time that schedstat does not count.
		between "$(total true "$field") - ${!field} / 1e6" "-0.03 * $life" \
			"0.03 * $life + $(stolen_ms) - $STOLEN" "$field less schedstat's"
	done
}

schedstat_beside_hogs() {
	need_schedstat
	hogs
	"$1" -- "$WAITS" mixed 200 >truth
	agrees_with_schedstat running_ms runnable_ms
	between "$(total true 'running_ms + .runnable_ms + .blocked_ms + .unknown_ms')" \
		"$(total true lifetime_ms) - 0.001" "$(total true lifetime_ms) + 0.001" \
		"the states' sum"
	script perf.data --show-task-events -G -F time,event |
		awk '/COMM exec: waits/ { start = $1 + 0 }
			/EXIT/ { print ($1 - start) * 1e3 }' >life
	# BPF also sees the end of the exit, in which the thread may have to wait for a CPU.
	between "$(total true lifetime_ms) - $(cat life)" "-$2" "$2" \
		"life, less that from exec to exit"
}

test_schedstat_beside_hogs() {
	need_tracepoints
	schedstat_beside_hogs events_record 1
}

test_schedstat_beside_hogs_with_bpf() {
	need_bpf
	schedstat_beside_hogs wall_record 50
}

test_other_kinds_of_file() {
	local kind

	need_tracepoints
	for kind in "sched record" "record --switch-in=perf --wakeups" "wall record -z" \
		"wall record -a" "wall record -a --wakeups"; do
		echo "$kind"
		need_schedstat
		# shellcheck disable=SC2086 # a command and its options
		"$PERF" $kind -- "$WAITS" mixed 150 >truth 2>recorder.log
		agrees_with_schedstat running_ms runnable_ms
	done
}

test_time_starts_with_the_switches() {
	need_tracepoints
	"$STOCK" sched record -- sleep 0.1 2>recorder.log
	ALL_TASKS=1 script perf.data --show-task-events -F tid,time,event >events
	tid=$(awk '/PERF_RECORD_COMM: perf-exec/ { sub(".*/", ""); print; exit }' events)
	life=$(awk -v tid="$tid" '$1 == tid && /COMM exec/ { start = $2 + 0 }
		$1 == tid && /_EXIT/ { print ($2 - start) * 1e3 }' events)
	by thread
	between "$(total ".tid == $tid and .comm == \"sleep\"" lifetime_ms)" \
		"$life - 1" "$life + 1" "from exec to exit"
	between "$(jq -s 'map(.lifetime_ms) | max' rows)" 100 \
		"$(awk '/ sched:/ && !start { start = $2 + 0 }
			END { print ($2 - start) * 1e3 + 1 }' events)" \
		"the longest life"
}

exec_from_a_second_thread() {
	STOLEN=$(stolen_ms)
	"$1" -- "$WAITS" exec
	by thread
	between "$(total '.comm == "sleep"' sleep_ms)" 290 "400 + $(stolen_ms) - $STOLEN" \
		"the sleep after the exec"
	between "$(total '.tid != .pid' lifetime_ms)" 100 \
		"$(total '.tid == .pid and .comm == "waits"' lifetime_ms) + 100" \
		"the second thread's life"
}
test_exec_from_a_second_thread() { each_way exec_from_a_second_thread; }

test_summary_has_one_line_for_two_ways() {
	need_tracepoints
	wall_record -- "$WAITS" paths
	"$PERF" wall report >out
	expect "$(grep -c '% blocked in .* under sleep_short, woken by .interrupt' out)" 1 "lines"
	by stack
	expect "$(jq -s 'map(select(.state == "sleep" and (.stack | test("sleep_short"))) |
		.stack) |
		unique | length' rows)" 2 stacks
}

test_own_sched_waking_and_rows() {
	need_tracepoints
	wall_record -e sched:sched_waking -- "$WAITS" sleeps >/dev/null
	by waker
	between "$(total '.waker_comm == "[interrupt]"' count)" 95 105 "sleeps that a timer ended"
	by wait --rows 3
	expect "$(jq -s 'map(select(.tid)) | length' rows)" 3 "the longest waits"
}

test_hotspot_file() {
	need_tracepoints
	need_schedstat
	"$STOCK" record -e cpu-clock -e sched:sched_switch --switch-events --sample-cpu -m 8M \
		--call-graph dwarf -- "$WAITS" mixed 150 >truth 2>recorder.log
	agrees_with_schedstat running_ms
	contains err 'no wake-ups'
	life=$(total true lifetime_ms)
	by stack
	between "$(total '.state == "sleep" and (.stack | test("main;mixed;"))')" 430 \
		"$life * 1.03 - $(cut -d' ' -f1 truth) / 1e6" "150 sleeps"
}

test_saved_pipe() {
	need_tracepoints
	wall_record -o - -- "$WAITS" client 50 >piped
	by waker -i piped --comms ' backend, waits'
	between "$(total '.waker_comm == "backend"' count)" 45 51 "waits that the backend ended"
	# This reads the file twice.
	"$PERF" wall export -i piped --format=trace-json >trace.json
	between "$(jq '[.traceEvents[] | select(.ph == "B" and .args."woken by" == "backend")] |
		length' trace.json)" 45 102 "slices that the backend ended"
}

test_snapshot_of_a_stall() {
	need_tracepoints
	sleep 60 &
	eventually grep -q nanosleep /proc/$!/wchan
	record --wakeups -g -p $!
	capture
	refused 'no thread ran' "$PERF" wall report -i "$file"
}

test_snapshot() {
	need_tracepoints
	record_shell --wakeups --call-graph dwarf
	run "$WAITS client 50"
	capture
	by waker -i "$file" --comms waits
	between "$(total '.waker_comm == "backend"' count)" 45 51 "waits that the backend ended"
}

test_weighted_by_time() {
	local long short

	need_tracepoints
	wall_record -- "$WAITS" sleeps >truth
	read -r long short <truth
	by stack
	between "$(total '.state == "sleep" and (.stack | test(";main;sleep_long;"))')" \
		999 "$long" long
	between "$(total '.state == "sleep" and (.stack | test(";main;sleep_short;"))')" \
		95 "$short" short
	by wait
	expect "$(jq -s '.[1] | .ms >= 999 and .waker_comm == "[interrupt]"' rows)" true \
		"the longest"
	expect "$(jq -s '.[0] | .wakeups >= 95 and .p50_ms <= .p99_ms and
		.p99_ms <= .max_ms' rows)" true "wake to run"
}

test_guide() {
	need_tracepoints
	STOLEN=$(stolen_ms)
	wall_record -- "$WAITS" client 100
	"$PERF" wall report >out
	head -4 out >answer
	contains answer '% blocked in [_a-zA-Z]*read under wait_reply, woken by backend \([0-9]+\)'
	between "$(wc -l <out)" 8 24 lines
	script perf.data >/dev/null
	by stack --comms waits
	between "$(total '.state == "running" and (.stack // "" | test(";client;work"))')" 150 \
		"240 + $(stolen_ms) - $STOLEN" "200 ms of work"
}

# The percentiles against those of stock's own reckoning, from the same file.
test_wake_to_run() {
	local truth

	need_tracepoints
	hogs
	events_record --call-graph fp -- "$ALPHA" naps 300 >/dev/null
	truth=$(script perf.data -G --ns --show-switch-events -F time,event |
		awk '/sched_waking/ { at = $1 + 0 }
			/SWITCH IN/ && at { print ($1 - at) * 1e3; at = 0 }' |
		sort -g |
		awk '{ all[NR] = $1 } END { print all[int(NR / 2)], all[int(NR / 2) + 2] }')
	by wait
	between "$(total .wakeups p50_ms)" "${truth% *} * 0.9" "${truth#* } * 1.1" median
}

test_preemptor() {
	need_tracepoints
	chrt --rr 1 true || skip "real-time priority"
	# The two take turns, ahead of whatever else wants that CPU.
	mkfifo go
	STOLEN=$(stolen_ms)
	chrt --rr 1 taskset -c 0 sh -c "read -r _ <go; exec $BETA spin 1" >truth &
	wall_record -- chrt --rr 1 taskset -c 0 sh -c "echo >go; exec $ALPHA spin 1" >/dev/null
	wait $!
	by preemptor --comms alpha
	# Its last turn of 100 ms may come after the target's end, and others get a turn too.
	between "$(total ".preemptor_tid == $! and .preemptor_comm == \"beta\"") - $(cat truth)" \
		-250 "100 + $(stolen_ms) - $STOLEN" "time behind the hog, less the hog's CPU time"
}

test_stranger_wakes() {
	local name=$'st"r;\e[anger'

	need_tracepoints
	mkfifo pipe
	cp /bin/bash "$name"
	# shellcheck disable=SC2016 # for the inner shell
	"./$name" -c 'exec 3>pipe 4<>$1; read -t 0.3 <&4; echo >&3; read -t 30 <&4' - <(sleep 30) &
	# shellcheck disable=SC2016 # for the inner shell
	events_record -- bash -c \
		'start=$EPOCHREALTIME; read <pipe; echo "$EPOCHREALTIME - $start"' >truth
	by waker
	between "$(total ".waker_tid == $! and .waker_comm == \"st\\\"r;?[anger\"")" 290 \
		"($(cat truth)) * 1000" "its wait"
	script perf.data -G -F trace:event,trace -F sw:event | grep sched_waking >wakeups
	expect "$(grep -vcE 'comm=(bash|perf-exec) ' wakeups)" 0 "wake-ups of others"
}

sleeps_throughout() {
	sleep 60 &
	eventually grep -q '(sleep) S' "/proc/$!/stat"
	start=$EPOCHREALTIME
	"$1" -p $! -- sleep 0.5
	elapsed=$(ms_since "$start")
	by thread
	expect "$(pick rows '.tid, .comm, .running_ms, .blocked_ms == .lifetime_ms')" \
		"$! sleep 0 true" row
	between "$(total true blocked_ms)" 490 "$elapsed" "blocked time"
}
test_sleeps_throughout() { each_way sleeps_throughout; }

test_clips_waits() {
	local start

	need_tracepoints
	mkfifo pipe
	bash -c 'read <pipe; exec sleep 60' &
	eventually grep -q '(bash) S' "/proc/$!/stat"
	start=$EPOCHREALTIME
	wall_record -p $! -- bash -c 'sleep 0.3; echo >pipe; sleep 0.6'
	elapsed=$(ms_since "$start")
	by thread
	between "$(total true lifetime_ms)" 890 "$elapsed" "its time"
	between "$(total true blocked_ms)" 700 "$elapsed" "the waits at both ends"
	by wait
	start=$(jq -s '.[1].start' rows)
	by thread --time "$(awk "BEGIN { printf \"%.6f,%.6f\", $start + 0.1, $start + 0.2 }")"
	between "$(total true blocked_ms)" 99.99 100.01 "100 ms from the middle of a wait"
}

test_disabled_time_is_left_out() {
	open_control
	sleep 60 &
	"$PERF" wall record -p $! -D -1 --control fifo:ctl,ack 2>recorder.log &
	asks 'ping\n' ack
	start=$EPOCHREALTIME
	asks 'enable\n' ack
	sleep 0.2
	asks 'disable\n' ack
	elapsed=$(ms_since "$start")
	sleep 1
	asks 'stop\n' ack
	wait $!
	by thread
	# perf notes the time of a change after its ack.
	between "$(total true lifetime_ms)" 150 "$elapsed + 300" "time enabled"
}

test_delay() {
	wall_record -D 1000 -- bash -c "start=\$EPOCHREALTIME; $BETA spin 0.1 >/dev/null; sleep 2
		echo \$EPOCHREALTIME - \$start" >truth
	by thread
	expect "$(total '.comm == "beta"' lifetime_ms)" 0 "a process that ended before"
	between "$(total '.comm == "bash"' blocked_ms) - ($(cat truth) - 1) * 1000" -300 300 \
		"the shell's wait, less its own time after the delay"
}

# suspended_while COMMAND THEN: the first overflows the rings
suspended_while() {
	rm -f ctl ack shell.*
	mkfifo shell.in shell.done
	exec 7<>shell.in 8<>shell.done
	open_control
	"$PERF" wall record --wakeups -m 16 --control fifo:ctl,ack -- \
		taskset -c 0 bash shell.in 2>recorder.log &
	recorder=$!
	run true
	suspend_recorder
	run "$1"
	kill -CONT $recorder
	asks 'ping\n' ack
	[ -z "$2" ] || run "$2"
	asks 'stop\n' ack
	wait $recorder || true
}

test_lost_time_is_unknown() {
	local after

	need_tracepoints
	for after in "sleep 0.3" ""; do
		start=$EPOCHREALTIME
		suspended_while "$ALPHA naps 50 >/dev/null; sleep 1" "$after"
		elapsed=$(ms_since "$start")
		by stack
		contains err 'records were lost'
		between "$(total '.comm == "bash" and .state == "unknown"')" 1000 "$elapsed" \
			"unknown time"
		expect "$(total '.state == "unknown" and .stack')" 0 "unknown time with a stack"
		expect "$(total '.comm == "alpha" and .state != "unknown" and .ms > 500')" 0 \
			"a long span"
	done
}

test_simulated() {
	simulate perfdata --switches --per-task <<-'EOF'
		0 0 in 7 7
		1000 0 out 7 7
		2000 1 in 7 8
		5000 0 in 7 7
		6000 1 out 7 8
		7000 1 in 7 8
		20000 1 out 7 8
		20000 1 lost 5
		21000 1 in 7 8
		25000 1 exit 7 8
		30000 0 exit 7 7
	EOF
	by thread
	# From 7 ms to 20 ms CPU 1's records are missing, which says nothing of CPU 0.
	expect "$(pick rows '.tid, .running_ms, .blocked_ms, .unknown_ms')" "7 26 4 0 8 8 4 13" rows
	by thread --tid 8 --time 1.004,1.008
	expect "$(pick rows '.tid, .running_ms, .blocked_ms, .unknown_ms')" "8 2 1 1" "a part"
}

test_unprivileged() {
	need_nobody
	cp "$WAITS" .
	wall_record -- ./waits sleeps >truth
	contains recorder.log 'no wakers'
	by thread
	between "$(total true blocked_ms)" 1099 "$(tr ' ' + <truth) + 200" "blocked time"
	contains err 'no stacks of waits'
}

pid_namespace() {
	unshare -pf --mount-proc true || skip "PID namespaces"
	AS=(unshare -pf --mount-proc)
	"$1" -- "$WAITS" client 50
	by thread
	expect "$(jq -r .comm rows | sort | paste -sd" ")" "backend waits" threads
	by waker --comms waits
	between "$(total '.waker_comm == "backend"' count)" 45 51 "waits that the backend ended"
}
test_pid_namespace() { each_way pid_namespace; }

test_exports() {
	need_tracepoints
	cp "$WAITS" 'a;"b c'
	wall_record -- ./a*c client 50
	by thread
	"$PERF" wall export --format ' Folded' >folded
	contains folded '^a:"b c;\[blocked: sleep\];.*;main;client;wait_reply;.* [0-9]+$'
	between "$(awk '{ us += $NF }
		END { print us / 1000 }' folded) - $(total true lifetime_ms)" \
		-1 1 "folded time less the lifetimes"

	"$PERF" wall export --format=trace-json | jq -c '.traceEvents[]' >events
	between "$(jq -s 'map(select(.name[:1] == "[") |
		if .ph == "E" then .ts else -.ts end) | add / 1000' \
		events) - $(total true lifetime_ms)" -1 1 "slices less the lifetimes"
	between "$(grep -c '"ph":"s"' events)" 90 110 arrows
	expect "$(pick events 'select(.name == "process_name") | .args.name')" \
		'a;"b c overview' processes
}

# stacks OPTION...: what the events ask for. They are never enabled, so nothing is sampled.
stacks() {
	rm -f ctl ack
	open_control
	"$PERF" wall record -o perf.data -N --no-bpf-event --synth=no -D -1 --control fifo:ctl,ack \
		--wakeups "$@" 2>recorder.log &
	asks 'stop\n' ack
	wait $! || true
	"$STOCK" evlist -v 2>/dev/null | grep -oE 'CALLCHAIN|STACK_USER' | sort -u | paste -sd' '
}

# perf would deliver each sample when its stack comes, long after the switch that it is about.
test_deferred_stacks() {
	need_tracepoints
	need_mainline
	"$MAINLINE" record -q -N --no-bpf-event -e cpu-clock -e sched:sched_switch --switch-events \
		--call-graph fp,defer -- "$WAITS" sleeps >truth 2>recorder.log
	"$MAINLINE" evlist -v | grep -q defer_callchain || skip "a kernel that defers call chains"
	by stack
	between "$(total '.state == "sleep" and (.stack | test("nanosleep@.*;do_"))')" 1094 \
		"$(tr ' ' + <truth)" "time asleep, with both halves of the stack"
	[ "$BASE" = 6.12 ] ||
		refused "leave out ',defer'" \
		"$PERF" record --snapshot-queue --call-graph fp,defer true
}

test_no_stack_memory_of_strangers() {
	local options

	need_tracepoints
	need_idle_user
	setpriv --reuid news sleep 60 &
	eventually grep -qx sleep /proc/$!/comm
	for options in -a "-a -g" "" "-C 0" "-u news" "-a -- env A=--call-graph=dwarf sleep 60"; do
		# shellcheck disable=SC2086 # words
		expect "$(stacks $options)" CALLCHAIN "with '$options'"
	done
	for options in "-p $!" "-g -t $!" "-- sleep 60" "-a --call-graph dwarf"; do
		# shellcheck disable=SC2086 # words
		expect "$(stacks $options)" "CALLCHAIN STACK_USER" "with '$options'"
	done
	expect "$(stacks -p $! --call-graph fp)" CALLCHAIN "with frame pointers"
}

test_own_user_without_privilege() {
	local user=(setpriv --reuid news --regid news --clear-groups)

	need_idle_user
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "perf_event_paranoid <= 2"
	cp "$PERF" "$ALPHA" .
	chmod 777 .
	"${user[@]}" ./alpha spin 30 >/dev/null &
	eventually grep -qx alpha /proc/$!/comm
	"${user[@]}" ./perf wall record -N -u news -- sleep 0.3 2>recorder.log
	"$PERF" wall report -f >out
	contains out "^alpha \($!\) spent"
}

test_thinned_switches_are_refused() {
	need_tracepoints
	for rate in "-F 100" "-c 10 --no-period"; do
		# shellcheck disable=SC2086 # an option and its value
		"$STOCK" record -e sched:sched_switch $rate --switch-events -- \
			"$SCENES" pingpong 100 >/dev/null 2>recorder.log
		refused 'thinned out sched:sched_switch' "$PERF" wall report
	done
}

test_options_of_perf_record() {
	local ended

	for options in "-k boottime" "-c 1000000" "-F 99"; do
		# shellcheck disable=SC2086 # an option and its value
		wall_record $options -- "$ALPHA" spin 0.1 >truth
		by thread
		between "$(total true running_ms)" "$(cat truth) * 0.9" 1000 "running with $options"
	done
	refused 'Usage: perf wall record' "$PERF" wall record -p 1 -h
	refused 'tree needs -p' "$PERF" wall record --tree true
	refused 'takes sampled or every' "$PERF" wall record --stacks=all true
	refused 'need --wall' "$PERF" record --stacks=every true
	true &
	ended=$!
	wait $ended
	refused "no process $ended" "$PERF" wall record -p $ended
	sleep 60 &
	wall_record -p "$ended, $!" -- true
	contains recorder.log "no process $ended; it is left out"
	by thread
	expect "$(pick rows .tid)" $! threads
}

deep_stacks() {
	"$1" -- "$SCENES" deep 30 "$2"
	by stack
	jq -r 'select(.state == "sleep") | .stack' rows >stacks
	contains stacks "^$3.*;deep;deep;usleep"
}

test_deep_stacks_are_whole_or_marked() {
	need_bpf
	deep_stacks wall_record 200 '_start;.*;main'
	expect "$(grep -o 'deep;' stacks | wc -l)" 201 frames
	deep_stacks wall_record 400 '\[truncated\]'
	deep_stacks events_record 100 '\[truncated\]'
}

test_too_few_descriptors() {
	need_tracepoints
	"$SCENES" threads 60000 100 &
	eventually grep -q 'Threads:.101' /proc/$!/status
	AS=(prlimit --nofile=$((64 + 8 * $(nproc --all))))
	wall_record -p $! -- true || need_bpf
	events_record -p $! -- true && fail "it had enough"
	contains recorder.log 'ulimit -n'
}

test_damaged_thread_map() {
	local size

	# In place of the first record: a header, with no room for the count or that many threads.
	for size in '\010' '\020'; do
		printf '0 0 in 7 7\n1000 0 out 7 7\n' | simulate perfdata --switches --per-task
		printf 'I\0\0\0\0\0%b\0\377\377\377\377\377\377\0\0' "$size" |
			dd of=perf.data bs=1 seek=256 conv=notrunc status=none
		refused 'THREAD_MAP.* (is damaged|too small|exceeds max)' \
			"$PERF" wall report
	done
}

test_refusals() {
	"$PERF" record -e cpu-clock -- "$ALPHA" spin 0.05 >/dev/null 2>recorder.log
	refused 'does not say when' "$PERF" wall report
	refused 'takes thread' "$PERF" wall report --by cpu
	refused 'takes folded' "$PERF" wall export --format=svg
	refused 'save the pipe' "$PERF" wall report -i -
	refused 'would lose' "$PERF" wall record --switch-output=1s -- true
	wall_record -- true
	refused 'no thread' "$PERF" wall report --comms nobody
}

main "$@"
