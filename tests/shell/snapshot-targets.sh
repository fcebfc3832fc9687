#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What can be recorded into the queue, and that the samples are all there.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

test_workload() {
	record_shell -g
	run "$ALPHA spin 1 >cpu"
	capture
	matches_cpu_time "$(samples "$file" '^ *alpha ')" "$(cat cpu)" samples
	between "$(samples "$file" spin_alpha)" "$(cat cpu) * 0.75" 2000 "samples with the symbol"
	script "$file" -F ip,sym | grep -A2 spin_alpha | awk '{ print $2 }' | paste -sd' ' >stacks
	contains stacks 'spin_alpha caller main'
}

test_system_wide() {
	need_root
	record -a -g
	"$ALPHA" spin 1 >cpu
	capture
	matches_cpu_time "$(samples "$file" '^ *alpha ')" "$(cat cpu)" samples
	between "$(samples "$file" '\[kernel')" 1 100000 "kernel samples"
	between "$(samples "$file" '\[unknown\] \(\[kernel')" 0 5 "kernel samples without a symbol"
}

test_one_cpu() {
	need_root
	[ "$(nproc)" -ge 2 ] || skip "two CPUs"
	record -C 1
	taskset -c 0 "$BETA" spin 0.6 >/dev/null &
	taskset -c 1 "$ALPHA" spin 0.6 >cpu
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
	expect "$(samples "$file" spin_beta)" 0 "samples of the other CPU"
}

recorder_ticks() {
	awk '{ print $14 + $15 }' "/proc/$recorder/stat"
}

# The recorder ends with its target, and does not spin when one thread goes first.
test_running_process() {
	"$ALPHA" threads 4 >cpu &
	local target=$! ticks before

	eventually thread_named $target lasting >tid
	record -p $target
	before=$(cpu_so_far "$(cat tid)")
	ticks=$(recorder_ticks)
	sleep 1.5
	ticks=$(($(recorder_ticks) - ticks))
	wait "$recorder"
	between "$ticks" 0 30 "the recorder's CPU ticks"
	file=$(files)
	has_thread_samples lasting "$before"
}

test_target_ends_before_the_workload() {
	sleep 1 &
	record -p $! -- sleep 60
	eventually grep -q "Took 1 and wrote 1" recorder.log
}

# Starts a shell that runs what 'run' gives it, and sets $target.
start_target() {
	mkfifo shell.in shell.done
	exec 7<>shell.in 8<>shell.done
	bash shell.in 7>&- 8>&- &
	target=$!
	run true
}

