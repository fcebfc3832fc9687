#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libperfctl's regions and perfctl_batch_next().
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

REGIONS=$(dirname "$BATCHES")/batch-regions

# store [OPTION...] COMMAND...: what perf says goes to 'log'
store() {
	"$PERF" batch record -e task-clock,page-faults "$@" >said 2>log
}

# marks STEPS: runs the workload's steps, which are separated by blanks
marks() {
	local steps

	read -ra steps <<<"$1"
	store -- "$REGIONS" "${steps[@]}"
}

# Prints PATH:CALLS:TOTAL:SELF of the page faults.
tree() {
	"$PERF" batch report --regions -j -e page-faults "$@" 2>/dev/null |
		jq -rs 'map("\(.label)\(.path):\(.calls):\(.total):\(.self)") | join(" ")'
}

faults() {
	"$PERF" batch report --rows -j | jq -rs 'map("\(.label):\(.counts[])") | join(" ")' |
		tr ' ' '\n' | sed -n '2~2p' | xargs
}

lost() {
	sed -n "s/.*: \([0-9]*\) $1.*/\1/p" log
}

test_tree() {
	marks "x3 [b 1 (a 2 (io 4 ) (io 4 ) (a 8 ) ) (c/d (io 16 ) ) 32 ]"
	expect "$(tree)" "b:3:201:99 b/a:3:54:6 b/a/io:6:24:24 b/a/a:3:24:24 b/c\\/d:3:48:0 \
b/c\\/d/io:3:48:48" tree
	expect "$(faults)" "b:67 b:67 b:67" batches
	expect "$("$PERF" batch report --regions -j -e duration |
		jq -s '(map(.self) | add) - .[0].total | fabs < 1e-10')" true "sum of self times"
	expect "$("$PERF" batch report -e page-faults | grep -m1 ' io ' | xargs)" "io 6 24 24" text
	expect "$("$PERF" batch report --regions -x, -e page-faults | sed -n 3p)" \
		"b,/a,a,1,3,page-faults,,54,6" CSV
}

test_against_getrusage() {
	marks "faults [warm (up ) ] [b faults (a 500 (b 70 ) ) faults ]"
	expect "$(tree -l b | cut -d' ' -f2)" "b/a:1:$(tail -n 1 said):500" faults
}

test_live() {
	local stat=("$PERF" stat --batch -e page-faults -o rows) steps=('[b' '(in' 5 ')' 2 ']')

	"${stat[@]}" "$REGIONS" "${steps[@]}"
	expect "$(awk '$1 == "in" { print $2, $5 }' rows)" "1x 5" "calls and faults"
	"${stat[@]}" -j "$REGIONS" "${steps[@]}"
	expect "$(counts rows page-faults)" 7 "lines of JSON"
}

test_misuse_is_counted() {
	marks "(out ) [b ) (a 1 ($(printf %065d 0) 2 ) (open"$'\033'" 4 ] [c (a 8 ) ]"
	expect "$(tree)" "b:1:7:0 b/a:1:7:3 b/a/open?:1:4:4 c:1:8:0 c/a:1:8:8" tree
	expect "$(lost marks) $(lost 'regions counted') $(lost 'regions still')" "3 1 2" losses
}

test_limits() {
	marks "[b $(printf '(r 1 %.0s' {1..40}) $(printf ') %.0s' {1..40}) 2 ]"
	expect "$(tree | tr ' ' '\n' | sed -n '1p;$p' | xargs) $(lost 'regions counted')" \
		"b:1:42:2 b$(printf '/r%.0s' {1..32}):1:9:9 8" "too deep"
	marks "[b $(printf '(%d 1 ) ' {1..300}) ]"
	expect "$(tree | cut -d' ' -f1) $(lost 'regions counted')" "b:1:300:45 45" "too many"
}

test_threads_and_children() {
	marks "t8 x50 [b (a 2 (c 1 ) ) ]"
	expect "$(tree | cut -d' ' -f3)" "b/a/c:400:400:400" threads
	marks "[p (a fork ) ] [b (c 3 ) ]"
	expect "$(tree | sed 's/\(:[0-9]*\):[0-9]*:[0-9]*/\1/g') $(lost marks)" \
		"b:2 b/c:2 p:1 p/a:1 1" "calls after a fork"
}

test_full_ring() {
	# shellcheck disable=SC2016
	store --batch-buffer=64K -- sh -c 'kill -STOP $PPID; "$@"; kill -CONT $PPID' - \
		"$REGIONS" x5000 '[b' '(a' '(c' ')' ')' ']'
	expect "$(($(tree | tr ' ' '\n' | awk -F: 'NR > 1 { n += $2 } END { print n }') +
		$(lost 'regions dropped')))" 10000 "regions stored or dropped"
}

# The rows fill many pages of the ring, whose faults must fall in no batch.
test_next() {
	marks "[first x1000 |a 3 |b (r 1 ) |c"
	expect "$(faults | tr ' ' '\n' | sed '1d;$d' | sort | uniq -c | xargs)" \
		"1000 a:3 1000 b:1 999 c:0" faults
	marks "|a 2 ]"
	expect "$(faults) $(lost calls)" "a:2 1" "with no batch open"
}

# with_memory CODE [ARG...]: runs Python, with perf's shared memory as 'memory'
with_memory() {
	store -- "${PYTHON:-python3}" -c "import mmap, os, struct, sys
memory = mmap.mmap(int(os.environ['PERFCTL_BATCH'].split(':')[1]), 0)
$1" "${@:2}"
}

# These offsets are compiled into programs that were linked statically.
test_first_layout_of_the_memory() {
	with_memory "assert struct.unpack_from('III', memory) == (1, 0, 2)
struct.pack_into('IIHHI8Q3s', memory, 86784, 2, 42, 0, 3, 0, 1, 9, 1, 2, 9, 9, 9, 77, b'old')
struct.pack_into('Q', memory, 64, 1)
struct.pack_into('Q', memory, 192 + 24, 5)"
	expect "$(faults) $(lost calls)" "old:77 5" "row and loss"
}

test_perf_that_knows_no_regions() {
	with_memory "struct.pack_into('I', memory, 40, 0)
os.execv(sys.argv[1], sys.argv[1:])" "$REGIONS" '[a' '(r' 2 ')' '|b' 3 ']'
	expect "$(faults)|$(tree)" "a:2 b:3|" "batches|regions"
}

main "$@"
