#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libperfctl by itself.
NO_RECORDING=1
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

test_without_perf() {
	strace -o trace -e 'trace=!write' "$BATCHES" lib print=start begin touch=0 end \
		end >said
	expect "$(cat said)" start results
	! grep perf_event_open trace || fail "it opened events"

	# What a dead perf left in the environment.
	echo data >file
	PERFCTL_BATCH=$$:9:1:1 "$BATCHES" lib begin end >said 9<>file
	expect "$(cat said file)" data "results and an unrelated file"
}

main "$@"
