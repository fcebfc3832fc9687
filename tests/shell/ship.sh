#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install, deb and series. tests/dist has the slow checks.
# shellcheck source=tests/shell/ship-lib.sh
. "$(dirname "$0")/ship-lib.sh"

hide_checkout() {
	copy_workloads
	mount -t tmpfs none "$ROOT"
}

set_identity() {
	git config --global user.name "perf-extras tests"
	git config --global user.email tests@example.org
	git config --global safe.directory "$ROOT"
	maintainer="$(git -C "$ROOT" config user.name) <$(git -C "$ROOT" config user.email)>"
}

test_install() {
	need_tracepoints
	need_mounts
	(umask 077 && build install DESTDIR="$PWD/a stage" PREFIX='~/prefix/')
	[ ! -e prefix ] || fail "wrote outside DESTDIR"
	mv "a stage$PWD/prefix" .
	expect_none "$(find 'a stage' ! -type d)" "files outside the prefix"
	expect_none "$(find prefix ! -perm -o=r)" "files that others cannot read"
	expect "$("$PERF" --exec-path)" "$BUILD/libexec/perf-core" "the checkout's own perf"

	hide_checkout
	PERF=$PWD/prefix/bin/perf
	export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig
	expect_none "$(find prefix -xtype l)" "broken links"
	own_files_are_found "$PWD/prefix"
	unit_starts prefix/lib/systemd/system/perf-daemon.service
	jobs_run
}

test_bad_prefix() {
	for prefix in "" "$PWD/a b" "$PWD/it's"; do
		refused "PREFIX must be one path" make -C "$ROOT" install PREFIX="$prefix"
	done
	touch file
	refused "Cannot write to $PWD/file/x" make -C "$ROOT" install PREFIX="$PWD/file/x"
}

test_package() {
	need_tracepoints
	need_mounts
	command -v dpkg >/dev/null || skip dpkg
	set_identity
	build deb DIST="$PWD"
	expect "$(dpkg-deb --field ./*.deb Maintainer)" "$maintainer" maintainer
	dpkg-deb --extract ./*.deb root

	# No other package can have these names.
	expect_none "$(cd root && find . ! -type d ! -path '*perf-extras*' ! -name '*perfctl*')" \
		"shared names"
	expect_none "$(find root -xtype l; find root -path '*.wants*')" \
		"broken links, or an enabled unit"
	contains <(ls root/usr/share/doc/perf-extras/examples) '\.conf$'

	# As if installed, but only in this test's mounts.
	hide_checkout
	mount -t overlay -o "ro,lowerdir=$PWD/root/usr:/usr" none /usr || skip overlayfs
	PERF=/usr/bin/perf-extras
	own_files_are_found /usr
	unit_starts "$(find root -name perf-extras.service)"
	jobs_run
}

test_series() {
	set_identity
	build series DIST="$PWD"
	cp -r "$BUILD/upstream" linux
	cd linux
	git init -q
	git add -f .
	git commit -qm pristine
	git am -q ../series/*.patch

	# What it lacks of the tree that we build, or has otherwise.
	cp -r "$BUILD/linux/tools" ../linked
	# Upstream has a link to a file that perf's build does not need.
	find tools ../linked -xtype l -delete
	cp -rL ../linked ../built
	if [ "$BASE" = mainline ]; then
		expect_none "$(grep -lE '^\+.*(COMPAT_|compat[./])' ../series/*)" \
			"patches with shims"
		rm ../built/perf/common/compat.h
		grep -rlE 'common/compat.h|COMPAT_' ../built/perf | xargs sed -i -E \
			-e '/^#include "common.compat.h"/d' \
			-e 's/COMPAT_CALLBACK\(\w+, (\w+)\)/\1/' \
			-e 's/COMPAT_SET_THREAD\((.+), (\w+)\)/\1.thread = \2/'
	fi
	diff -rq -x __pycache__ tools ../built >../differences || [ $? = 1 ]
	expect_none "$(grep -v '^Only in ' ../differences)" differences
	# The other base's files may be absent: those that the compiler has not read.
	comm -13 <(cd tools/perf && find . | sort) <(cd ../built/perf && find . -type f | sort) |
		cut -c3- | grep -v __pycache__ >../absent
	expect_none "$(grep -rhowFf ../absent --include='.*.o.cmd' "$BUILD/obj" | sort -u)" absent
	expect "$(git log -1 --format='%an <%ae>')" "$maintainer" author
	git show --format= --name-only "$(git log -1 --format=%H -- tools/perf/wall)" >../files
	for file in builtin-wall.c perf.c Documentation/{perf-wall.txt,guide-wall.md} \
		tests/extras/wall.sh; do
		contains ../files "^tools/perf/$file$"
	done
}

test_file_of_no_patch() {
	git init -q repo
	mkdir -p repo/tools/{dev,perf/patches}
	cp "$ROOT/tools/dev/series.txt" repo/tools/dev
	touch repo/tools/perf/patches/unknown.cocci
	ln -s "$BUILD/upstream" pristine
	refused "^tools/perf/patches/unknown.cocci belongs to no patch.*series.txt" \
		"${PYTHON:-python3}" -B "$ROOT/tools/dev/series.py" repo pristine tree series
}

main "$@"
