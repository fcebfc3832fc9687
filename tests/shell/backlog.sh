#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Records that are sorted in bulk come in stock's order.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# in_stocks_order OPTION...: for the simulation. The warning counts the records that came late.
in_stocks_order() {
	simulate churn --binary "$STOCK" "$@"
	"$STOCK" script -F period >theirs 2>&1
	"$PERF" script -F period >ours 2>&1
	between "$(wc -l <ours)" 25000 1e6 "samples with $*"
	cmp theirs ours || fail "the order differs with $*"
}

test_short_and_long_rounds() {
	in_stocks_order --cpus 4 --round 1030 --seed 1
	in_stocks_order --cpus 256 --round 5000 --seed 2
	contains ours "out of order events"
	in_stocks_order --cpus 64 --round 3000 --seed 3 --pipe
}

test_a_round_longer_than_the_backlog() {
	in_stocks_order --cpus 8 --round 80000 --records 160000
}

# perf then flushes half of the queue at a time, which it measures from the last record.
test_a_limit_on_the_queue() {
	simulate churn --binary "$STOCK" --cpus 32 --round 15000
	printf '[report]\nqueue-size = 200000\n' >.perfconfig
	"$STOCK" report --stdio -D 2>&1 | grep PERF_RECORD_ >theirs
	"$PERF" report --stdio -D 2>&1 | grep PERF_RECORD_ >ours
	between "$(wc -l <ours)" 25000 1e6 records
	cmp theirs ours
}

main "$@"
