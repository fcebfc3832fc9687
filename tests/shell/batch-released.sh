#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What users have of the first release of batches: its files, and programs with its library.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

RELEASE=5bdcebc

# The file of the unit test batch_file_version_1.
test_file_of_version_1() {
	base64 -d >perf.batch <<-EOF
	UEVSRkJBVENICgFDEAAAAEE2/joBcAECY3MAgICAgICAgPA/UhIAAACjWrE1XAUCcngqCWSsAgcDIQMBAARkTAoA
	AABLWXNBAQIDBAUGBwgJAEUAAAAARQAAAA==
	EOF
	"$PERF" batch report --rows >out 2>err
	expect "$(cat out)" "batch,label,items,start,duration,tid,state,cs,pcnt-running
1,rx,7,0.000000050,0.000000300,42,,1.5,100.00
2,rx,0,0.000000048,0.000000001,42,incomplete,2,99.00" rows
	"$PERF" batch report --rows -j >out 2>err
	expect "$(head -n 1 out | jq -r 'keys_unsorted | join(",")')" \
		batch,label,items,start,duration,tid,counts,pcnt-running "fields"
	"$PERF" batch report >out 2>err
	contains out '^rx: 1 batch, 7 items; 1 incomplete left out'
}

test_static_library() {
	git -C "$ROOT" archive $RELEASE tools/lib/perfctl tests/workloads/batches.c >old.tar ||
		skip "git, and the history with $RELEASE"
	tar xf old.tar
	cc -D_GNU_SOURCE -static -pthread -Itools/lib/perfctl tools/lib/perfctl/*.c \
		tests/workloads/batches.c -o old 2>log || fail "$(cat log)"
	"$PERF" batch record --quiet -e page-faults:u -- ./old lib begin=warm touch=1 end \
		begin=a touch=70 end=2 begin=b touch=300 end=5 2>log
	expect_none "$(cat log)" "losses"
	expect "$("$PERF" batch report --rows | tail -n 2 | cut -d, -f2,3,8 | xargs)" \
		"a,2,70 b,5,300" "labels, items and faults"
}

main "$@"
