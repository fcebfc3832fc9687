#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: deb.sh BUILD_DIR STAGE DIST_DIR
#
# Has debhelper make a package of what is in STAGE.
set -eu -o pipefail
umask 022

work=$1/deb stage=$2 dist=$3
cd "$(dirname "$0")"
maintainer=$(./maintainer.sh)
linux=$(cut -d'"' -f2 "$1/upstream/PERF-VERSION-FILE")
time=$(git log -1 --no-show-signature --format=%ct)
commit=$(git rev-parse --short HEAD)
version=$linux+git$(date -ud "@$time" +%Y%m%d.%H%M%S)

rm -rf "$work"
mkdir -p "$work/source" "$dist"
cp -r debian "$work/source"
mv "$stage/usr" "$work/source"
cd "$work/source"

# debhelper installs these two in its own way.
rm usr/share/doc/perf-extras/COPYING
mv usr/lib/systemd/system/perf-extras.service debian
rmdir -p --ignore-fail-on-non-empty usr/lib/systemd/system

# perf loads this library at run time, so dpkg-shlibdeps does not see it.
python=$("${PYTHON:-python3}" -c 'import sysconfig; print(sysconfig.get_python_version())')
control=$(sed "s/@LINUX@/${linux%.*}/; s/@LIBPYTHON@/libpython$python/" debian/control)
echo "${control/@MAINTAINER@/"$maintainer"}" >debian/control
cat >debian/changelog <<EOF
perf-extras ($version) unstable; urgency=medium

  * Built from commit $commit on Linux $linux.

 -- $maintainer  $(date -uRd "@$time")
EOF

env -u MAKEFLAGS -u MAKELEVEL -u DESTDIR dpkg-buildpackage --build=binary --no-sign >../log 2>&1 ||
	{ cat ../log >&2; exit 1; }
rm -f "$dist"/perf-extras_*.deb
mv ../perf-extras_*.deb "$dist"
echo "Wrote" "$dist"/perf-extras_*.deb
