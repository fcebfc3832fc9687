#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Takes that nobody asks for, the aftermath, and dumps at quiet times.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# isolate_pressure RESOURCE: the kernel's own trigger, but on a cgroup with only the test's tasks
isolate_pressure() {
	[ -e /proc/pressure/cpu ] || skip "pressure-stall information"
	need_cgroup '' "$1.pressure"
	mount --bind "$CGROUP/$1.pressure" "/proc/pressure/$1"
}

# hogs SECONDS PREFIX...: four on each CPU
hogs() {
	local pids=()

	for _ in $(seq $((4 * $(nproc)))); do
		"${@:2}" "$BETA" spin "$1" >/dev/null &
		pids+=($!)
	done
	wait "${pids[@]}"
}

test_pressure() {
	isolate_pressure cpu
	# Stalls from before its start, and a brief one after, are no reason to take.
	hogs 2 "${IN_CGROUP[@]}"
	record -a --snapshot-on-pressure=' CPU:40% '
	hogs 0.1 "${IN_CGROUP[@]}"
	sleep 5
	expect "$(status taken)" 0 "takes at rest"

	hogs 7 "${IN_CGROUP[@]}"
	expect "$(listed trigger)|$(listed cause)" "pressure|cpu:40" "triggers|causes"
	between "$(status suppressed)" 1 8 "suppressed, at most one a window"
	file=$(snapshot dump)
	expect "${file##*.}" cpu-pressure "the file's label"
	header "$file" >note
	contains note \
		'^id = 1, time = [0-9.]+, trigger = pressure, cause = cpu:40, label = cpu-pressure$'
	between "$(samples "$file" spin_beta)" 200 1000000 "samples of the hogs"
}

test_io_pressure() {
	isolate_pressure io
	record --snapshot-on-pressure=io:5 -- sleep 60
	expect "$(status taken)" 0 "takes at rest"
	timeout 5 "${IN_CGROUP[@]}" sh -c \
		'while dd if=/dev/zero of=blocks bs=4K count=256 oflag=direct status=none;
			do :; done' || true
	[ "$(grep -m1 -oP 'total=\K\d+' "$CGROUP/io.pressure")" -gt 1000000 ] ||
		skip "a disk that makes its writer wait"
	eventually listed_are label io-pressure
}

# On a slow disk, each dump would set off the next. CPU pressure stands in for such a disk.
test_no_take_on_io_pressure_during_its_dump() {
	local taken

	isolate_pressure cpu
	mount --bind "$CGROUP/cpu.pressure" /proc/pressure/io
	record_faulty --snapshot-on-pressure=io:20 --snapshot-min-interval=0
	for _ in 1 2; do
		"${IN_CGROUP[@]}" taskset -c 0 "$BETA" spin 60 &
	done
	eventually status_at_least taken 1
	touch stall
	kill -USR1 "$recorder"
	eventually test -d stalled
	taken=$(status taken)
	eventually status_at_least "taken + .suppressed" $(($(status "taken + .suppressed") + 1))
	expect "$(status taken)" "$taken" "takes during the dump"
}

test_pressure_on_the_whole_machine() {
	need_root
	[ -e /proc/pressure/cpu ] || skip "pressure-stall information"
	record --snapshot-on-pressure={memory:100,cpu:50,io:100} -- sleep 60
	hogs 5 env
	expect "$(listed cause) $(status triggers)" "cpu:50 3" "causes and triggers"
}

# Two tasks on one CPU in $CGROUP/NAME, until COMMAND is true.
# starve NAME COMMAND...
starve() {
	local pids=()

	for _ in 1 2; do
		CGROUP=$CGROUP/$1 "${IN_CGROUP[@]}" taskset -c 0 "$BETA" spin 30 &
		pids+=($!)
	done
	eventually "${@:2}"
	kill "${pids[@]}"
	wait "${pids[@]}" || true
}

