#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# File systems on which an inode number does not name one file.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# disk/a/app and disk/b/app differ in nothing that a record or stat() shows, but the subvolume.
make_twins() {
	need_mounts
	command -v mkfs.btrfs >/dev/null || skip btrfs-progs
	truncate -s 200M image
	mkfs.btrfs -q image >/dev/null 2>&1
	mkdir disk view
	mount -o loop image disk || skip "btrfs, and a loop device"
	btrfs -q subvolume create disk/a
	cp "$ALPHA$1" disk/a/app
	btrfs -q subvolume snapshot disk/a disk/b
	cp "$BETA$1" disk/b/app
	touch -r disk/a/app disk/b/app
	expect "$(stat -c %i disk/a/app)" "$(stat -c %i disk/b/app)" "the inode numbers"
	mount --bind disk/a view
	sleep 0.1
}

in_b() {
	echo "unshare -m sh -c 'mount --bind disk/b view; exec view/app spin $1'"
}

both_at_once() {
	make_twins "$1"
	record_shell
	run "view/app spin 1 >cpu & $(in_b 0.6) >cpu2; wait"
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" "samples of the first"
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat cpu2)" "samples of the second"
}

test_btrfs_twins() {
	both_at_once ''
}

test_btrfs_twins_without_build_ids() {
	both_at_once -no-id
}

test_btrfs_twin_that_is_gone() {
	make_twins ''
	record_shell
	suspend_recorder
	run "$(in_b 0.3) >cpu"
	kill -CONT "$recorder"
	capture 2>/dev/null
	has_its_own 'app \(deleted' spin_alpha cpu
	expect "$(status lost_binaries)" 1 "binaries not saved"
}

# A read-only snapshot of the same file is no reason for doubt.
test_btrfs_program_that_is_gone() {
	make_twins ''
	cp "$ALPHA" disk/a/only
	btrfs -q subvolume snapshot -r disk/a disk/backup
	record_shell
	suspend_recorder
	run "view/only spin 0.3 >cpu"
	kill -CONT "$recorder"
	capture
	has_its_own spin_alpha spin_beta cpu
}

# With layers on two file systems, stat() gives other numbers than the kernel's records do.
mount_overlay() {
	need_mounts
	mkdir disk lower view
	mount -t tmpfs none disk
	mkdir disk/upper disk/work
	cp "$ALPHA" lower/app
	cp "$WORK/libalpha.so" lower/lib.so
	mount -t overlay -o lowerdir=lower,upperdir=disk/upper,workdir=disk/work,xino=off \
		none view ||
		skip overlayfs
}

test_overlay_copied_up() {
	mount_overlay
	chmod go-r view/app
	record_shell
	suspend_recorder
	run "view/app spin 0.3 >cpu"
	kill -CONT "$recorder"
	sleep 0.7
	cp "$BETA" view/app
	capture
	has_its_own spin_alpha spin_beta cpu
}

# The process goes on with the lower layer's file, which nobody can open any more.
test_overlay_written_under_a_process() {
	mount_overlay
	mkfifo go
	record_shell
	run "$WORK/maps library view/lib.so 0.5 <go >cpu 2>said & :"
	exec 9>go
	eventually grep -qs loaded said
	sleep 0.7
	cp "$WORK/libbeta.so" view/lib.so
	exec 9>&-
	run wait
	capture 2>/dev/null
	has_its_own 'spin_alpha|lib.so \(deleted' spin_beta cpu
}

main "$@"
