#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Fixes to perf stat record
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

test_duration_time() {
	"$PERF" stat -x, record -e duration_time -- sleep 0.1 2>rows
	between "$(cut -d, -f1 rows)" 100000000 30000000000 ns
	expect "$("$STOCK" stat -x, report 2>&1 | cut -d, -f1)" "$(cut -d, -f1 rows)" "ns in the report"
}

test_duration_time_on_some_cpus() {
	need_root
	"$PERF" stat -x, record -C "$(($(nproc) - 1))" -e duration_time -- sleep 0.1 2>rows
	expect "$("$STOCK" stat -x, report 2>&1 | cut -d, -f1)" "$(cut -d, -f1 rows)" "ns in the report"
}

test_tracepoint() {
	need_tracepoints
	"$PERF" stat record --quiet -e sched:sched_process_fork -- sh -c 'true & true & true & wait'
	expect "$("$STOCK" stat -x, report 2>&1 | cut -d, -f1)" 3 forks
}

main "$@"
