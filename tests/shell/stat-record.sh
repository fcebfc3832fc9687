#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fixes to perf stat record
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# records_duration OPTION...
records_duration() {
	local start=$EPOCHREALTIME

	"$PERF" stat -x, record "$@" -e duration_time -- sleep 0.1 2>rows
	between "$(cut -d, -f1 rows) / 1e9" 0.1 "$EPOCHREALTIME - $start" seconds
	expect "$("$STOCK" stat -x, report 2>&1 | cut -d, -f1)" "$(cut -d, -f1 rows)" \
		"ns in the report"
}

test_duration_time() {
	records_duration
}

test_duration_time_on_some_cpus() {
	need_root
	records_duration -C "$(($(nproc) - 1))"
}

test_mainline_reads_it() {
	need_mainline
	"$PERF" stat -x, record -e page-faults -- true 2>live
	expect "$("$MAINLINE" stat -x, report 2>&1 | cut -d, -f1)" "$(cut -d, -f1 live)" faults
}

# Whichever base PERF is built on, these files are not its own.
test_reads_either_stock() {
	need_mainline
	need_root
	for writer in "$STOCK" "$MAINLINE"; do
		"$writer" stat -x, record -o perf.data -C 0 -I 10 --interval-count 3 \
			-e cpu-clock,cs 2>&1 | grep , | cut -d, -f1-4 >live
		"$PERF" stat report -x, 2>&1 | grep , | cut -d, -f1-4 | diff live - >&2 ||
			fail "the report differs for $writer"
		expect "$(wc -l <live)" 6 lines
	done
}

test_tracepoint() {
	need_tracepoints
	"$PERF" stat record --quiet -e sched:sched_process_fork -- sh -c 'true & true & true & wait'
	expect "$("$STOCK" stat -x, report 2>&1 | cut -d, -f1)" 3 forks
}

# reported_as_printed FORM OPTION...
reported_as_printed() {
	"$PERF" stat record ${1:+"$1"} -I 20 -e task-clock,page-faults,cycles,duration_time \
		"${@:2}" -- "$ALPHA" spin 0.1 2>live >/dev/null
	between "$(grep -c page-faults live)" 2 10000 rows
	"$PERF" stat report ${1:+"$1"} 2>rows
	diff live rows >&2 || fail "the report differs with $*"
}

test_intervals() {
	reported_as_printed ""
	reported_as_printed -j
	reported_as_printed -x,
	contains rows '^ *[0-9.]+,[1-9][0-9]*,,page-faults'
	expect "$(awk -F, '/page-faults/ { sum += $2 } END { print sum }' rows)" \
		"$("$STOCK" stat -x, report 2>&1 | grep page-faults | tail -n 1 | cut -d, -f2)" \
		"the rows' sum, to stock's running total"
	open_control
	reported_as_printed -x, --control fd:5,6
}

test_intervals_of_cpus() {
	need_root
	for mode in -a -A --per-core; do
		reported_as_printed '-x\t' -a $mode
	done
}

# salvaged FILE OPTION...: the rows go to 'rows'
salvaged() {
	local status=0

	"$PERF" stat report -x, -i "$@" 2>out || status=$?
	expect $status 1 "the exit status for $*"
	tail -n 1 out | grep -q "is truncated" || fail "no message at the end: $(tail out)"
	grep -E '^ *[0-9]+\.[0-9]{9},' out >rows || true
}

has_lines() {
	[ "$(grep -c , "$1")" -ge "$2" ]
}

test_killed() {
	need_tracepoints
	for how in --scale --leader-sampling; do
		offers stat $how || continue
		"$PERF" stat record -o perf.data -x, -a --per-core -I 10 $how \
			-e cpu-clock/name=named/ -e sched:sched_switch 2>live &
		eventually has_lines live 40
		kill -9 $!
		wait $! || true
		salvaged perf.data
		# A row is stored before it is printed.
		cmp -n "$(stat -c %s live)" live rows || fail "the rows differ with $how"
		rm live
	done
}

# header_word N: of perf.data
header_word() {
	od -An -tu8 -j$(($1 * 8)) -N8 perf.data | tr -d ' '
}

test_cut_anywhere() {
	need_root
	local start size cut

	for how in --scale --leader-sampling; do
		offers stat $how || continue
		"$PERF" stat record -o perf.data -x, -C 0 -I 10 --interval-count 30 $how \
			-e cpu-clock,cs 2>&1 | grep -v '^#' >live
		start=$(header_word 5) size=$(header_word 6)
		# Where each round ends, as stock perf reads the file.
		"$STOCK" report -D 2>/dev/null |
			grep -oP '0x\w+ \[0x\w+(?=\]: PERF_RECORD_STAT_ROUND)' | tr -d '[' |
			while read -r at len; do echo $((at + len)); done >ends
		expect "$(wc -l <ends) $(wc -l <live)" "30 60" "rounds and lines"
		RANDOM=1
		for cut in $(sed -n 9p ends) $(($(sed -n 9p ends) - 8)) $((start + size + 8)) \
			   $(($(stat -c %s perf.data) - 1)) $(for _ in {1..8}; do
				echo $((start + RANDOM % size)); done); do
			head -c "$cut" perf.data >short
			salvaged short
			head -n $((2 * $(awk -v cut="$cut" '$1 <= cut' ends | wc -l))) live |
				cmp - rows
		done
	done
}

test_cut_with_no_spare_features() {
	need_tracepoints
	"$STOCK" stat -x, record -o perf.data -a -A -I 10 --interval-count 5 -e sched:sched_switch \
		2>&1 | grep , >live
	head -c $(($(header_word 5) + $(header_word 6))) perf.data >short
	salvaged short --per-core
	contains out "lacks the CPU topology"
	expect "$(cut -d, -f1-3 rows)" "$(cut -d, -f1-3 live)" "times, CPUs and counts"
}

main "$@"
