#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cgroup of -G that is removed and made again. tests/vm/ does the same to CPUs.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# Makes $CGROUP/slice/svc, and sets $SERVICE to its name for -G.
need_service() {
	[ -z "$(own_cgroup perf_event)" ] || skip "perf_event in the cgroup2 hierarchy"
	need_cgroup '' cgroup.procs
	SERVICE=$(grep -oP '^0::\K.*' /proc/self/cgroup)/${CGROUP##*/}/slice/svc
	trap end_service EXIT
	mkdir -p "$CGROUP/slice/svc"
}

remove_service() {
	rmdir "$CGROUP/slice/svc" "$CGROUP/slice"
}

end_service() {
	local status=$?

	trap - ERR
	set +e
	remove_service 2>/dev/null
	(exit $status)
	clean_up
}

in_service() {
	CGROUP=$CGROUP/slice/svc "${IN_CGROUP[@]}" "$@"
}

restart_service() {
	local before

	before=$(grep -c 'has resumed' recorder.log) || true
	remove_service
	mkdir -p "$CGROUP/slice/svc"
	eventually eval "[ \$(grep -c 'has resumed' recorder.log) -gt $before ]"
	eventually status_is unrecorded ''
}

descriptors() {
	find "/proc/$recorder/fd" -lname '*perf_event*' | wc -l
}

test_follows_a_restarted_service() {
	local open

	need_service
	record -a -e cpu-clock -G "$SERVICE"
	open=$(descriptors)
	in_service "$ALPHA" spin 0.2 >before
	for _ in 1 2 3 4 5; do
		restart_service
	done
	"$ALPHA" spin 0.2 >/dev/null
	in_service "$BETA" spin 0.3 >after
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat before)" \
		"samples of the first cgroup"
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat after)" "samples of the last"
	expect "$(status gaps) $(descriptors)" "5 $open" "gaps, and open events"
}

test_says_that_a_cgroup_is_missing() {
	local start

	need_service
	record -a -e cpu-clock -G "$SERVICE"
	start=$EPOCHREALTIME
	remove_service
	eventually status_is unrecorded "cgroup $SERVICE (removed)"
	eventually grep -qF "not recording cgroup $SERVICE (removed)" recorder.log
	sleep 0.5
	mkdir -p "$CGROUP/slice/svc"
	eventually status_is unrecorded ''
	between "$(status gap_time)" 0.5 "$EPOCHREALTIME - $start" "seconds without it"
	capture
	header "$file" >note
	contains note "not recorded = cgroup $SERVICE \(removed\)"
	stop
	contains recorder.log 'dropped out: 1 '
}

test_filters_groups_and_disabled_events_carry_over() {
	need_tracepoints
	need_service
	open_control
	# With no -F, which would thin out the tracepoints.
	"$PERF" record -a --snapshot-queue --control fifo:ctl,ack \
		-e sched:sched_process_exec --filter 'filename ~ "*/beta"' \
		-e '{page-faults,cpu-clock/period=1000000/}' \
		--event=sched:sched_process_{exit,fork} -G "$SERVICE" 2>recorder.log 5>&- 6>&- &
	recorder=$! ALL_TASKS=1
	eventually grep -q 'Queue of' recorder.log
	asks 'disable sched:sched_process_fork\n' ack
	restart_service
	in_service sh -c "$ALPHA spin 0.2 >cpu; $BETA spin 0; $BETA spin 0; true" >/dev/null
	asks 'enable sched:sched_process_fork\n' ack
	in_service sh -c '/bin/true; true'
	capture
	script "$file" -G -F event | tr -d ' ' >events
	expect "$(for event in exec exit fork; do grep -c "$event" events; done | paste -sd' ')" \
		"2 6 1" "execs of beta, exits, and forks while enabled"
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

test_bpf_filter_carries_over() {
	need_service
	"$STOCK" record -e cpu-clock --filter 'pid > 0' -o probe true 2>/dev/null ||
		skip "BPF filters"
	record -a -e cpu-clock --filter 'ip < 0x8000000000000000' -G "$SERVICE"
	restart_service
	in_service "$ALPHA" spin 0.2 >cpu
	in_service dd if=/dev/zero of=/dev/null bs=1M count=2000 status=none
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
	expect "$(samples "$file" '\[kernel')" 0 "kernel samples"
}

test_tries_again_when_events_cannot_be_opened() {
	need_service
	LD_PRELOAD=$WORK/faults.so record -a -e cpu-clock:H -G "$SERVICE"
	touch no-exclude
	remove_service
	mkdir -p "$CGROUP/slice/svc"
	eventually grep -q 'not recording CPU .*(Invalid argument)' recorder.log
	rm no-exclude
	eventually status_is unrecorded ''
	in_service "$ALPHA" spin 0.2 >cpu
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

main "$@"
