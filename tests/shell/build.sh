#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The build: what it makes, and what it says when it cannot.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

tool() {
	"${PYTHON:-python3}" -B "$ROOT/tools/dev/$1.py" "${@:2}"
}

test_version() {
	expect "$("$PERF" version)" "$("$STOCK" version)-extras" version
}

test_features() {
	for feature in libelf libdw-dwarf-unwind libtraceevent zstd libslang libpython bpf_skeletons; do
		"$PERF" check -q feature $feature || fail "built without $feature"
	done
	! ldd "$PERF" | grep -E 'libLLVM|libunwind' || fail "links the above"
}

test_compile_commands() {
	jq -r '.[].file' "$ROOT/compile_commands.json" | sort >known
	find "$ROOT/tools/perf" -name '*.c' -not -path '*/tests/*' -not -name '*.bpf.c' | sort >ours
	contains ours '/builtin-snapshot\.c$'
	expect_none "$(comm -13 known ours)" "files without a command"

	jq -r '.[] | select(.file | endswith("/builtin-snapshot.c")) | "cd \(.directory); \(.command)"' \
		"$ROOT/compile_commands.json" | sed "s| -o [^ ]*| -o $PWD/out.o|" | sh -e 2>errors
	expect "$(nm out.o | grep -c 'T cmd_snapshot')|$(cat errors)" "1|" "symbols|errors"
}

# A tiny upstream, and a repository with one file and one rule.
fake_trees() {
	mkdir -p linux/tools/perf repo/tools/perf/patches/feature
	printf 'VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 5\n' >linux/Makefile
	echo tools/perf >linux/tools/perf/MANIFEST
	echo first >linux/tools/perf/Build
	printf 'void f(void)\n{\n\tonce();\n\ttwice();\n\ttwice();\n}\n' >linux/tools/perf/main.c
	echo second >repo/tools/perf/patches/feature/Build
	touch repo/tools/perf/ours.c
	rule once
	tool unpack linux pristine >/dev/null
}

rule() {
	printf '// in main.c\n@hook@\n@@\n  %s();\n+ ours();\n' "$1" >repo/tools/perf/patches/a.cocci
}

overlay() {
	tool overlay repo pristine tree
}

test_overlay() {
	fake_trees
	overlay
	expect "$(grep -c ours tree/tools/perf/main.c) $(paste -sd' ' tree/tools/perf/Build)" \
		"1 first second" "the hook and the fragment"

	touch -d 2020-01-01 tree/tools/perf/main.c
	mv repo/tools/perf/ours.c repo/tools/perf/renamed.c
	rm repo/tools/perf/patches/feature/Build
	overlay
	expect "$(date -r tree/tools/perf/main.c +%Y)" 2020 "the year of an unchanged file"
	expect "$(find tree -type l) $(cat tree/tools/perf/Build)" "tree/tools/perf/renamed.c first" \
		"what is left"
}

test_added_condition_has_its_own_line() {
	fake_trees
	printf '// in main.c\n@hook@\n@@\n+ if (ours)\n  once();\n' >repo/tools/perf/patches/a.cocci
	overlay
	expect "$(grep -A1 ours tree/tools/perf/main.c)" $'\tif (ours)\n\t\tonce();' "the hook"
}

test_overlay_failures() {
	fake_trees
	rule never
	refused "a.cocci:hook applied 0 times" overlay
	rule twice
	refused "a.cocci:hook applied 2 times" overlay
	rule once
	touch repo/tools/perf/main.c
	refused "collides with upstream's tools/perf/main.c" overlay
}

test_sources() {
	fake_trees
	echo changed >linux/tools/perf/Build
	tool unpack linux pristine
	expect "$(cat pristine/tools/perf/Build)" changed "a changed source"

	mkdir -p linux/{scripts,kernel/bpf,arch/arm64/{tools,include/uapi}}
	sed -i s/5/6/ linux/Makefile
	tar czf linux.tar.gz linux
	tool unpack linux.tar.gz pristine
	contains pristine/PERF-VERSION-FILE '"6.12.6"'

	sed -i s/12/13/ linux/Makefile
	refused "is Linux 6.13.6" tool unpack linux pristine
	refused "is missing.*LINUX_SRC" tool unpack absent pristine
}

test_missing_packages_are_named() {
	refused "Missing.* python3-dev.* linux-source-6.12" \
		env PYTHON=absent LINUX_SRC=absent DEBIAN_SRC=absent "$ROOT/tools/dev/deps.sh" check build
}

main "$@"
