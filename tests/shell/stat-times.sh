#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat's own events.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

test_times_of_a_command() {
	local start=$EPOCHREALTIME

	"$PERF" stat -x, -e task-clock,duration_time -- sleep 0.1 2>rows
	between "$(grep duration_time rows | cut -d, -f1) / 1e9" 0.1 \
		"$EPOCHREALTIME - $start" seconds
}

main "$@"
