#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How perf wall records with BPF: its targets, its sampled stacks, its losses and its file.
# shellcheck source=tests/shell/wall-lib.bash
. "$(dirname "$0")/wall-lib.bash"

test_shares_of_sampled_stacks() {
	local name ms

	need_bpf
	wall_record -- "$SCENES" shares 3000 >truth
	expect_none "$(grep BPF recorder.log)" "word of a fallback"
	while read -r name ms; do
		by stack
		# Five standard errors of so short a run.
		between "$(total "$(under "$name")") - $ms" -150 150 "ms under $name, less its own"
		by thread --symbol "$name"
		between "$(total true lifetime_ms) - $ms" -150 150 "the same by --symbol"
	done <truth
	refused "has the function 'work_long'" "$PERF" wall report --symbol work_long
	script perf.data -G -F event >events
	between "$(grep -c wall:wait events)" 300 3500 "stacks of about 6,000 waits"
}

test_long_waits_have_their_own_stacks() {
	need_bpf
	wall_record -- "$SCENES" threads 700 300
	"$PERF" wall export --format=trace-json >trace.json
	# The stack is taken at the switch-in. Where a VM's kernel hides that, unknown time follows.
	jq -r '[.traceEvents[] | select(.ph == "B" and .name[:1] == "[" and .pid != .tid)] |
		group_by(.tid)[] | [., .[1:]] | transpose[] | select(.[1].name != "[unknown]")[0] |
		select(.name == "[blocked: sleep]" and .args."woken by" == "[interrupt]") |
		.args.stack' trace.json >stacks
	between "$(grep -c ';doze;usleep;' stacks)" 600 1200 "sleeps with their stack"
	expect "$(grep -vc ';doze;usleep;' stacks)" 0 "sleeps without"
}

test_every_stack() {
	need_bpf
	wall_record --stacks ' Every' -- "$ALPHA" naps 200 >/dev/null
	script perf.data -F event,ip,sym >events
	between "$(grep -c 'do_nanosleep' events)" 200 210 "stacks of 200 naps"
}

test_ping_pong_loses_nothing() {
	need_bpf
	wall_record -- taskset -c 0 "$SCENES" pingpong 1000 >truth
	script perf.data -G -F event >/dev/null
	by waker
	expect_none "$(cat err)" warnings
	by wait
	between "$(total .wakeups wakeups)" "$(cat truth)" "$(cat truth) * 4 + 10" wake-ups
	by thread
	# The kernel of a VM may hide the switches of its agent.
	between "$(total true unknown_ms)" 0 "$(total true lifetime_ms) * 0.02" "unknown time"
	# No viewer could open a slice for each.
	"$PERF" wall export --format=trace-json >trace.json 2>err
	[ "$(cat truth)" -lt 150000 ] || contains trace.json '"\[mixed\]"'
}

test_lost_events_are_counted_and_unknown() {
	local start elapsed

	need_bpf
	mkfifo go
	sh -c "read -r _ <go; '$SCENES' pingpong 300 >truth; read -r _ <go; sleep 60" &
	start_wall -m 16 -p $!
	suspend_recorder
	start=$EPOCHREALTIME
	echo >go
	eventually test -s truth
	kill -CONT "$recorder"
	asks 'ping\n' ack
	stop_wall
	elapsed=$(ms_since "$start")
	by thread
	between "$(grep -oP '^\d+(?= records were lost)' err)" "$(cat truth) - 2048" 1e9 \
		"lost records"
	between "$(total '.comm == "sh" and .lifetime_ms > 250' unknown_ms)" 150 "$elapsed" \
		"the shell's unknown time"
	LOSSY=1 script perf.data -G -F event >/dev/null
	contains script.err 'lost'
}

test_hung_process() {
	need_bpf
	"$SCENES" deep 60000 3 &
	eventually grep -q nanosleep /proc/$!/wchan
	wall_record -p $! -- sleep 0.1
	by stack
	contains rows '"sleep".*;main;deep;deep;deep;deep;usleep;.*hrtimer_nanosleep'
}

