#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The short cut for repeated samples changes no byte of a report.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# The last line has a tip, which is picked at random.
print_report() {
	"$1" report -f --stdio "${@:2}" >raw 2>err || fail "report ${*:2}: $(cat err)"
	contains raw '^ *[0-9]'
	grep -v '^# (' raw
}

as_stock() {
	print_report "$STOCK" "$@" >theirs
	print_report "$PERF" "$@" >ours
	diff theirs ours || fail "report $* differs from stock's"
}

test_churn() {
	local seed=0 options

	for CASE in "--cpus 4" "--cpus 64 --also instructions" --late-names; do
		# shellcheck disable=SC2086 # words
		simulate churn --binary "$STOCK" --seed $((++seed)) $CASE
		for options in "" "-s sym" "-s dso" "-s pid,sym" "-s cpu,comm" "-s comm -H" \
			       "--comms alpha" "--tid 101,200" "--dsos a" "-C 1" -U \
			       "--time 1.001,1.004" "-s time,dso --time-quantum 1ms" "-s symoff"; do
			# shellcheck disable=SC2086 # words
			as_stock -n --show-total-period --showcpuutilization $options
		done
	done
}

# A filter of CPUs turns the short cut off, even if it names them all.
test_latency_is_as_without_it() {
	local keys

	simulate schedule --cpus 8 --binary "$STOCK" --lost 15 >truth
	for keys in comm,sym parallelism,comm pid; do
		print_report "$PERF" --latency -s $keys -C 0-7 >long
		print_report "$PERF" --latency -s $keys | diff long -
	done
}

# Stock would name addresses after the running kernel, which is not the recorded one.
test_corpus() {
	need_shared corpus
	for file in "$ROOT"/../shared/corpus/*perf.data*; do
		# With switch records, a report may have the Latency column.
		as_stock -i "$file" --kallsyms /dev/null -F overhead,sample,period,comm,dso,sym
		[[ $file = *switch* || $file = *intel_pt* ]] ||
			as_stock -i "$file" --kallsyms /dev/null
	done
}

main "$@"
