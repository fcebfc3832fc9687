#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compressed recordings whose zstd blocks span records.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_record_completes_no_block() {
	simulate newer --attr-size 136 --compress 81 >truth
	"$PERF" script -f -F tid,time,period,ip >out
	awk -v RS= '{ $1 = $1; print }' out | diff truth - >&2 || fail "not the truth"
}

test_a_bad_block_is_refused() {
	simulate newer --attr-size 136 --compress 81 --damage zstd >truth
	refused "Couldn't decompress" "$PERF" script -f
}

# Each sample copies a stack of random bytes, and perf compresses several samples at once.
test_stock_reads_ours() {
	local nr

	cc -O0 -x c -o noise - <<-'END' || skip "a C compiler"
		#include <sys/random.h>
		#include <time.h>

		int main(void)
		{
			char bytes[60000];

			while (clock() < CLOCKS_PER_SEC / 20)
				getrandom(bytes, sizeof(bytes), 0);
		}
	END
	"$PERF" record -N --no-bpf-event -z --mmap-flush 128K -e cpu-clock -F 1000 \
		--call-graph dwarf,60000 ./noise 2>recorder.log ||
		fail "$(cat recorder.log)"
	nr=$("$PERF" script -G -F tid | wc -l)
	between "$nr" 5 1000 samples
	expect "$("$STOCK" script -G -F tid | wc -l)" "$nr" "samples that stock reads"
}

main "$@"
