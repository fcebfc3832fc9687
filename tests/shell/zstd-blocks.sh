#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Compressed recordings whose zstd blocks span records.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

test_a_record_completes_no_block() {
	simulate newer --attr-size 136 --compress 81 >truth
	"$PERF" script -f -F tid,time,period,ip >out
	awk -v RS= '{ $1 = $1; print }' out | diff truth - >&2 || fail "not the truth"
}

test_a_bad_block_is_refused() {
	simulate newer --attr-size 136 --compress 81 --damage zstd >truth
	refused "Couldn't decompress" "$PERF" script -f
}

main "$@"
