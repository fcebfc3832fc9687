#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What an operator sees of a recorder: its log and its metrics.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

test_each_take_has_a_line_with_its_time() {
	local times

	record_shell
	snapshot take 'slow frame' >/dev/null
	kill -USR2 "$recorder"
	eventually status_is taken 2
	times=$(snapshot list -j | grep -oP '"time":\K[0-9.]+' | paste -sd' ')
	eventually grep -q 'Take 2' recorder.log
	expect "$(grep 'Take [0-9]' recorder.log | cut -c2-27 | date -f - +%s.%6N | paste -sd' ')" \
		"$times" "times of the takes"
	capture
	run 'echo 0 >shell.done; exit 1'
	wait_for_recorder
	expect "$(grep -oP 'Take \d.*(?= \])|Dump' recorder.log | paste -sd'|')" \
		"$(printf '%s|' 'Take 1: trigger = command, label = slow frame' \
			'Take 2: trigger = signal' 'Take 3: trigger = command' Dump \
			'Take 4: trigger = failed' Dump Dump)Dump" lines
	# Stock 7.3 says this once, before the recorder starts.
	sed -i '1{/^Failed to open .proc.schedstat$/d}' recorder.log
	expect_none "$(grep -vE '^\[[-0-9]{10} [:0-9]{8}\.[0-9]{6}\] ' recorder.log)" \
		"lines with no time"
}

test_a_flood_of_takes_gets_few_lines() {
	local start=$SECONDS

	record_shell -N --snapshot-queue=1 --snapshot-full=drop-oldest
	clients 'for _ in range(3000): ask(b"take\n")'
	stop
	between "$(grep -c 'Take [0-9]' recorder.log)" 101 $((103 + SECONDS - start)) lines
	expect "$(grep -oP 'Take \K\d+( to \d+)?' recorder.log |
		awk '$1 != last + 1 { exit } { last = $NF } END { print last }')" 3000 \
		"takes accounted for"
}

# metric NAME: its value in the file 'metrics'
metric() {
	awk -v name="perf_snapshot_$1{" 'index($0, name) == 1 { print $NF }' metrics
}

test_prometheus() {
	local key

	[ -x "$WORK/promtool" ] || skip promtool
	record_shell -o 'a"b\c' --snapshot-window=1500ms --snapshot-memory=64M
	capture
	snapshot take >/dev/null
	snapshot status --prometheus >metrics
	"$WORK/promtool" check metrics <./metrics

	expect "$(metric taken_total) $(metric written_total) $(metric queued)" "2 1 1" counts
	expect "$(metric window_seconds) $(metric memory_cap_bytes)" "1.500000 $((64 << 20))" units
	expect "$(metric lost_history_bytes_total) $(metric gap_time_seconds_total)" "0 0.000000" \
		"counters with units"
	expect "$(grep -oP '{pid=.*?[^\\]"(?=[,}]),output=.*?[^\\]"(?=[,}])' metrics | sort -u)" \
		"{pid=\"$recorder\",output=\"$PWD/"'a\"b\\c"' labels
	for key in $(snapshot status -j | jq -r 'del(.pid, .output) | keys[]'); do
		contains metrics "^perf_snapshot_$key(_bytes|_seconds|_info)?(_total)?\{"
	done
	refused "goes with status" snapshot list --prometheus
}

main "$@"
