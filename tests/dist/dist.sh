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
	"$BUILD/upstream/scripts/checkpatch.pl" --no-tree --terse --show-types \
		"$BUILD"/dist/series/*.patch >verdicts || true
	! grep ERROR: verdicts || fail "checkpatch finds errors"
	# One of the subjects is for the files that are in no patch.
	expect "$(grep -c 'total: 0 errors' verdicts)" \
		$(($(grep -c '^== ' "$ROOT/tools/dev/series.txt") - 1)) "patches checked"
}

test_each_step_builds() {
	local patch

	git config --global user.name "perf-extras tests"
	git config --global user.email tests@example.org
	cp -r "$BUILD/upstream" linux
	mkdir obj
	git -C linux init -q
	git -C linux add -f .
	git -C linux commit -qm pristine
	for patch in "$BUILD"/dist/series/*.patch; do
		git -C linux am -q "$patch"
		# shellcheck disable=SC2086 # several words
		env -u MAKEFLAGS -u MAKELEVEL make -C linux/tools/perf -f Makefile.perf -j"$(nproc)" \
			O="$PWD/obj" $PERF_OPTIONS >make.log 2>&1 ||
			fail "${patch##*/}: $(tail -n 30 make.log)"
	done
	make -C linux/tools/lib/perfctl O="$PWD/obj/perfctl" >/dev/null
	PERF=$PWD/obj/perf linux/tools/perf/tests/extras/annotate.sh indirect_calls
	PERF=$PWD/obj/perf
	job_snapshot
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
