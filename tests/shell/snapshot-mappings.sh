#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Processes that map a lot, or generate code.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# crowded KIND: a bystander runs before and beside a process that maps 300,000 pages
crowded() {
	export LOSSY=1
	record_shell --snapshot-memory=8M --snapshot-window=20s
	run "$BETA spin 0.3 >before; $ALPHA spin 1.5 >cpu & $WORK/maps $1 300000 >/dev/null; wait"
	expect "$(status lost_history)" 0 "bytes cut from the window"
	between "$(status memory_tables)" 0 $((3 << 20)) "the tables' memory"
	snapshot take >/dev/null
	size=$(listed size)
	file=$(snapshot dump)
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat before)" "samples from before"
	between "$(samples "$file" spin_alpha) + $(status lost_ring)" "$(cat cpu) * 0.8 - 10" 1e9 \
		"the bystander's samples"
	expect "$(samples "$file" '^ *(alpha|beta) +[0-9a-f]{1,12} .*\(\[unknown')" 0 \
		"the bystanders' samples without a map"
	between "$(stat -c %s "$file")" 0 "$size * 1.5 + 100000" "the file's size"
	between "$(script "$file" --show-mmap-events | grep -c MMAP2)" \
		1 "$(samples "$file") + 500" "mappings in the file"
}

test_anonymous_pages() {
	crowded anon
	between "$(samples "$file" '^ *maps .*/tmp/perf-[0-9]*.map')" 20 9000 "samples in its code"
}

test_pages_of_a_file() {
	crowded files
	between "$(samples "$file" "^ *maps .*$PWD/code")" 20 9000 "samples in its code"
}

test_a_file_has_only_what_its_samples_need() {
	record_shell --snapshot-window=500ms
	run "$BETA spin 0.3 >/dev/null; $ALPHA spin 1 >/dev/null"
	capture
	script "$file" --show-mmap-events | grep -oP 'MMAP2.*r-xp \K/.*' | sort -u >mapped
	script "$file" -F ip,dso | grep -oP '\(\K/.*(?=\))' | sort -u >sampled
	contains mapped alpha
	diff mapped sampled
}

# injected SECONDS OPTION...: the generated code's samples, of those in the file
injected() {
	record_shell "${@:2}"
	run "$WORK/maps jit $1 >cpu"
	capture
	"$STOCK" inject --jit -i "$file" -o injected
	between "$(samples injected 'generated_loop.*jitted-')" \
		"$(samples "$file" '^ *maps') * 0.9" 9000 "samples with the generated code's name"
	between "$(samples injected generated_loop)" 50 9000 samples
}

test_inject_jit() {
	injected 0.5
	matches_cpu_time "$(samples injected generated_loop)" "$(cat cpu)" samples
}

test_inject_jit_of_code_from_before_the_window() {
	injected 1.2 --snapshot-window=500ms
}

test_data_addresses() {
	record_shell -e page-faults/period=1/ -d
	run "$ALPHA spin 0.01 >/dev/null"
	capture
	"$STOCK" record -q -e page-faults -c 1 -d -o plain "$ALPHA" spin 0.01 >/dev/null
	for input in "$file" plain; do
		script "$input" -F comm,ip,addr,dso |
			awk '$1 == "alpha" { sub(/perf-[0-9]+/, "", $3); print $3 }' |
			sort -u >"objects.${input##*.}"
	done
	contains objects.plain 'ld.so.cache'
	diff objects.*
}

# After a loss, or with --synth=no, the recorder reads a process's mappings from /proc by itself.
# Unwinders find the load address through the segments that hold no code.
test_segments_of_a_process_that_is_looked_up() {
	"$ALPHA" spin 30 >/dev/null &
	eventually grep -qx alpha /proc/$!/comm
	kernels=$(grep -c '/alpha$' /proc/$!/maps)
	"$PERF" record --snapshot-queue --call-graph dwarf,1024 -F 200 --synth=no -p $! sleep 1.5 \
		2>recorder.log
	expect "$(script "$(files)" --show-mmap-events | grep -oP 'MMAP2.*: \[\K.*/alpha$' |
		sort -u | wc -l)" "$kernels" "segments of the program"
}

main "$@"
