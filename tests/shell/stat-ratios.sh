#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The ratios that perf stat prints by itself.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# Each interval searches anew. The clock stands amid the events, and one of them may not use it.
test_rates_of_many_events() {
	local faults

	[ "$BASE" != mainline ] || skip "a base with built-in ratios"
	need_root
	faults=$(printf 'page-faults:u,%.0s' {1..20})
	"$PERF" stat -x, -I 100 -o rows -e "${faults}task-clock:u,${faults}minor-faults:k" -- \
		timeout --preserve-status 0.45 sh -c 'trap exit TERM; while :; do /bin/true; done'
	awk -F, 'NR == FNR { if ($4 ~ /^task-clock/) ms[$1] = $2; next }
		$4 ~ /^page-faults/ && $2 > 0 && ms[$1] > 5 {
			print $7 * ($8 ~ /^K/ ? 1e3 : $8 ~ /^M/ ? 1e6 : 1) / ($2 / ms[$1] * 1000)
		}' rows ./rows | sort -g >shares
	between "$(wc -l <shares)" 80 1e4 rates
	between "$(head -n 1 shares)" 0.99 1.01 "the lowest rate, to its count over the clock"
	between "$(tail -n 1 shares)" 0.99 1.01 "the highest rate, to its count over the clock"
	contains rows minor-faults
	expect_none "$(grep 'minor-faults.*/sec' rows)" "rates from a clock with other modifiers"
}

main "$@"
