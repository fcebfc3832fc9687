#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --leader-sampling with the hardware events of tests/workloads/leader-pmu.c
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

export PMU_COUNTERS=4

# Makes a sysfs with the core PMU of an Ice Lake server.
fake_pmu() {
	local devices=sys/bus/event_source/devices name umask=0x80

	need_root
	[ "$(uname -m)" = x86_64 ] || skip x86-64
	mkdir -p $devices/cpu/{events,format}
	ln -s /sys/{devices,fs,kernel} sys
	ln -s /$devices/{software,tracepoint} $devices
	echo 4 >$devices/cpu/type
	for name in event:0-7 umask:8-15 edge:18 inv:23 cmask:24-31; do
		echo "config:${name#*:}" >"$devices/cpu/format/${name%:*}"
	done
	echo event=0x00,umask=0x4 >$devices/cpu/events/slots
	for name in retiring bad-spec fe-bound be-bound; do
		printf 'event=0x00,umask=%#x\n' $((umask++)) >$devices/cpu/events/topdown-$name
	done
}

# lead OPTION...: rows go to 'rows', and messages to 'err'
lead() {
	LD_PRELOAD=$WORK/leader-pmu.so SYSFS_PATH=$PWD/sys PERF_CPUID=GenuineIntel-6-6A-6 \
		ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 \
		"$PERF" stat -a -x, -o rows --leader-sampling "$@" 2>err || fail "$*: $(cat err)"
	contains pmu-log open
}

# sum EVENT
sum() {
	awk -F, -v name="$1" '$4 == name { s += $2 } END { printf "%.0f\n", s }' rows
}

is_sampled() {
	! grep 'no leader' err || fail "events are polled"
}

# EVENT has counts in most rows, and so has ticks.
has_ticks() {
	between "$(grep -c "^[0-9.]*,[0-9.]*,[a-z]*,$1," rows) / $(grep -c ",$1," rows)" 0.5 1 \
		"the share of rows with $1"
}

# agree EVENT STAND_IN: one group has both. The last row adds what a backup has counted.
agree() {
	between "$(sum "$1")" 1 100000000 "$1"
	between "$(awk -F, -v a="$1" -v b="$2" '$4 == a || $4 == b { print $1, $2, $5 }' rows |
		   sort | uniq -u | wc -l)" 0 4 "lines in which $1 and $2 differ"
}

test_topdown_events_are_sampled() {
	fake_pmu
	lead -I 5 -e 'faults,cycles,cs,{slots,topdown-retiring,topdown-be-bound}' -- \
		"$WORK/bursts" 2
	is_sampled
	has_ticks slots
	for event in slots topdown-retiring topdown-be-bound; do
		agree $event faults
	done
	agree cycles cs
}

test_the_default_events_are_sampled() {
	fake_pmu
	PMU_COUNTERS=16 lead -I 5 -- "$WORK/bursts" 1
	is_sampled
	contains rows tma_retiring
}

test_the_head_can_be_disabled_alone() {
	fake_pmu
	open_control
	lead -I 5 -D -1 --control fifo:ctl,ack -e cycles,faults -- \
		sh -c "echo 'enable faults' >ctl; read -r _ <ack; $WORK/bursts 1"
	between "$(sum faults)" 100 100000000 faults
	expect "$(sum cycles)" 0 cycles
}

test_another_program_s_events_cost_no_tick() {
	fake_pmu
	PMU_TAKEN=2 lead -I 5 -e cycles,instructions,branches,faults -- "$WORK/bursts" 2
	has_ticks faults
	between "$(sum faults)" 100 100000000 faults
}

test_polled_events_share_the_pmu_with_one_group() {
	fake_pmu
	lead -I 5 -e '{slots,topdown-retiring,branches}:D,cycles,instructions,cs' -- \
		"$WORK/bursts" 1
	expect "$(grep -c 'no leader' err)" 3 "polled events"
	agree cycles cs
}

test_the_start_waits_for_no_grace_period() {
	fake_pmu
	[ "$(nproc)" -gt 1 ] || skip "two CPUs"
	lead -I 5 --interval-count 1 -e "cs$(printf ',r%x' {1..40})"
	is_sampled
	expect "$(grep -c move pmu-log)" 0 "groups that were moved to the PMU"
	# By perf stat, in a trial of the primary group and of its own, and for good.
	between "$(grep -c 'open 1$' pmu-log)" 80 160 "opens on the second CPU"
}

main "$@"