test_killed_target_adds_the_window() {
	start_target
	record -p "$target"
	snapshot take >/dev/null
	run "$ALPHA spin 0.3 >cpu"
	kill -9 "$target"
	wait "$recorder"
	file=$(files | tail -n 1)
	header "$file" >note
	contains note '^id = 2, .*trigger = ended'
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

# The recorder goes on, so the window would move past the end of the first.
test_one_of_two_targets_ends() {
	start_target
	sleep 60 &
	record -p "$target,$!"
	# Its events stay open in a child that outlives it.
	run "$ALPHA spin 0.3 >cpu; sleep 5 & true"
	kill -9 "$target"
	eventually listed_are cause "pid $target"
	expect "$(status targets_ended)" 1 "targets that ended"
	contains recorder.log "pid $target has ended"
	matches_cpu_time "$(samples "$(snapshot dump)" spin_alpha)" "$(cat cpu)" samples
}

test_all_of_a_user_ends() {
	local first

	need_idle_user
	setpriv --reuid news sleep 60 &
	first=$!
	setpriv --reuid news sleep 60 &
	target=$!
	eventually grep -qx sleep /proc/$first/comm
	eventually grep -qx sleep /proc/$target/comm
	record -u news
	kill $first
	wait $first || true
	expect "$(status taken) $(status targets_ended)" "0 0" "after one of its processes"
	kill $target
	eventually grep -q "Took 1 and wrote 1" recorder.log
	contains <(header "$(files)") 'trigger = ended'
}

test_pmu_that_cannot_exclude_guests() {
	touch no-exclude
	record_faulty -e cpu-clock
	run "$ALPHA spin 0.3 >cpu"
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
	"$STOCK" evlist -v -i "$file" >attrs
	contains attrs 'use_clockid: 1'
	! grep exclude_guest attrs || fail "the event was not refused"
}

test_threads_outliving_their_leader() {
	record_shell
	run "$ALPHA threads 0.8 >cpu"
	capture
	has_thread_samples brief
	has_thread_samples lasting
	expect "$(samples "$file" '(brief|lasting) .*\(\[unknown')" 0 "samples without a map"
}

test_per_thread() {
	"$PERF" record --snapshot-queue --per-thread -F 1000 "$ALPHA" spin 0.5 >cpu 2>recorder.log
	matches_cpu_time "$(samples "$(files)" spin_alpha)" "$(cat cpu)" samples
}

test_dwarf() {
	record_shell --call-graph dwarf
	run "env $ALPHA spin 0.5 >cpu"
	capture
	expect "$(status lost_ring)" 0 "lost records"
	script "$file" --no-inline -F ip,sym >stacks
	matches_cpu_time "$(grep -c ' caller$' stacks)" "$(cat cpu)" "unwound stacks"
}

test_tracepoint_beside_other_events() {
	need_tracepoints
	"$PERF" record --snapshot-queue -e sched:sched_switch -e cpu-clock/period=1000000/ \
		-e '{page-faults,minor-faults}' "$ALPHA" naps 200 >switches 2>recorder.log
	script "$(files)" >events
	# The kernel's count includes the switches before the exec, and not those after the print.
	between "$(grep -c 'sched_switch: .*alpha' events)" 200 "$(cat switches) + 3" switches
	contains events page-faults
	contains events minor-faults
}

test_switch_events() {
	"$PERF" record --snapshot-queue --switch-events "$ALPHA" naps 100 >switches 2>recorder.log
	script "$(files)" --show-switch-events >events
	between "$(grep -c 'alpha .*SWITCH OUT' events)" 100 "$(cat switches) + 3" switches
}

test_rings_of_wakeups_count_towards_the_cap() {
	local range mapped=0

	need_tracepoints
	record --wakeups -m 1 -- sleep 60
	while read -r range; do
		mapped=$((mapped + 16#${range#*-} - 16#${range%-*}))
	done < <(awk '/perf_event/ { print $1 }' "/proc/$recorder/maps")
	between "$(status memory_tables)" $mapped "$mapped * 1.1 + 2^20" "memory charged"
	refused "too little: the rings" \
		"$PERF" record --snapshot-queue --wakeups --snapshot-memory=1M true
}

# For a file, stack dumps get rings of 16 MB. Those would take the memory of the window.
test_rings_of_switch_in_are_sized_for_the_queue() {
	local range size largest=0

	need_tracepoints
	record --switch-in --call-graph dwarf -- sleep 60
	while read -r range; do
		size=$((16#${range#*-} - 16#${range%-*}))
		largest=$((size > largest ? size : largest))
	done < <(awk '/perf_event/ { print $1 }' "/proc/$recorder/maps")
	between $largest 1 "4 * 2^20 + $(getconf PAGESIZE)" "bytes of the largest ring"
}

# More than fit between --switch-in's rings and the recorder's at once.
test_take_has_a_backlog_of_switch_ins() {
	need_tracepoints
	# A name of its own, as it may switch to another test's alpha.
	cp "$ALPHA" napper
	"$PERF" record --snapshot-queue --switch-in -m 256 -- \
		sh -c "until [ -e go ]; do sleep 0.05; done;
			taskset -c 0 ./napper naps 1000 >switches; sleep 60" \
		2>recorder.log &
	recorder=$!
	eventually grep -q 'Queue of' recorder.log
	suspend_recorder
	touch go
	eventually test -s switches
	kill -USR2 "$recorder"
	kill -CONT "$recorder"
	eventually status_is queued 1
	script "$(snapshot dump)" -G -F trace:trace >events
	# The kernel's count includes the switches before the exec.
	between "$(grep -c next_comm=napper events)" \
		"$(cat switches) * 0.95" "$(cat switches) + 3" switch-ins
}

test_compressed() {
	local count

	record_shell -z --call-graph dwarf --snapshot-memory=1G
	for _ in 1 2 3; do
		run "$ALPHA spin 0.3 >>cpu"
		snapshot take >/dev/null
		count=$(listed samples)
		size=$(listed size)
		file=$(snapshot dump)
		expect "$(samples "$file")" "$count" samples
		between "$(stat -c %s "$file")" 1 "$size / 4" "file size"
	done
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(paste -sd+ cpu)" \
		"samples with the symbol"
}

test_delay() {
	"$PERF" record --snapshot-queue -F 1000 -D 300-600 "$ALPHA" spin 5 2>recorder.log || true
	between "$(samples "$(files)" spin_alpha)" 50 400 samples
	# Their number depends on the workload's share of a CPU, and their span does not.
	script "$(files)" -F time | tr -d ' :' >stamps
	between "$(tail -n 1 stamps) - $(head -n 1 stamps)" 0.2 0.45 "the samples' span"
}

test_unprivileged() {
	need_nobody
	record_shell -g
	run "$ALPHA spin 0.6 >cpu"
	rm "$ALPHA"
	capture
	expect "$(stat -c '%u %a' "$file")" "65534 600" "owner and mode"
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

# With the rings of an unprivileged recorder grown to what it may lock.
test_unprivileged_dwarf() {
	need_nobody
	record_shell --call-graph dwarf
	run "$ALPHA spin 0.5 >cpu"
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

# Hogs that would overflow a small ring many times over.
hog_all_cpus() {
	local pids=() cpu

	record -a -m 8
	for ((cpu = 0; cpu < $(nproc); cpu++)); do
		"$@" "$ALPHA" spin 2 >"cpu.$cpu" &
		pids+=($!)
	done
	wait "${pids[@]}"
	capture
	hogged=$(cat cpu.* | paste -sd+ | bc)
}

test_hogs() {
	need_root
	hog_all_cpus nice -n -20
	matches_cpu_time "$(samples "$file" spin_alpha)" "$hogged" samples
}

test_fifo_hogs() {
	need_root
	chrt -f 1 true || skip "real-time priority"
	hog_all_cpus chrt -f 50
	expect "$(status lost_ring)" 0 "lost records"
	matches_cpu_time "$(samples "$file" spin_alpha)" "$hogged" samples
	expect "$(ps -o policy= -p "$recorder" | tr -d ' ')" TS "the recorder's policy afterwards"
}

# As when nothing can get the recorder a CPU.
test_stall_longer_than_the_window() {
	local kept

	export LOSSY=1
	record_shell -m 4 --snapshot-window=500ms
	suspend_recorder
	# On one CPU, so that one ring fills.
	run "taskset -c 0 $ALPHA spin 1.5 >cpu"
	kill -USR2 "$recorder"
	kill -CONT "$recorder"
	eventually status_is queued 1
	lost=$(listed lost)
	file=$(snapshot dump)
	kept=$(samples "$file" spin_alpha)
	between "$kept" 200 500 "the hog's samples"
	[ "$(uname -r | cut -d. -f1)" -ge 6 ] || skip "Linux 6.0, to count what was lost at once"
	matches_cpu_time "$kept + $lost" "$(cat cpu)" "kept and lost samples"
	run "$ALPHA spin 0.1 >/dev/null"
	expect "$(status lost_ring)" "$lost" "lost records, once the kernel has told of them too"
}

main "$@"
