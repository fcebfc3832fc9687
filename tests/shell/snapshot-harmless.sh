#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What works without the recorder works with it, and a file system that hangs stops nothing.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

mount_tmpfs() {
	need_mounts
	mkdir disk
	mount -t tmpfs none disk
}

# The recorder is suspended, so whatever waited for it would wait for long.
test_writers_neither_fail_nor_wait() {
	local write

	mkdir new
	for write in "truncate -s0 app" "tar --overwrite -xf app.tar" "cp $BETA app" \
		"dd if=$BETA of=app conv=notrunc oflag=nonblock status=none" "install $BETA app"; do
		cp "$BETA" new/app
		tar -cf app.tar -C new app
		cp "$ALPHA" app
		record_shell_again
		run "./app spin 0.5 >cpu; sleep 0.3"
		expect "$(grep -c "LEASE.* $recorder " /proc/locks)" 0 leases
		suspend_recorder
		eval "timeout 10 $write" || fail "$write"
		kill -CONT "$recorder"
		capture
		has_its_own spin_alpha spin_beta cpu
		stop
		rm -r .debug
	done
}

test_unmount_after_an_exit() {
	mount_tmpfs
	cp "$ALPHA" disk/app
	record_shell
	run "disk/app spin 0.7 >cpu"
	snapshot take >/dev/null
	unmount disk
	file=$(snapshot dump)
	has_its_own spin_alpha spin_beta cpu
}

test_unmount_after_dlclose() {
	mount_tmpfs
	cp "$WORK/libalpha.so" disk/lib.so
	mkfifo go
	record_shell
	run "$WORK/maps library disk/lib.so 0.7 <go >cpu 2>said & :"
	exec 9>go
	echo >&9
	eventually grep -qs unloaded said
	unmount disk
	exec 9>&-
	run wait
	capture
	has_its_own spin_alpha spin_beta cpu
}

test_unmount_while_a_dump_copies_from_it() {
	mount_tmpfs
	{ cat "$ALPHA"; head -c 12M /dev/zero; } >disk/app
	chmod +x disk/app
	record_faulty -e cpu-clock:u
	# So that all else is in the cache already.
	run "$ALPHA spin 0.1 >/dev/null"
	capture
	rm -r ".debug$ALPHA"
	find .debug -xtype l -delete
	run "disk/app spin 0.7 >cpu"
	touch stall
	snapshot dump "$(snapshot take)" >path &
	eventually test -d stalled
	unmount disk
	rm stall
	wait $!
	matches_cpu_time "$(samples "$(cat path)" 'spin_alpha .*disk/app')" "$(cat cpu)" samples
}

test_deleting_frees_the_space() {
	mount_tmpfs
	{ cat "$ALPHA"; head -c 4M /dev/zero; } >disk/app
	chmod +x disk/app
	record_shell
	run "disk/app spin 0.5 >cpu; sleep 0.3; rm disk/app"
	expect "$(df -k --output=used disk | tail -n 1 | tr -d ' ')" 0 "KiB in use"
}

test_nothing_is_written_before_a_dump() {
	record_shell >/dev/null
	run "$ALPHA spin 0.5 >cpu; sleep 0.3"
	snapshot take >/dev/null
	[ ! -e .debug ] || fail "the cache was made"
	expect_none "$(find "/proc/$recorder/fd" -lname '/*' -printf '%l\n' |
		  grep -vE '^/(memfd:|dev/|proc/|sys/)|recorder.log|shell\.' || true)" "open files"
}

# Mounts source on disk, and sets $server.
mount_fuse() {
	need_mounts
	command -v bindfs >/dev/null || skip bindfs
	[ -w /dev/fuse ] || skip /dev/fuse
	mkdir source disk
	cp "$BETA" source/remote
	bindfs -f -o attr_timeout=0,entry_timeout=0 source disk &
	server=$!
	eventually test -e disk/remote
}

# While the server is stopped, another program runs and is overwritten.
others_go_on() {
	cp "$ALPHA" app
	run "./app spin 0.5 >cpu; sleep 0.3"
	timeout 10 cp "$BETA" app
	timeout 30 "$PERF" snapshot --pid "$recorder" dump "$(snapshot take)" >path 2>dump.err
	file=$(cat path)
}

test_server_stops_after_the_program_ran() {
	mount_fuse
	record_shell --snapshot-window=1m
	run "disk/remote spin 0.5 >remote-cpu; sleep 0.3"
	kill -STOP "$server"
	others_go_on
	umount -c disk
	kill -CONT "$server"
	has_its_own spin_alpha 'spin_beta .*/app' cpu
	has_its_own spin_beta 'spin_alpha .*/remote' remote-cpu
}

test_server_stops_before_the_recorder_looks() {
	mount_fuse
	record_shell --snapshot-window=1m
	suspend_recorder
	run "disk/remote spin 0.5 >/dev/null"
	kill -STOP "$server"
	kill -CONT "$recorder"
	others_go_on
	contains dump.err "1 not cached, such as .*remote: its file system does not answer"
	kill -TERM "$recorder"
	timeout 30 tail --pid="$recorder" -s 0.05 -f /dev/null || fail "the recorder cannot exit"
	kill -CONT "$server"
	has_its_own spin_alpha spin_beta cpu
}

# In the recorder's view, a container's programs lie under the mount that hangs.
test_server_stops_in_the_way_of_other_paths() {
	mount_fuse
	record_shell --snapshot-window=1m
	cat >container <<-EOF
	umount -c disk
	for i in {1..5}; do cp $BETA disk/\$i; done
	for i in {1..5}; do disk/\$i spin 0.6 >cpu\$i & done
	wait
	EOF
	kill -STOP "$server"
	run "unshare -m bash container"
	others_go_on
	kill -CONT "$server"
	cat cpu? | paste -sd+ | bc >remote-cpu
	has_its_own spin_alpha 'spin_beta .*/app' cpu
	has_its_own spin_beta 'spin_alpha .*/disk/' remote-cpu
}

# Also for one who could get no lease, and each time that the program is mapped again.
test_main_thread_stays_off_file_systems() {
	need_root
	need_nobody
	chown 0 "$ALPHA"
	record_shell
	strace -y -o trace -p "$recorder" 2>strace.log &
	sleep 0.5
	grep -q attached strace.log || skip "the right to ptrace"
	run "for i in 1 2 3; do $ALPHA spin 0.3; done >/dev/null"
	kill $!
	wait $! || true
	contains trace epoll
	# The store is on a tmpfs, and so is memory, as a memfd and the page map are.
	! grep -vE "^(fstatfs|fallocate)\([0-9]+<$STORES/|/pagemap" trace |
		grep -E '^[a-z]*(open|stat|access|ioctl)|</[^m]' ||
		fail "the main thread did the above"
}

main "$@"
