#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: demo.sh BUILD_DIR
#
# An application starves twice. Both snapshots wait in memory, and are explained afterwards.
set -eu

# Debian's default keeps all but root from using perf.
if [ "$(id -u)" != 0 ] && [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
	echo "kernel.perf_event_paranoid is above 2: running the demo with sudo." >&2
	status=0
	sudo "$0" "$1" || status=$?
	sudo chown -R "$(id -u)" "$1/demo"
	exit $status
fi

build=$(realpath "$1")
PATH=$build/bin:$PATH
rm -rf "$build/demo"
mkdir -p "$build/demo"
cd "$build/demo"
# Keeps the build-id cache out of the real one.
export HOME=$PWD

show() {
	printf '\n$ %s\n' "$*" >&2
	"$@"
}

mkfifo to-app from-app
record=(perf record -g -F 999 --snapshot-queue --snapshot-window=2s -- "$build/tests/starve")
printf '$ %s &\n' "${record[*]}" >&2
"${record[@]}" <to-app >from-app &
recorder=$!
trap 'kill $recorder 2>/dev/null || true' EXIT
exec 3>to-app 4<from-app

for label in first-stall second-stall; do
	[ $label = first-stall ] || echo >&3
	read -r complaint <&4
	printf '\napplication: %s\n' "$complaint"
	show perf snapshot --pid $recorder take $label
done

show perf snapshot --pid $recorder list
files=$(show perf snapshot --pid $recorder dump)
echo "$files"
echo >&3
wait $recorder

while read -r file; do
	show perf snapshot explain "${file##*/}"
done <<<"$files"
