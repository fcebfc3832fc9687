#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The code keeps to the layout that Documentation/architecture.md describes.
NO_RECORDING=1
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

check() {
	"${PYTHON:-python3}" -B "$ROOT/tests/structure.py" "$@" >found
}

test_folders_depend_downwards() {
	check "$ROOT" "$BUILD/obj" || fail "$(cat found)"
	between "$(cut -d' ' -f1 found)" 300 100000 "uses checked"
}

test_each_kind_of_problem_is_found() {
	mkdir -p Documentation tools/perf/{low,high,new} obj/high
	# shellcheck disable=SC2016 # the backquotes are Markdown's
	printf '| `%s/` | A job | %s |\n' low nothing high '`low/`' >Documentation/architecture.md
	local opening=$'/* SPDX */\n/* A job. */\n'

	echo "$opening"'#include "high/a.h"' >tools/perf/low/up.h
	echo "$opening" | tee tools/perf/high/a.h >tools/perf/new/any.h
	echo 'void b(void); void a(void) { b(); }' >tools/perf/high/a.c
	echo 'void a(void); void b(void) { a(); }' >tools/perf/high/b.c
	for module in high/a high/b; do
		cc -c tools/perf/$module.c -o obj/$module.o
	done
	! check . obj || fail "nothing was found"
	expect "$(sed 's/: .*//' found | paste -sd'|')" \
		"high/b.c does not open with what it is for|\
low/up may not use high/a|new/ is not on the map|a circle|3 uses" problems
}

added_lines() {
	between "$(cat "${@:3}" | grep -c '^+')" 1 "$1" "lines that $2 add"
}

# 6.12's compat* are apart, as they serve no feature: they make up for that base's age.
test_hooks_stay_few() {
	cd "$ROOT/tools/perf/patches"
	added_lines 299 "the hooks on mainline" ./*.cocci mainline/*.cocci
	mapfile -t own < <(find 6.12 -name '*.cocci' ! -name 'compat*')
	added_lines 299 "the hooks on 6.12" ./*.cocci "${own[@]}"
	added_lines 79 "6.12's compat hooks" 6.12/compat*.cocci
}

# Any other would be missing from the mainline series.
test_mainline_needs_two_shims() {
	expect "$(sed '/^#else/q' "$ROOT/tools/perf/common/compat.h" |
		  grep -oP '^(#define |static .* \*?)\K\w+(?=\()' | xargs)" \
		"COMPAT_CALLBACK COMPAT_SET_THREAD" shims
}

main "$@"
