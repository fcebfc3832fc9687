#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The slow checks of what we ship. 'make test-dist' has filled build/dist.
# shellcheck source=tests/shell/ship-lib.sh
. "$(dirname "$0")/../shell/ship-lib.sh"

test_lintian() {
	lintian --fail-on error "$BUILD"/dist/*.deb
}

test_beside_linux_perf() {
	dpkg -L linux-perf | sort >theirs
	contains theirs ^/usr/bin/perf$
	dpkg-deb --fsys-tarfile "$BUILD"/dist/*.deb | tar -t | sed '/\/$/d; s/^\.//' | sort >ours
	contains ours ^/usr/bin/perf-extras$
	expect_none "$(comm -12 ours theirs)" "files in both packages"
}

test_checkpatch() {
	local patches=("$BUILD"/dist/series/*.patch)

	between ${#patches[@]} 15 99 patches
	"$ROOT/tools/dev/checkpatch.sh" "$BUILD/upstream" "${patches[@]}" >verdicts 2>&1 ||
		fail "$(cat verdicts)"
}

# tests_of COMMIT: a pattern for the tests that it brings
tests_of() {
	git -C linux show --format= --name-only "$1" | sed -nE \
		's,^tools/perf/tests/extras/(.*)\.sh$,|^\1/,p' | tr -d '\n' | sed 's,^,^unit/,'
}

test_each_step_builds_and_passes_its_tests() {
	local patch

	git config --global user.name "perf-extras tests"
	git config --global user.email tests@example.org
	cp -r "$BUILD/upstream" linux
	mkdir -p obj out
	chmod o+x .
	git -C linux init -q
	git -C linux add -f .
	git -C linux commit -qm pristine
	unset MAKEFLAGS MAKELEVEL
	for patch in "$BUILD"/dist/series/*.patch; do
		git -C linux am -q "$patch"
		git -C linux show --format= --name-only >files
		contains files ^tools/perf/tests/
		# shellcheck disable=SC2086 # several words
		make -C linux/tools/perf -f Makefile.perf -j"$(nproc)" O="$PWD/obj" $PERF_OPTIONS \
			>make.log 2>&1 || fail "${patch##*/}: $(tail -n 30 make.log)"
		[[ $patch = */0001-* ]] ||
			make -C linux -f tools/perf/tests/extras/Makefile O="$PWD/out" PERF="$PWD/obj/perf" \
				STOCK="$STOCK" T="$(tests_of HEAD)" >make.log 2>&1 ||
			fail "${patch##*/}: $(grep -v ' passed  ' make.log | tail -n 30)"
	done
}

# What is committed, and not the working tree.
test_fresh_clone() {
	need_tracepoints
	git config --global safe.directory '*'
	git clone -q "$ROOT" clone
	SOURCE=clone build install PREFIX="$PWD/prefix"
	rm -rf clone

	copy_workloads
	PERF=$PWD/prefix/bin/perf
	export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
	own_files_are_found "$PWD/prefix"
	jobs_run
}

main "$@"
