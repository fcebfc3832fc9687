#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings go both ways between our perf and the real perf 7.3, and read the same in each.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# perf record otherwise takes up to a second to end.
QUICK=(--no-bpf-event)
SPIN=("$ALPHA" burn 0.05)
CLIENT=("$WORK/waits" client 10)

need_our_reader() {
	[ "$BASE" = 6.12 ] || skip "the base 6.12: mainline has a reader of its own"
}

# records PERF ARGUMENT...
records() {
	need_mainline
	rm -rf perf.data
	"$1" record "${QUICK[@]}" "${@:2}" >stdout 2>recorder.log
}

# lines PERF FIELDS: a line for each sample. The two versions differ in inlined frames.
lines() {
	"$1" script -f --no-inline --ns -F "$2" >out 2>err || fail "$1: $(cat err)"
	awk '/^\t/ { $1 = $1; printf " %s", $0; next }
	     NF { $1 = $1; printf "\n%s", $0 }' out | grep .
}

shares() {
	"$1" report -f --stdio -q -n --no-children -g none --sort comm,dso,sym 2>err |
		awk 'NF { $1 = $1; print }' | sort
}

# agree WHAT [FIELDS]: both print the same samples and the same report, and ours says nothing else
agree() {
	local fields=${2:-comm,tid,time,period,event,ip,sym,dso}

	lines "$MAINLINE" "$fields" >want
	lines "$PERF" "$fields" >got
	expect_none "$(cat err)" "$1: messages"
	between "$(wc -l <want)" 10 1e9 "$1: samples"
	diff want got >&2 || fail "$1: perf script differs"
	diff <(shares "$MAINLINE") <(shares "$PERF") >&2 || fail "$1: perf report differs"
}

test_recordings() {
	local options

	for options in -g "-g -z" --threads "--threads -z" "-e {cpu-clock,page-faults}:S -d"; do
		# shellcheck disable=SC2086 # words
		records "$MAINLINE" $options "${SPIN[@]}"
		agree "$options"
	done
	contains got spin_alpha
}

test_pipes() {
	local options

	for options in -g "-g -z"; do
		# shellcheck disable=SC2086 # words
		records "$MAINLINE" $options -o - "${SPIN[@]}"
		mv stdout perf.data
		agree "$options"
		# shellcheck disable=SC2002 # a real pipe
		expect "$(cat perf.data | "$PERF" script -i - | grep -c -- -clock)" \
			"$(wc -l <want)" "samples from stdin"
	done
}

test_dwarf() {
	records "$MAINLINE" -e cpu-clock:u --call-graph dwarf "${SPIN[@]}"
	lines "$MAINLINE" tid,time,ip,sym | grep -o '.* caller .* main' >want
	lines "$PERF" tid,time,ip,sym | grep -o '.* caller .* main' | diff want - >&2
}

# The header has no build ids, so the symbols of a replaced program hang on those in its mappings.
test_build_ids() {
	cp "$ALPHA" program
	records "$MAINLINE" ./program burn 0.05
	rm program
	cp "$BETA" program
	agree "a replaced program"
	expect_none "$(grep 'unknown.*/program' got)" "samples with no symbol"
	diff <("$MAINLINE" buildid-list -i perf.data | grep -v vdso | sort) \
		<("$PERF" buildid-list -i perf.data | grep -v vdso | sort) >&2
	diff <("$MAINLINE" evlist -i perf.data) <("$PERF" evlist -i perf.data) >&2
}

test_stats_and_inject() {
	records "$MAINLINE" -g "${SPIN[@]}"
	diff <("$MAINLINE" report --stats | sort) <("$PERF" report --stats | sort) >&2
	lines "$MAINLINE" tid,time,ip,sym >before
	"$PERF" inject -b -i perf.data -o injected
	mv injected perf.data
	agree "after perf inject" tid,time,ip,sym
	diff before got >&2
}

test_deferred_stacks() {
	need_root
	records "$MAINLINE" -e cpu-clock -F 10000 --call-graph fp,defer "${CLIENT[@]}"
	"$MAINLINE" evlist -v -i perf.data | grep -q defer_callchain ||
		skip "a kernel that defers call chains"
	# 7.3 prints a sample when its stack comes, and a cookie in place of one that came earlier.
	lines "$MAINLINE" tid,time,ip,sym | grep -E ' (client|backend)\b' | sort >want
	lines "$PERF" tid,time,ip,sym | sort >got
	between "$(wc -l <want)" 20 1e9 "samples with a user stack"
	expect_none "$(comm -23 want got)" "stacks that differ"
}

test_off_cpu() {
	need_tracepoints
	need_mainline
	"$MAINLINE" record "${QUICK[@]}" --off-cpu -- true 2>recorder.log ||
		skip "BPF, for --off-cpu"
	records "$MAINLINE" --off-cpu --off-cpu-thresh 1 -g "${CLIENT[@]}"
	agree --off-cpu
	contains got 'offcpu-time.* client'
}

# latency_of PERF SYMBOL
latency_of() {
	"$1" report --stdio -q --latency --sort sym | awk "/ $2/ { print \$1 + 0 }"
}