test_pressure_of_a_cgroup_that_comes_and_goes() {
	local name

	need_cgroup '' cpu.pressure
	name=$(grep -oP '^0::/\K.*' /proc/self/cgroup)/${CGROUP##*/}/slice
	mkdir -p "$CGROUP/slice/calm"
	record_shell --snapshot-min-interval=0 --snapshot-on-pressure="cpu:20@$name/calm" \
		--snapshot-on-pressure="cpu:20@$CGROUP/slice/web@1/"
	contains recorder.log "waits for /.*/slice/web@1/cpu.pressure"
	expect "$(status triggers_waiting)" 1 "triggers that wait"

	for _ in 1 2; do
		mkdir -p "$CGROUP/slice/"{calm,web@1}
		eventually status_is triggers_waiting 0
		starve slice/web@1 status_at_least taken $(($(status taken) + 1))
		rmdir "$CGROUP/slice/"{calm,web@1,}
		eventually status_is triggers_waiting 2
	done
	expect "$(snapshot list -j | jq -r '.cause + " " + .label' | sort -u)" \
		"cpu:20@${name#/}/web@1 cpu-pressure@web@1" "causes and labels"
	refused "no '\.\.'" "$PERF" record --snapshot-queue --snapshot-on-pressure=cpu:5@../x true
}

test_pressure_unavailable() {
	[ -e /proc/pressure/cpu ] || skip "pressure-stall information"
	need_mounts
	mount -t tmpfs none /proc/pressure
	refused CONFIG_PSI "$PERF" record --snapshot-queue --snapshot-on-pressure=io:5 touch ran
	[ ! -e ran ] || fail "the workload ran"
}

test_event_with_a_filter() {
	need_tracepoints
	record_shell --snapshot-on-event=sched:sched_process_exec --filter 'filename ~ "*/beta"'
	# Not in the recording's target.
	"$BETA" spin 0 >/dev/null
	run "$ALPHA spin 0.3 >cpu"
	expect "$(status taken)" 0 "takes before the event"
	run "$BETA spin 0 >/dev/null"
	eventually status_is taken 1
	snapshot list >table
	contains table ' event .* sched:sched_process_exec \[.* if filename ~ "\*/beta"\]$'
	file=$(snapshot dump)
	header "$file" >note
	contains note 'trigger = event, cause = sched:sched_process_exec if filename ~ "\*/beta",'
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" "samples from before it"
	expect "$("$STOCK" evlist -i "$file" | grep -c sched)" 0 "tracepoints in the file"
}

test_each_filter_goes_to_its_own_event() {
	need_tracepoints
	record_shell --snapshot-min-interval=0 \
		--snapshot-on-event=sched:sched_process_exit --filter 'comm == "beta"' \
		-e sched:sched_process_exec --filter 'filename ~ "*/true"' \
		--snapshot-on-event=sched:sched_process_exec --filter 'filename ~ "*/alpha"'
	run "/bin/true; $BETA spin 0 >/dev/null"
	eventually status_is taken 1
	run "$ALPHA spin 0 >/dev/null"
	eventually listed_are label "sched:sched_process_exit sched:sched_process_exec"
	expect "$(script "$(snapshot dump 2)" -F trace:trace | grep -o 'filename=[^ ]*')" \
		filename=/bin/true "recorded events"
}

# perf script parses perf record's options too, before perf record has set anything up.
test_filter_through_perf_script() {
	local options=(--snapshot-queue --snapshot-on-event=sched:sched_process_exec
		       --filter 'pid > 1' --exclude-perf true)

	need_tracepoints
	mkdir -p scripts/python/bin
	echo 'echo "$@"' >scripts/python/bin/echo-record
	expect "$(PERF_EXEC_PATH=$PWD "$PERF" script record echo "${options[@]}")" "${options[*]}" \
		"the record script's arguments"
}

test_event_on_other_targets() {
	need_tracepoints
	cp "$BETA" "beta$$"
	for target in -a "-p $$"; do
		# shellcheck disable=SC2086
		record $target --snapshot-on-event=sched:sched_process_exec \
			--filter "filename == \"./beta$$\""
		expect "$(status taken)" 0 "takes before the event"
		"./beta$$" spin 0 >/dev/null
		eventually status_is taken 1
		stop
	done
	expect "$(files | grep -c sched_process_exec)" 2 files
}

test_event_as_the_workload_ends() {
	need_tracepoints
	"$PERF" record --snapshot-queue --snapshot-on-event=sched:sched_process_exec true \
		2>recorder.log
	expect "$(files | cut -d. -f4-)" 1.sched_sched_process_exec files
}

test_no_incident_no_file() {
	need_tracepoints
	"$PERF" record --snapshot-queue --snapshot-on-event=sched:sched_process_fork true \
		2>recorder.log
	expect_none "$(files)" files
	contains recorder.log "Took 0"
}

test_no_take_while_recording_is_off() {
	need_tracepoints
	open_control
	record_shell -D -1 --control fifo:ctl,ack --snapshot-on-event=sched:sched_process_exec \
		--snapshot-min-interval=0 5>&- 6>&-
	for taken in 0 1; do
		run /bin/true
		expect "$(status taken)" $taken "takes while it is off"
		asks 'enable\n' ack
		run /bin/true
		eventually status_is taken $((taken + 1))
		asks 'disable\n' ack
	done
}

test_no_take_during_the_delay() {
	need_tracepoints
	"$PERF" record -D 500 -F 1000 --snapshot-queue \
		--snapshot-on-event=sched:sched_process_exec \
		--filter 'filename ~ "*/beta"' -- sh -c \
		"$BETA spin 0; sleep 2; $ALPHA spin 0.3 >cpu; $BETA spin 0" \
		>/dev/null 2>recorder.log
	matches_cpu_time "$(samples "$(files)" spin_alpha)" "$(cat cpu)" samples
}

test_refusal_starts_no_interval() {
	need_tracepoints
	record_shell --snapshot-queue=1 --snapshot-full=refuse \
		--snapshot-on-event=sched:sched_process_exec --filter 'filename == "/bin/true"'
	snapshot take >/dev/null
	run /bin/true
	eventually status_is refused 1
	snapshot drop 1
	run "sleep 1; /bin/true"
	eventually listed_are trigger event
}

# takes_after_a_dump OPTION...: with a trigger on the renaming of the dump's own thread
takes_after_a_dump() {
	record -a -N --snapshot-on-event=task:task_rename --filter "oldcomm == \"perf$$\"" "$@"
	capture
	sleep 0.5
	status taken >count
	stop
}

test_exclude_perf() {
	need_tracepoints
	ln -s "$PERF" "perf$$"
	PERF=$PWD/perf$$
	takes_after_a_dump
	expect "$(cat count)" 2 takes
	takes_after_a_dump --exclude-perf
	expect "$(cat count)" 1 "takes with --exclude-perf"
}

test_every_hit_takes_or_is_counted() {
	need_tracepoints
	record_shell --snapshot-on-event=sched:sched_process_fork
	# The shell forks once too.
	run "$ALPHA churn 3000"
	eventually status_is suppressed 3000
	expect "$(status taken) $(status min_interval)" "1 60" "takes, and the default interval"
	stop
	contains recorder.log "triggers suppressed: 3000"
}

test_min_interval() {
	need_tracepoints
	record_shell --snapshot-on-event=sched:sched_process_fork --snapshot-min-interval=500ms \
		--snapshot-queue=100
	run "for i in {1..100}; do sleep 0.03; done"
	eventually status_is "taken + .suppressed" 100
	between "$(status taken)" 4 99 takes
	between "$(snapshot list -j |
		jq -s '[range(1; length) as $i | .[$i].time - .[$i - 1].time] | min')" \
		0.4 0.9 "the least time between takes"
	# Requests are not held to it.
	snapshot take >/dev/null
	snapshot take >/dev/null
}

