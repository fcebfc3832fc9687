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
	for feature in libelf libdw-dwarf-unwind libtraceevent zstd libslang \
		libpython bpf_skeletons; do
		"$PERF" check -q feature $feature || fail "built without $feature"
	done
	! ldd "$PERF" | grep -E 'libLLVM|libunwind' || fail "links the above"
}

test_compile_commands() {
	local commands=$ROOT/compile_commands.json other=/no-libdw.c

	[ "$BASE" = 6.12 ] || commands=$BUILD/compile_commands.json other=/compat/
	jq -r '.[].file' "$commands" | sort >known
	find "$ROOT/tools/perf" -name '*.c' -not -path '*/tests/*' -not -name '*.bpf.c' |
		grep -v -e $other -e /no-libdw -e /no-pprof | sort >ours
	contains ours '/builtin-snapshot\.c$'
	expect_none "$(comm -13 known ours)" "files without a command"

	jq -r '.[] | select(.file | endswith("/builtin-snapshot.c")) |
		"cd \(.directory); \(.command)"' \
		"$commands" | sed "s| -o [^ ]*| -o $PWD/out.o|" | sh -e 2>errors
	expect "$(nm out.o | grep -c 'T cmd_snapshot')|$(cat errors)" "1|" "symbols|errors"
}

# A tiny upstream, and a repository with one file and one rule.
fake_trees() {
	mkdir -p linux/tools/perf repo/tools/perf/patches/feature
	release 6 12 50
	echo tools/perf >linux/tools/perf/MANIFEST
	echo first >linux/tools/perf/Build
	printf 'void f(void)\n{\n\tonce();\n\ttwice();\n\ttwice();\n}\n' >linux/tools/perf/main.c
	echo second >repo/tools/perf/patches/feature/Build
	touch repo/tools/perf/ours.c
	rule once
	tool unpack linux pristine >/dev/null
}

release() {
	printf 'VERSION = %s\nPATCHLEVEL = %s\nSUBLEVEL = %s\n' "$@" >linux/Makefile
}

rule() {
	printf '// in main.c\n@hook@\n@@\n  %s();\n+ ours();\n' "$1" \
		>repo/tools/perf/patches/a.cocci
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
	expect "$(find tree -type l) $(cat tree/tools/perf/Build)" \
		"tree/tools/perf/renamed.c first" "what is left"
}

test_added_condition_has_its_own_line() {
	fake_trees
	printf '// in main.c\n@hook@\n@@\n+ if (ours(1))\n  once();\n' \
		>repo/tools/perf/patches/a.cocci
	overlay
	expect "$(grep -A1 ours tree/tools/perf/main.c)" $'\tif (ours(1))\n\t\tonce();' "the hook"
}

test_long_hook_is_wrapped() {
	local first second

	first="ours($(printf a%049d 0), \"x || y\")" second="more($(printf b%039d 0), 2)"
	fake_trees
	printf '// in main.c\n@hook@\n@@\n+ if (%s || %s)\n+\treturn;\n  once();\n' \
		"$first" "$second" >repo/tools/perf/patches/a.cocci
	overlay
	expect "$(grep -A1 ours tree/tools/perf/main.c)" $'\t'"if ($first ||"$'\n\t'"    $second)" \
		"the hook"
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
	mkdir -p linux/include/uapi/asm-generic
	release 6 12 60
	tar czf linux.tar.gz linux
	tool unpack linux.tar.gz pristine
	contains pristine/PERF-VERSION-FILE '"6.12.60"'
	refused "is missing.*LINUX_SRC" tool unpack absent pristine
}

# where VARIABLE=VALUE...: the folder that make would build in, or its message
where() {
	# shellcheck disable=SC2016 # make expands it
	env -u MAKEFLAGS -u MAKELEVEL -u LINUX_SRC make -s -C "$ROOT" "$@" \
		--eval 'where: ; @echo $(B:$(CURDIR)/%=%)' where 2>&1 |
		sed 's/^[^ ]* \*\*\* //; s/\.  Stop\.$//'
}

