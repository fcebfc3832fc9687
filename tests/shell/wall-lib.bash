# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of perf wall share.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "${BASH_SOURCE[0]}")/snapshot-lib.bash"

# shellcheck disable=SC2034 # for the tests
SCENES=$WORK/wall-scenes

wall_record() {
	"${AS[@]}" "$PERF" wall record "$@" 2>recorder.log
}

need_bpf() {
	need_tracepoints
	[ -e /sys/kernel/btf/vmlinux ] || skip BTF
	grep -qa btf_trace_sched_exit_tp /sys/kernel/btf/vmlinux ||
		[ -e /sys/bus/event_source/devices/kprobe ] || skip "sched_exit_tp or kprobes"
}

# start_wall OPTION...: records in the background, until stop_wall
start_wall() {
	rm -f ctl ack
	open_control
	"$PERF" wall record --control fifo:ctl,ack "$@" 2>recorder.log &
	recorder=$!
	asks 'ping\n' ack
}

stop_wall() {
	asks 'stop\n' ack
	wait_for_recorder
}

# by VIEW OPTION...: its JSON goes to 'rows'
by() {
	"$PERF" wall report -f -j --by "$@" >rows 2>err || fail "$(cat err)"
}

# total CONDITION [FIELD]: 0 if no row meets the condition
total() {
	jq -s "map(select($1) | (.${2:-ms}) // error(\"a row lacks the field\")) | add // 0" rows
}

# under FUNCTION [FIELD]: a condition for 'total'
under() {
	echo "(.${2:-stack} // \"\" | test(\"(^|;)$1(;|$)\"))"
}

# leads_with LINES PATTERN [OPTION...]: the plain report has that in its first so many lines
leads_with() {
	"$PERF" wall report -f "${@:3}" >out 2>err || fail "$(cat err)"
	head -n "$1" out | grep -qE -- "$2" || fail "the first $1 lines lack '$2': $(cat out)"
}

# ms_since EPOCHREALTIME
ms_since() {
	echo "($EPOCHREALTIME - $1) * 1000"
}

stolen_ms() {
	awk '$1 == "cpu" { print $9 * 10 }' /proc/stat
}

need_schedstat() {
	[ -e /proc/self/schedstat ] || skip schedstat
	# shellcheck disable=SC2034 # for the tests
	STOLEN=$(stolen_ms)
}

# limit_cpu MS: the processes in $CGROUP may run for so long in each 100 ms
limit_cpu() {
	if [ -e "$CGROUP/cpu.max" ]; then
		echo "${1}000 100000" >"$CGROUP/cpu.max"
	else
		echo "${1}000" >"$CGROUP/cpu.cfs_quota_us"
	fi
}
