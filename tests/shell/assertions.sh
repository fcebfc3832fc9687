#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The assertions of lib.sh fail when they are given nothing to judge.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

NO_RECORDING=1

# verdict BODY: the exit status of a test with that body
verdict() {
	printf '. %q\nNO_RECORDING=1\ntest_it() {\n%s\n}\nmain it\n' \
		"$ROOT/tests/shell/lib.sh" "$1" >it.sh
	bash it.sh >it.out 2>&1 && echo 0 || echo $?
}

# all_pass <BODIES, all_fail <BODIES: one on each line
all_pass() {
	while read -r body; do
		[ "$(verdict "$body")" = 0 ] || fail "does not pass: $body: $(cat it.out)"
	done
}

all_fail() {
	while read -r body; do
		[ "$(verdict "$body")" = 1 ] || fail "does not fail: $body: $(cat it.out)"
	done
}

test_between() {
	all_pass <<-'END'
		between " 5" -1e1 "2^3" x
		between "(1+2) / 2 - -1" "-0.5 * 2" 2.5 x
		matches_cpu_time 95 100 x
	END
	all_fail <<-'END'
		between 3 1 2 x
		between 0 1 2 x
		between null 0 1 x
		between "" 0 1 x
		between 0 word 1 x
		between " - 1" -3 3 x
		between " + 1" -3 3 x
		between "1 2" 0 100 x
		between "2 -1" 0 100 x
		between "0 / 0" 0 1 x
		between 1 0 "1 / 0" x
		matches_cpu_time 0 0 x
	END
}

test_comparisons() {
	all_pass <<-'END'
		expect a a x; expect_none "" x
		refused no sh -c 'echo no >&2; exit 129'
	END
	all_fail <<-'END'
		expect "" "" x
		expect " " " " x
		expect_none a x
		echo a >f; contains f ""
		refused no sh -c 'echo no >&2; kill -SEGV $$'
		echo text >f; blocks f sh >g
	END
}

test_json() {
	all_pass <<-'END'
		echo '{"a":1} {}' >f; expect "$(pick f .a)" "1 null" x
		snapshot() { echo '{"a":false}'; }; expect "$(status a)" false x
		snapshot() { :; }; expect_none "$(listed a)" x
	END
	all_fail <<-'END'
		echo '{"a":1}' >f; expect "$(pick f .b)" null x
		echo '{"a":1} {' >f; expect "$(pick f .a)" 1 x
		: >f; expect "$(counts f cs | wc -w)" 0 x
		snapshot() { echo '{"a":1}'; }; expect "$(status b)" null x
		snapshot() { return 1; }; expect_none "$(listed a)" x
	END
}

test_failures_in_subshells() {
	all_pass <<-'END'
		expect "$(grep -c x /dev/null)" 0 x
		many() { yes; }; expect "$(many | head -n 1)" y x
	END
	all_fail <<-'END'
		expect_none "$(fail why)" x
		fail why | cat
		expect_none "$(cat absent)" x
		expect "$(grep -c x absent; echo 0)" 0 x
		: "$(fail why)"; skip nothing
	END
}

main "$@"