test_a_source_chooses_its_base() {
	local source=$PWD/linux wanted="builds on 6.12.y from 6.12.8 on or 7.3.y"

	fake_trees
	expect "$(where) $(where BASE=mainline) $(BASE=/opt where)" \
		"build build/mainline build" folders
	expect "$(where BASE=mainline ARCH=arm)" build/mainline/arm "a cross build's folder"
	expect "$(where BASE=next)" "BASE is 6.12 or mainline, not 'next'" "another base"
	release 6 12 8
	expect "$(where LINUX_SRC="$source")" build "the oldest source"
	release 7 3 0
	tar cJf "a tarball.tar.xz" linux
	expect "$(where LINUX_SRC="$PWD/a tarball.tar.xz")" build/mainline "a tarball of mainline"
	expect "$(where LINUX_SRC="$source" BASE=6.12)" \
		"$source is a source for BASE=mainline, not BASE=6.12" "the wrong base"
	for version in 6.12.7 6.13.6 7.2.9 7.30.0; do
		# shellcheck disable=SC2086 # three words
		release ${version//./ }
		expect "$(where LINUX_SRC="$source")" \
			"$source is Linux $version, but perf-extras $wanted" "the refusal"
	done
	contains <(where LINUX_SRC="$PWD/repo") "repo is not a Linux source"
}

test_sources_as_people_give_them() {
	local tarball

	fake_trees
	release 7 3 2
	mkdir -p linux/{scripts,kernel/bpf,arch/arm64/{tools,include/uapi},include/uapi/asm-generic}
	touch linux/.gitignore
	tar czf dot.tgz ./linux
	tar czf flat.tgz -C linux .
	# As git archive makes one.
	tar czf bare.tgz -C linux .gitignore Makefile arch include kernel scripts tools
	for tarball in dot flat bare; do
		expect "$(where LINUX_SRC="$PWD/$tarball.tgz")" build/mainline "$tarball.tgz"
		tool unpack $tarball.tgz $tarball
		cmp {linux,$tarball}/tools/perf/Build
	done
	expect "$(HOME=$PWD where 'LINUX_SRC=~/linux ')" build/mainline "a ~ and a blank"
	contains <(where 'LINUX_SRC=~absent/linux') "^~absent/linux is missing"
	printf '\377' >linux/Makefile
	contains <(where LINUX_SRC="$PWD/linux") "^$PWD/linux is not a Linux source"
	contains <(where BASE="6.12 mainline") "^BASE is 6.12 or mainline"
	contains <(env -u MAKEFLAGS make -n -C "$ROOT" BASE=6.12 LINUX_SRC= upstream) \
		"unpack.py .*/linux-source-6.12"
}

test_hooks_of_one_base() {
	local base

	fake_trees
	for base in 6.12 mainline; do
		mkdir -p repo/tools/perf/patches/$base/feature
		echo $base >repo/tools/perf/patches/$base/feature/Build
	done
	mv repo/tools/perf/patches/{a.cocci,mainline}
	overlay
	expect "$(grep -c ours tree/tools/perf/main.c) $(sort tree/tools/perf/Build | xargs)" \
		"0 6.12 first second" "on 6.12"
	release 7 3 1
	tool unpack linux pristine
	overlay
	expect "$(grep -c ours tree/tools/perf/main.c) $(sort tree/tools/perf/Build | xargs)" \
		"1 first mainline second" "on mainline"
}

# The machine's mirror is replaced by an empty folder.
test_no_mainline_in_the_archive() {
	command -v apt-get >/dev/null || skip apt-get
	mkdir -p repo/tools bin
	cp -r "$ROOT"/{Makefile,tests} repo
	cp -r "$ROOT/tools/dev" repo/tools
	# shellcheck disable=SC2016 # the script expands them
	printf '#!/bin/sh\n[ "$1" != indextargets ] || exec echo file:%s\nexec %s "$@"\n' \
		"$PWD/mirror" "$(command -v apt-get)" >bin/apt-get
	chmod +x bin/apt-get
	PATH=$PWD/bin:$PATH
	unset MAKEFLAGS MAKELEVEL LINUX_SRC
	make -C repo check-mainline >out 2>&1 || fail "$(cat out)"
	contains out "^Skipped the mainline base: needs linux-source-7.3"
	refused "Cannot fetch linux-source-7.3.*LINUX_SRC=" make -C repo BASE=mainline upstream
}

test_missing_packages_are_named() {
	refused "Missing.* python3-dev.* linux-source-6.12" \
		env PYTHON=absent LINUX_SRC=absent DEBIAN_SRC=absent \
		"$ROOT/tools/dev/deps.sh" check build
}

# symbols NM_OPTION OBJECT...
symbols() {
	nm "$@" | awk 'NF > 1 { print $NF }' | sort -u
}

# What NO_LIBDW=1, or NO_DWARF=1 on 6.12, would link.
test_without_libdw() {
	local ours=$ROOT/tools/perf object includes

	mapfile -t includes < <(head -n 1 "$BUILD/obj/unwind/.walk.o.cmd" | grep -oP ' \K-I\S+')
	# shellcheck disable=SC2016 # for make
	for object in $(make -sf "$ours/unwind/Build" --eval 'list:; @echo $(perf-util-y)' list); do
		[ ! -e "$BUILD/obj/unwind/$object" ] || cp "$BUILD/obj/unwind/$object" .
		[ -e "$object" ] ||
			cc -c -D_GNU_SOURCE "${includes[@]}" "$ours/unwind/${object%.o}.c"
	done
	comm -12 <(symbols -u "$BUILD"/obj/util/{dso,srcline,evsel_fprintf}.o) \
		<(symbols --defined-only "$BUILD"/obj/unwind/*.o) >called
	contains called binary__forget
	expect_none "$(comm -23 called <(symbols --defined-only ./*.o))" "missing functions"
	find "$ours" -name '*.c' ! -path '*/unwind*' -exec grep -lE '<(elfutils/|dwarf.h)' {} + |
		grep -v -e /util/ -e /arch/ -e /builtin- >users || true
	expect_none "$(cat users)$(symbols -u ./*.o | grep -E '^dw(arf|elf|fl)_')" "uses of libdw"
}

main "$@"