test_snapshot_of_an_old_stall() {
	need_bpf
	"$SCENES" deep 60000 1 &
	record --wall --snapshot-window=300ms -p $!
	sleep 1
	capture
	script "$file" >/dev/null
	by stack -i "$file"
	expect "$(pick rows .state)" sleep states
	between "$(total "$(under deep)")" 290 2000 "the time in its stack"
}

test_snapshot_of_work_and_of_its_end() {
	need_bpf
	"$SCENES" chain 60000 &
	target=$!
	record --wall -p $target
	sleep 0.5
	kill $target
	wait_for_recorder
	leads_with 4 'client .* for backend .* under sync_to_disk' -i "$(files)" --comms client
}

test_tree_and_heirs() {
	need_bpf
	mkfifo go
	cp "$(command -v sleep)" old
	cp old new
	cp old stranger
	./stranger 60 &
	sh -c '(sh -c "./old 5; :"; :) & read -r _ <go; ./new 0.01; echo >done; read -r _ <go' &
	target=$!
	eventually pgrep -x old -g 0 >/dev/null
	wall_record -p $target -- true
	by thread
	expect "$(pick rows .tid)" $target "threads without --tree"
	start_wall --tree -p $target
	echo >go
	eventually test -e "done"
	stop_wall
	by thread
	expect "$(jq -r .comm rows | sort | uniq -c | xargs)" "1 new 1 old 3 sh" threads
	pkill -x old -g 0
}

test_it_ends_with_its_target() {
	need_bpf
	mkfifo go
	sh -c 'read -r _ <go; sleep 0.2 &' &
	start_wall -p $!
	echo >go
	wait_for_recorder
	by thread
	between "$(total '.comm == "sleep"' sleep_ms)" 200 1000 "the sleep of the last heir"
}

cgroup_name() {
	echo "${CGROUP#"$(findmnt -nt cgroup2 -o TARGET | head -n 1)"/}"
}

test_cgroup() {
	local start elapsed

	need_bpf
	need_cgroup '' cgroup.procs
	"${IN_CGROUP[@]}" sleep 60 &
	sleeper=$!
	eventually grep -q nanosleep /proc/$!/wchan
	"$BETA" spin 60 >/dev/null &
	start_wall -G "$(cgroup_name)"
	sleep 0.3
	start=$EPOCHREALTIME
	"${IN_CGROUP[@]}" "$SCENES" deep 100 1
	elapsed=$(ms_since "$start")
	stop_wall
	kill $sleeper
	by thread
	expect "$(jq -r .comm rows | sort | xargs)" "sleep wall-scenes" threads
	between "$(total '.comm == "wall-scenes"' lifetime_ms)" 100 "$elapsed + 5" \
		"the newcomer's life"
	by stack
	between "$(total "$(under main)")" 95 "$elapsed" "its time with a whole stack"
}

# With -D, perf record would have the tasks and mappings of all that its events see.
test_bystanders_leave_only_names_and_times() {
	need_bpf
	mkfifo pipe
	cp /bin/bash bystander
	start_wall -D 1 -- taskset -c 0 bash -c 'read -r _ <pipe; sleep 60'
	taskset -c 0 ./bystander -c "$SCENES naps 50; echo >pipe; $SCENES naps 50; :"
	stop_wall
	by waker
	between "$(total '.waker_comm == "bystander" and .waker_stack == null')" 40 5000 "its wait"
	script perf.data -G --show-task-events --show-mmap-events -F comm,event >records
	expect_none "$(grep -E 'bystander|wall-scenes' records)" "records of bystanders"
	expect_none "$("$STOCK" evlist -v | grep -E 'STACK_USER|REGS_USER')" "events with memory"
}

test_sleepers_move_between_cgroups() {
	local leaver comer

	need_bpf
	need_cgroup '' cgroup.procs
	"${IN_CGROUP[@]}" sleep 60 &
	leaver=$!
	sleep 60 &
	comer=$!
	eventually grep -q nanosleep /proc/$leaver/wchan
	start_wall -G "$(cgroup_name)"
	echo $leaver >"$CGROUP/../cgroup.procs"
	echo $comer >"$CGROUP/cgroup.procs"
	sleep 0.6
	stop_wall
	kill $comer
	by thread
	between "$(total ".tid == $comer" sleep_ms)" 450 5000 "the time of the one that came"
	between "$(total ".tid == $leaver" lifetime_ms)" 0 \
		"$(total ".tid == $comer" sleep_ms) - 200" "the time of the one that left"
}

