#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings that are cut short.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# perf record otherwise takes up to a second to end.
QUICK=(-N --no-bpf-event)

# word OFFSET: of perf.data
word() {
	od -An -tu8 -j "$1" -N 8 perf.data | xargs
}

# fails_on SIZE COMMAND...: with perf.data cut to that size
fails_on() {
	local status=0

	head -c "$1" perf.data >short
	"$PERF" "${@:2}" -i short >out 2>err || status=$?
	expect $status 1 "status of ${*:2} with $1 bytes"
	contains err 'short is truncated'
}

# Cuts the table of sections, and each section after its first word and before its last byte.
cuts() {
	local table=$(($(word 40) + $(word 48))) entry offset size

	echo $table $((table + 20))
	for ((entry = table; entry < $(word $table); entry += 16)); do
		offset=$(word $entry) size=$(word $((entry + 8)))
		[ "$size" -le 8 ] || echo $((offset + 8)) $((offset + size - 1))
	done
}

test_cut_in_the_features() {
	local size samples latency=()

	! offers report --latency || latency=(--latency)
	"$PERF" record "${QUICK[@]}" -e cpu-clock --switch-events "$ALPHA" spin 0.02 \
		>/dev/null 2>recorder.log
	samples=$(samples perf.data)
	between "$(cuts | wc -w)" 20 200 cuts
	for size in $(cuts); do
		fails_on "$size" report --stdio "${latency[@]}" --header -I -F sample,comm
		expect "$(awk '/^ / { n += $1 } END { print n }' out)" "$samples" \
			"samples of $size bytes"
		! offers wall record || fails_on "$size" wall report
	done
}

test_every_reader_fails() {
	local size tool

	"$PERF" record "${QUICK[@]}" -e cpu-clock -F 10000 "$ALPHA" spin 0.1 \
		>/dev/null 2>recorder.log
	# The second ends with a page, past which its mapping cannot be read.
	for size in $(($(stat -c %s perf.data) / 1000 * 1000 - 2000)) \
		$((2 * $(getconf PAGESIZE))); do
		for tool in "script --header" evlist buildid-list "inject -o injected" \
			"annotate --stdio"; do
			# shellcheck disable=SC2086 # words
			fails_on $size $tool
		done
	done
}

test_cut_tracepoint_formats() {
	need_tracepoints
	offers wall record || skip "perf wall"
	"$PERF" wall record "${QUICK[@]}" -- true 2>recorder.log
	fails_on "$(cuts | sed -n '2s/ .*//p')" wall report
	fails_on "$(cuts | sed -n '2s/.* //p')" report --stdio --latency
}

main "$@"