test_each_trigger_has_its_own_interval() {
	need_tracepoints
	record_shell --snapshot-on-event=sched:sched_process_exec --filter 'filename ~ "*/alpha"' \
		--snapshot-on-event=sched:sched_process_exit --filter 'comm == "beta"'
	run "$ALPHA spin 0 >/dev/null"
	eventually status_is taken 1
	run "for i in 1 2 3; do $BETA spin 0; $ALPHA spin 0; done >/dev/null"
	eventually status_is "taken + .suppressed" 7
	expect "$(listed label)" "sched:sched_process_exec sched:sched_process_exit" labels
}

take_on_probes() {
	record_shell --snapshot-min-interval=0 --snapshot-on-event="test$$:frame" --filter 'ms > 50'
	run ./marks 10 20
	expect "$(status taken)" 0 "takes for quick frames"
	run ./marks 10 70
	eventually listed_are cause "test$$:frame if ms > 50"
	stop
	"$PERF" record --snapshot-queue --snapshot-on-event=sdt_marks:late -o sdt ./marks 1 2 3 \
		2>recorder.log
	header sdt.* >note
	contains note "cause = sdt_marks:late"
	contains recorder.log "triggers suppressed: 2"
}

test_uprobe_and_sdt() {
	local status=0

	need_tracepoints
	[ -n "${MACHINE_WIDE:-}" ] || skip "MACHINE_WIDE=1, as it adds probes"
	cp "$WORK/marks" .
	"$STOCK" probe -q -x "$PWD/marks" "test$$:frame=late_frame ms" || skip uprobes
	# In the background, so that the probes are removed whatever happens.
	{ "$STOCK" probe -q -x "$PWD/marks" %sdt_marks:late; take_on_probes; } &
	wait $! || status=$?
	"$STOCK" probe -q -d "test$$:frame" -d sdt_marks:late
	return $status
}

