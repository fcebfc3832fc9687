#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Short runs of the programs in tests/fuzz, each from a few good inputs and a fixed seed.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

NO_RECORDING=1

# fuzz NAME INPUT...: the inputs are formats for printf
fuzz() {
	local name=$1 limit=-runs=${RUNS:-50000} nr=0

	shift
	mkdir corpus
	for input; do
		nr=$((nr + 1))
		# shellcheck disable=SC2059
		printf -- "$input" >corpus/$nr
	done
	[ -z "${FUZZ_SECONDS:-}" ] || limit=-max_total_time=$FUZZ_SECONDS
	# With more random address bits than its runtime knows, ASan crashes at start.
	setarch -R "$WORK/fuzz-$name" -seed=1 "$limit" -max_len=1024 -timeout=20 \
		"-artifact_prefix=$WORK/fuzz-$name-" corpus 2>log || fail "$(tail -n 40 log)"
	between "$(find corpus -type f | wc -l)" $((nr + 10)) 100000 "inputs that reach new code"
}

test_control_line() {
	fuzz control-line 'enable\n' 'Batch  Begin rx\r\nbatch end 3\0stop'
}

test_socket_request() {
	fuzz request 'take slow frame\n' 'notify \xc3\xa9\n' 'dump 1 2,3\n' \
		'drop 7\n' 'list -j\n' 'status\n'
}

test_run_line() {
	fuzz run-line "-e a --filter 'a == 1' -o \"b c\" \\\\\\n -g # d\\n" '"-a -o x\\ y" ; z'
}

test_durations_and_sizes() {
	fuzz values 1.5s ' 10 MS' 64M 1.09GiB cpu:40 '"io : 0.5%%"'
}

test_batch_file() {
	local columns='C\x10\0\0\0crc!\x01p\x01\x02cs\0\x80\x80\x80\x80\x80\x80\x80\xf0\x3f'
	local rows='R\x12\0\0\0crc!\x5c\x05\x02rx\x2a\x09\x64\xac\x02\x07\x03\x21\x03\x01\0\x04\x64'

	RUNS=1000 fuzz batch-file "$columns${rows}L\x0a\0\0\0crc!123456789\0E\0\0\0\0crc!"
}

test_batch_shared_memory() {
	local word='\x01\0\0\0\0\0\0\0'

	fuzz batch-memory \
		"$word$word\x02\0\0\0\x07\0\0\0\0\0\x02\0\0\0\0\0$(printf %s "$word"{,,,,,,})rx"
}

test_perf_map() {
	RUNS=10000 fuzz jit-file '\x07a0 10 JS:*f a.js:1\r\n0x00000b00 0x00000020 int g()\nc0 8 h'
}

# words NUMBER...: each below 256, as 64 bits for printf
words() {
	printf '\\x%02x\\0\\0\\0\\0\\0\\0\\0' "$@"
}

test_jitdump() {
	local header load='\0\0\0\0\x3a\0\0\0' move='\x01\0\0\0\x40\0\0\0'

	header="DTiJ\x01\0\0\0$(words 40 0 1 0)"
	RUNS=10000 fuzz jit-file \
		"\x87$header$load$(words 2 0 16 16 8 1)f\0$move$(words 3 0 32 16 32 8 1)"
}

test_log_of_generated_code() {
	local header='crc!\x01\0\0\0' name='crc!\x01\0\x30\0' move='crc!\x03\0\x30\0'

	RUNS=10000 fuzz jit-log \
		"$header$(words 7 0 9 136)$name$(words 1 4 0 2 102)$move$(words 3 6 4 5 1)"
}

test_snapshot_store() {
	RUNS=10000 fuzz snapshot-store '\0\0P' '\x10\xa0\x01\x03\x40\xff\x21'
}

test_wall_packet() {
	fuzz wall-packet \
		'\x01\x05\xe0\x09\x02\x07\0\x02ab\x01\x08\0\x10\x01\x03\x06\x01\x03\0\x09\xff'
}

main "$@"
