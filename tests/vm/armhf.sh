#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# 32-bit ARM with one CPU, 256 MB, no PMU and no BTF.
GUEST_ARCH=arm KERNEL=6.12
# shellcheck source=tests/vm/rig.bash
. "$(dirname "$0")/rig.bash"

test_small_device_config() {
	local file

	guest <<-'END'
	mkdir -p /var/lib/perf-daemon
	perf daemon start --config /small-device.conf
	output=/var/lib/perf-daemon/session-flight/output
	until_true() { for try in $(seq 100); do "$@" && return; sleep 0.5; done; cat $output; false; }
	until_true grep -qs 'Queue of' $output
	for hog in 1 2 3 4; do
		alpha spin 1.5 >ms.$hog &
	done
	wait
	until_true sh -c 'ls /var/lib/perf-daemon/session-flight/perf.data.*'
	grep VmHWM "/proc/$(ps | awk '/snapshot-[q]ueue/ { print $1 }')/status" >memory
	perf daemon stop --config /small-device.conf
	cp /var/lib/perf-daemon/session-flight/perf.data.* $output .
	END
	contains output 'within 1s'
	file=$(files)
	expect "$(wc -w <<<"$file")" 1 snapshots
	"$STOCK" report -f --header-only -i "$file" >header
	contains header 'pressure'
	guest_script "$file" -G -F comm,ip,sym >samples
	near "$(grep -c '^ *alpha ' samples) * 1000 / 99" "$(cat ms.* | paste -sd+ | sed 's/.*/(&)/')" 10 \
		"the hogs' samples, in ms"
	contains samples spin_alpha
	between "$(awk '{ print $2 }' memory)" 1 24000 "the recorder's peak kB"
}

test_switch_in_without_bpf() {
	guest <<-'END'
	test ! -e /sys/kernel/btf/vmlinux
	alpha naps 100000 &
	perf record -N -k mono --switch-in -e sched:sched_switch -- switches 2 4 40 >truth 2>record.err
	perf record --switch-in=bpf -o none -- true 2>refused.err || touch refused
	kill $!
	END
	contains record.err BPF
	[ -e refused ] || fail "--switch-in=bpf was accepted"
	switches_agree perf.data truth 8
}

# The formats and the memory that libperfctl shares are the same at 32 bits.
test_other_features() {
	guest <<-'END'
	perf batch record -e task-clock,syscalls:sys_enter_getsid -- loop 20 100000
	perf batch report -j >report
	perf stat -a -x, -I 5 --leader-sampling -e syscalls:sys_enter_getsid -o rows -- ticker 200 >calls
	perf record -a -N -F 2000 --latency -- phases 1 3 30 60 >truth
	perf report --stdio --comms phases,worker --percentage relative -F latency,comm >latency
	perf wall record -N -o wall.data -- ticker 100
	perf wall report -i wall.data -j --by thread >threads
	END
	"$PERF" batch report -j >here
	contains here task-clock
	diff <(jq -c . report) <(jq -c . here) >&2 || fail "the host's batch report differs"
	expect "$(awk -F, '{ s += $2 } END { print s }' rows)" "$(cat calls)" calls
	between "$(awk '$2 == "phases" { print $1 + 0 }' latency) - $(cat truth)" -3 3 "error in latency"
	"$PERF" wall report -i wall.data -j --by thread | diff threads - >&2 ||
		fail "the host's wall report differs"
	near "$(pick threads 'select(.comm == "ticker") | .blocked_ms')" 90 10 "blocked ms"
}

main "$@"