test_latency() {
	local theirs

	records "$MAINLINE" --latency "$WORK/phases" 2 3 30 30
	theirs=$(latency_of "$MAINLINE" serial_phase)
	between "$(latency_of "$PERF" serial_phase)" "$theirs - 2" "$theirs + 2" "serial latency"
}

# Against the switch records as 7.3 prints them.
test_wall() {
	local options want

	need_tracepoints
	for options in "" -z --threads "--call-graph fp,defer"; do
		# shellcheck disable=SC2086 # words
		records "$MAINLINE" -e sched:sched_switch --switch-events $options "${CLIENT[@]}"
		want=$("$MAINLINE" script --ns --show-switch-events -G -F comm,time | awk '
			$1 == "backend" && / OUT/ { left = $2 }
			$1 == "backend" && / IN/ && left { ms += ($2 - left) * 1000 }
			END { print ms }')
		"$PERF" wall report -j --by thread >rows
		between "$(pick rows 'select(.comm == "backend") |
				      .sleep_ms + .woken_ms + .preempted_ms + .unknown_ms')" \
			"$want * 0.95" "$want * 1.05" "time off the CPU with '$options'"
	done
}

# rows <CSV: without rates, or the zeros that one version prints and the other does not
rows() {
	grep -E 'page-faults|-clock|_time|num_cpus|sched:' |
		grep -vE '(^|,)(0|<not counted>),,' |
		sed -E 's/(,[0-9]+,[0-9]+\.[0-9]+),[^,]*,[^,]*$/\1/; s/ \[software\]//'
}

# 7.3 cannot read these files of its own, so the truth is what it prints as it records.
test_stat_files() {
	local options modes=("" "-I 30")

	need_mainline
	[ "$(id -u)" != 0 ] || modes+=("-a -A" "-a --per-core -I 30" "-a --per-socket" "-C 0")
	for options in "${modes[@]}"; do
		# shellcheck disable=SC2086 # words
		"$MAINLINE" stat -x, record $options \
			-e task-clock,duration_time,user_time,page-faults,num_cpus,system_time \
			"${SPIN[@]}" >/dev/null 2>live
		"$PERF" stat report -x, 2>out
		contains live num_cpus
		diff <(rows <live | grep -vE 'CPU[1-9].*_time') \
			<(rows <out | grep -vE 'CPU[1-9].*_time') >&2 || fail "'$options' differs"
	done
}

test_stat_of_the_default_events() {
	need_mainline
	need_root
	"$MAINLINE" stat -x, record -C 0 sleep 0.05 2>live
	between "$("$PERF" evlist | grep -c duration_time)" 2 100 "such events in the file"
	"$PERF" stat report -x, 2>out
	expect "$(grep -c duration_time out)" 1 "rows of duration_time"
	between "$(awk -F, '/duration_time/ { print $1 }' out)" 5e7 6e10 nanoseconds
	contains out "^$(grep page-faults live | cut -d, -f1),,page-faults"
}

test_stat_of_a_tracepoint() {
	need_mainline
	need_tracepoints
	"$MAINLINE" stat -x, record -e sched:sched_switch "${CLIENT[@]}" >/dev/null 2>live
	expect "$("$PERF" script | awk '/sched_switch/ { print $3 }')" \
		"$(awk -F, '/sched_switch/ { print $1 }' live)" switches
}

test_mainline_reads_recordings() {
	local options

	for options in -g "-g -z" "--latency --threads"; do
		# shellcheck disable=SC2086 # words
		records "$PERF" $options "${SPIN[@]}"
		agree "$options"
	done
	for options in -g "-g -z"; do
		# shellcheck disable=SC2086 # words
		records "$PERF" --snapshot-queue $options "${SPIN[@]}"
		mv perf.data.2* perf.data
		agree "a snapshot with $options"
	done
}

test_mainline_reads_switches() {
	need_tracepoints
	records "$PERF" --switch-in --wakeups "${CLIENT[@]}"
	agree --switch-in trace:tid,time,event,trace
	"$PERF" wall record "${QUICK[@]}" "${CLIENT[@]}" >/dev/null 2>recorder.log
	diff <(lines "$MAINLINE" tid,time,period,event) <(lines "$PERF" tid,time,period,event) >&2
}

# counted PERF: what perf script prints, but for the CPUs that did not count
counted() {
	"$1" script >out 2>err || fail "$1: $(cat err)"
	awk '$4 + 0 { print $1, $2, $3, $4, $5, $6, $7 }' out | grep .
}

test_mainline_reads_stat_files() {
	local options modes=("-e task-clock,duration_time" "-e page-faults -I 20")

	need_mainline
	[ "$(id -u)" != 0 ] || modes+=("-a -e duration_time,cs" "-a -e cs -I 10 --leader-sampling")
	for options in "${modes[@]}"; do
		# shellcheck disable=SC2086 # words
		"$PERF" stat record $options "${SPIN[@]}" >/dev/null 2>live
		expect "$(counted "$MAINLINE")" "$(counted "$PERF")" "counts with '$options'"
		"$MAINLINE" stat report 2>out
	done
}

main "$@"
