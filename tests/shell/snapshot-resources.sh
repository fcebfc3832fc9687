#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Memory, the disk, and dumps that take long.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

anonymous_kb() {
	awk '/^RssAnon/ { print $2 }' "/proc/$recorder/status"
}

file_kb() {
	awk '/^RssFile/ { print $2 }' "/proc/$recorder/status"
}

holds_less_code_than() {
	(($(file_kb) < $1))
}

test_lets_go_of_idle_code() {
	need_no_sanitizer
	record_shell
	run "$ALPHA spin 0.3 >cpu"
	snapshot take >/dev/null
	snapshot dump >/dev/null
	eventually holds_less_code_than $(($(file_kb) * 2 / 3))
	snapshot take >/dev/null
	matches_cpu_time "$(samples "$(snapshot dump)" spin_alpha)" "$(cat cpu)" samples
}

# A disk of 4M, all but full.
record_to_full_disk() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=4M none disk
	head -c 4090K /dev/zero >disk/ballast
	record_shell -o disk/out "$@"
	run "$ALPHA spin 0.5 >cpu"
	snapshot take >/dev/null
}

test_full_disk() {
	record_to_full_disk
	refused "No space left.*stays queued" snapshot dump
	expect "$(ls -A disk) $(listed state) $(status write_errors)" \
		"ballast failed 1" "the outcome"
	expect "$(snapshot take)" 2 "the next id"
	rm disk/ballast
	file=$(snapshot dump 1)
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
}

test_full_queue_waits_for_the_disk() {
	record_to_full_disk --snapshot-queue=1
	snapshot take >/dev/null
	eventually grep -q "No space left" recorder.log
	expect "$(listed id)" "1 2" queued
	rm disk/ballast
	eventually status_is written 1
}

test_full_disk_at_exit() {
	record_to_full_disk
	echo exit >&7
	! wait "$recorder" || fail "exit status 0"
	contains recorder.log "snapshot 1 .*No space left.*snapshot recover"
}

test_file_size_limit() {
	record_shell
	run "$ALPHA spin 0.5 >/dev/null"
	snapshot take >/dev/null
	prlimit --pid "$recorder" --fsize=8192
	refused "File too large" snapshot dump
	expect "$(files)|$(listed id)" "|1" "on disk|queued"
}

test_memory_stays_under_the_cap() {
	local base

	need_no_sanitizer
	record --call-graph dwarf --snapshot-memory=16M -- "$ALPHA" spin 30
	base=$(anonymous_kb)
	for _ in $(seq 12); do
		sleep 0.3
		snapshot take >/dev/null
		between "$(status memory)" 0 $((16 << 20)) "memory, by status"
		between "$(anonymous_kb) - $base" 0 $((17 << 10)) "memory, by the kernel"
	done
	between "$(status written)" 1 12 "snapshots written to make room"
	expect "$(status "written + .queued")" "$(status taken)" "written and queued"
	stop
}

test_history_is_packed() {
	local count size

	record_shell -g -F 10000 --snapshot-window=2m --snapshot-memory=256M
	until [ "$(status memory_window)" -ge $((256 << 10)) ]; do
		run "$ALPHA burn 0.3 >/dev/null"
	done
	snapshot take >/dev/null
	count=$(listed samples) size=$(listed size)
	# The newest chunk may be all but empty.
	between "$(status memory_window) - 2^17" 1 "$size / 3" "the window's memory"
	file=$(snapshot dump)
	expect "$(samples "$file")" "$count" samples
	between "$(samples "$file" spin_alpha)" "$count * 0.8" "$count" "samples with their name"
	between "$(stat -c %s "$file")" "$size * 0.95" "$size + 2^16" "the file's size"
	stop
}

test_memory_and_descriptors_stay_flat() {
	local kb fds

	need_no_sanitizer
	record_shell --snapshot-window=200ms
	for round in 1 2; do
		for _ in $(seq 10); do
			run "cp $ALPHA app; ./app churn $((round * 300)); rm app"
			capture 2>/dev/null
		done
		sleep 1
		[ $round = 2 ] || kb=$(anonymous_kb) fds=$(find "/proc/$recorder/fd" | wc -l)
	done
	between "$(anonymous_kb)" 0 "$kb + 1024" "memory"
	between "$(find "/proc/$recorder/fd" | wc -l)" 0 "$fds" descriptors
	between "$(status tasks)" 1 3 "tasks followed"
}

dump_thread() {
	thread=$(grep -ls perf-dump "/proc/$recorder/task"/*/comm | cut -d/ -f5)
	[ -n "$thread" ] &&
		[ "$(ps -L -o tid=,ni= -p "$recorder" | awk "\$1 == $thread { print \$2 }")" = 19 ]
}

# A hog on the recorder's only CPU makes the dump long.
start_slow_dump() {
	record_shell --call-graph dwarf -z9
	run "$ALPHA spin 1 >/dev/null"
	snapshot take >/dev/null
	taskset -acp 0 "$recorder" >/dev/null
	taskset -c 0 nice -n -20 "$BETA" spin 60 >/dev/null &
	hog=$!
}

test_long_dump() {
	need_root
	start_slow_dump
	command script -qfec "$PERF snapshot --pid $recorder dump" terminal </dev/null >/dev/null &
	local client=$!

	eventually dump_thread
	expect "$(ionice -p "$thread")" idle "I/O priority"
	eventually grep -qs 'writing snapshot 1: [0-9]*%' terminal
	expect "$(snapshot take)|$(listed state)|$(files)" "2|writing queued|" "meanwhile"
	refused "being dumped" snapshot drop 1
	kill $hog
	wait $client
	contains terminal "perf.data.[0-9]*.1"
}

test_kill_in_mid_dump_leaves_no_file() {
	need_root
	start_slow_dump
	kill -USR1 "$recorder"
	eventually writes_a_file
	kill -9 "$recorder"
	kill $hog
	wait "$recorder" || true
	expect_none "$(find . -maxdepth 1 -name '*perf*')" files
}

writes_a_file() {
	find "/proc/$recorder/fd" -lname "$PWD/#*" | grep -q .
}

main "$@"