test_bad_triggers() {
	local record=("$PERF" record --snapshot-queue)

	for bad in on-pressure={cpu,disk:4,cpu:101} after=5 min-interval=-1s dump=later \
		   group={no-such-group,4294967295} on-event={cpu-clock,no:such,}; do
		refused "^--snapshot-${bad%%=*} takes .*, not '${bad#*=}'" \
			"${record[@]}" "--snapshot-$bad" true
	done
	for alone in on-pressure=cpu:4 after=1s min-interval=0 dump=idle group=0; do
		refused "need --snapshot-queue" "$PERF" record "--snapshot-$alone" true
	done
	refused "at most 16 times" "${record[@]}" --snapshot-on-pressure=cpu:{1..17} true
	refused "with --snapshot-after, does not fit" \
		"${record[@]}" --snapshot-memory=4M --snapshot-after=10m true
	need_tracepoints
	refused 'refuses the filter "nope > 1"' \
		"${record[@]}" --snapshot-on-event=sched:sched_switch --filter 'nope > 1' true
}

test_aftermath() {
	record_shell --snapshot-window=1s --snapshot-after=4s
	sleep 1
	run "$ALPHA spin 0.3 >before"
	expect "$(snapshot take late)|$(listed state)" "1|open" "id|state"
	snapshot dump >path &
	# It leaves the window long before the snapshot is complete.
	run "$BETA spin 0.5 >after"
	wait $!
	file=$(cat path)
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat before)" "samples before the take"
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat after)" "samples after it"

	time=$(header "$file" | grep -oP 'time = \K[0-9.]+')
	script "$file" -F time,ip,sym | tr -d : >stamps
	expect "$(awk -v take="$time" '/ spin_/ { print $3, ($1 > take) }' stamps |
		uniq | paste -sd' ')" "spin_alpha 0 spin_beta 1" "the sides of the header's time"
}

test_aftermath_ends() {
	record_shell --snapshot-window=500ms --snapshot-after=1s
	sleep 0.5
	snapshot take >/dev/null
	eventually listed_are state queued
	between "$(listed span)" 1.5 2 span
	run "$BETA spin 0.2 >/dev/null"
	expect "$(samples "$(snapshot dump)" spin_beta)" 0 "samples from later on"
}

test_exit_during_the_aftermath() {
	record_shell --snapshot-after=2m
	snapshot take >/dev/null
	run "$BETA spin 0.3 >cpu"
	stop
	matches_cpu_time "$(samples "$(files)" spin_beta)" "$(cat cpu)" samples
	contains recorder.log "aftermaths cut short: 1"
}

# A /proc/stat of a large machine, in which 'load PERCENT' sets how busy the CPUs are.
mock_load() {
	need_mounts
	load 100
	echo "cpu  0 0 0 0 0 0 0 0 0 0" >stat
	mount --bind stat /proc/stat
	/usr/bin/python3 -c 'if 1:
		import os, time
		busy, idle, stat = 0, 0, os.open("stat", os.O_WRONLY)
		while not time.sleep(0.02):
			percent = int(os.readlink("load"))
			busy, idle = busy + percent, idle + 100 - percent
			os.pwrite(stat, f"cpu  {busy} 0 0 {idle} 0 0 0 0 0 0\n".encode(), 0)' &
}

load() {
	ln -s "$1" next-load
	mv -T next-load load
}

test_idle_dump() {
	local quiet_since

	mock_load
	record_shell --snapshot-dump=Idle
	run "$ALPHA spin 0.3 >cpu"
	load 50
	snapshot take >/dev/null
	snapshot take >/dev/null
	sleep 7
	expect "$(files)|$(listed state)" "|queued queued" "while busy"
	load 10
	quiet_since=$SECONDS
	eventually status_is written 2
	between $((SECONDS - quiet_since)) 4 30 "seconds of quiet"
	matches_cpu_time "$(samples "$(files | head -n 1)" spin_alpha)" "$(cat cpu)" samples
}

# The first of its writes is held up until the machine is busy again.
pause_a_dump() {
	mock_load
	record_faulty --snapshot-dump=idle "$@"
	run "$ALPHA spin 0.3 >cpu"
	touch stall
	load 0
	snapshot take >/dev/null
	eventually test -d stalled
	load 100
	eventually listed_are state paused
	rm stall
	sleep 1
	expect "$(files)|$(listed state)" "|paused" "while busy"
}

dump_is_whole() {
	matches_cpu_time "$(samples "$(files | head -n 1)" spin_alpha)" "$(cat cpu)" samples
}

test_idle_dump_pauses_and_resumes() {
	pause_a_dump
	load 0
	eventually status_is written 1
	dump_is_whole
}

test_paused_dump_holds_up_no_request() {
	pause_a_dump
	timeout 30 "$PERF" snapshot --pid "$recorder" dump "$(snapshot take)" >/dev/null
	dump_is_whole
}

test_paused_dump_gives_way_to_a_full_queue() {
	pause_a_dump --snapshot-queue=1
	snapshot take >/dev/null
	eventually status_is written 1
	dump_is_whole
}

test_paused_dump_is_finished_at_exit() {
	pause_a_dump
	stop
	dump_is_whole
}

main "$@"