# has_whole_stacks FILE: of the program 'app', whose own functions have no names if it is gone
has_whole_stacks() {
	by stack -i "$1"
	expect "$(total '.comm == "app" and .ms > 90 and (.stack // "" | test("trunc"))')" 0 \
		"time with a cut stack"
	between "$(total '.comm == "app" and (.stack // "" | test("__libc_start.*;usleep"))')" 90 \
		5000 "time with a whole stack"
}

test_binary_that_is_replaced_or_in_a_container() {
	need_bpf
	need_mounts
	cp "$SCENES" app
	./app deep 60000 1 &
	eventually grep -q nanosleep /proc/$!/wchan
	rm app
	wall_record -p $! -- sleep 0.1
	has_whole_stacks perf.data
	mkdir disk
	wall_record -- unshare -m sh -c "mount -t tmpfs none disk; cp '$SCENES' disk/app
		disk/app naps 1; disk/app naps 400; :"
	has_whole_stacks perf.data
}

test_hung_file_system() {
	local server

	need_bpf
	need_mounts
	command -v bindfs >/dev/null || skip bindfs
	mkdir disk view
	cp "$SCENES" disk/remote
	cp "$SCENES" app
	bindfs -f -o attr_timeout=0,entry_timeout=0 disk view &
	server=$!
	eventually test -x view/remote
	mkfifo go
	sh -c 'view/remote naps 5000 & read -r _ <go; ./app naps 400; echo >done; sleep 60' &
	eventually pgrep -x remote -g 0 >/dev/null
	sleep 0.1
	kill -STOP $server
	record --wall --tree -p $!
	echo >go
	eventually test -e "done"
	take=$(snapshot take)
	kill -CONT $server
	has_whole_stacks "$(snapshot dump "$take")"
	pkill -x remote -g 0 || true
}

test_children_of_a_sibling_are_not_recorded() {
	need_bpf
	mkfifo go
	"${PYTHON:-python3}" -c 'import os, threading, time
threading.Thread(target=lambda: (open("go").read(), os.system("tac /dev/null >done"))).start()
time.sleep(60)' &
	eventually grep -q 'Threads:.2' /proc/$!/status
	start_wall -t $!
	echo >go
	eventually test -e "done"
	sleep 0.1
	stop_wall
	script perf.data -G --show-task-events --show-mmap-events >records
	expect_none "$(grep -E 'FORK|/tac' records)" "records of its children"
}

test_pauses() {
	need_bpf
	"$SCENES" naps 60000 &
	start_wall -D -1 -p $!
	start=$EPOCHREALTIME
	for _ in 1 2; do
		asks 'enable\n' ack
		sleep 0.1
		asks 'disable\n' ack
		sleep 0.3
	done
	elapsed=$(ms_since "$start")
	stop_wall
	by thread
	between "$(total true lifetime_ms)" 200 "$elapsed - 600" "time enabled"
}

test_low_memlock_limit() {
	local caps=+perfmon,+bpf,+dac_override

	need_bpf
	AS=(prlimit --memlock=0 setpriv --reuid 65533 --inh-caps "$caps" --ambient-caps "$caps")
	wall_record -N -- "$SCENES" deep 50 1
	expect_none "$(grep BPF recorder.log)" "word of a fallback"
	by stack
	between "$(total "$(under deep)")" 40 1000 "the time in its stack"
}

test_fallback_says_what_it_costs() {
	need_tracepoints
	AS=(setpriv --bounding-set "-bpf,-sys_admin")
	wall_record -- "$SCENES" deep 50 1
	contains recorder.log 'BPF does not work here'
	contains recorder.log 'third of its throughput'
	by stack
	between "$(total "$(under deep)")" 40 1000 "the time in its stack"
}

test_damaged_packet() {
	need_bpf
	wall_record -- "$SCENES" naps 20
	# A thread's name comes after its length.
	perl -0777 -pi -e 's/\x0bwall-scenes/\x7fwall-scenes/g' perf.data
	refused 'packet of wall:schedule is damaged' "$PERF" wall report
}

main "$@"
