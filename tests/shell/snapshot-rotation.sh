#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With --switch-max-files or --snapshot-disk, a recorder that is left alone does not fill the disk.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

labels() {
	files | sort -t. -k5 | cut -d. -f5- | paste -sd' '
}

dump_as() {
	snapshot dump "$(snapshot take "$1")"
}

test_across_restarts() {
	record_shell
	dump_as a-unlimited >/dev/null
	stop
	for label in b c d; do
		record_shell_again --switch-max-files=3 --snapshot-store=none
		dump_as ${label}1 >/dev/null
		file=$(dump_as ${label}2)
		[ $label != b ] || cp "$file" "$file.mine"
		stop_with KILL
	done
	expect "$(labels)" "a-unlimited b2.mine c2 d1 d2" files

	record_shell_again --switch-max-files=1
	dump_as e >/dev/null
	expect "$(labels) $(status rotated)" "a-unlimited b2.mine e 3" "files, and those rotated"
}

test_someone_elses_list() {
	need_root
	touch perf.data.precious
	printf 'perf.data.precious\0' >.perf.data.kept
	chown 65534 .perf.data.kept
	refused "perf.data.kept, which must be a file of this user's" \
		"$PERF" record --snapshot-queue --switch-max-files=1 true
	expect "$(files)" perf.data.precious files
}

# version NAME PROGRAM: runs a copy with a build id of its own, and dumps it as NAME
version() {
	mkdir -p "bin/$1"
	/usr/bin/python3 - "$2" "$1" <<-'EOF'
	import hashlib, re, sys
	new_id = hashlib.sha1(sys.argv[2].encode()).digest()
	code = open(sys.argv[1], "rb").read()
	code = re.sub(rb"(?s)(?<=\x03\0\0\0GNU\0).{20}", lambda _: new_id, code)
	open(f"bin/{sys.argv[2]}/app", "wb").write(code)
	EOF
	chmod +x "bin/$1/app"
	run "sleep 0.6; bin/$1/app spin 0.3 >/dev/null"
	file=$(dump_as "$1")
}

cached() {
	find ".debug$PWD/bin" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort | paste -sd' '
}

has_symbols() {
	local all

	all=$(samples "$1" '/app[ )]')
	between "$all" 5 1000 "samples in $1"
	between "$(samples "$1" spin_alpha)" "$all * 0.9 - 1" "$all" "samples with symbols in $1"
}

test_cache_goes_with_the_files() {
	for names in "a b" "c d"; do
		record_shell_again --switch-max-files=2 --snapshot-window=600ms
		version "${names% *}" "$ALPHA"
		version "${names#* }" "$WORK/alpha-no-id"
		stop
	done
	rm -r bin
	expect "$(cached)" "c d" "binaries in the cache"
	expect_none "$(find .debug -xtype l)" "links that lead nowhere"
	has_symbols perf.data.*.c
	has_symbols perf.data.*.d
}

test_cache_keeps_what_others_need() {
	record_shell --switch-max-files=1 --snapshot-window=600ms
	version by-stock "$ALPHA"
	"$STOCK" record -q -o stock bin/by-stock/app spin 0.1 >/dev/null
	version by-queue "$ALPHA"
	"$PERF" record -q --snapshot-queue -F 1000 -o queue bin/by-queue/app spin 0.1 >/dev/null
	version by-rotating "$ALPHA"
	"$PERF" record -q --snapshot-queue -F 1000 -o rotating --switch-max-files=1 \
		bin/by-rotating/app spin 0.1 >/dev/null
	version by-none "$ALPHA"
	version last "$ALPHA"
	version last "$ALPHA"
	expect "$(cached)" "by-queue by-rotating by-stock last" "binaries in the cache"
	rm -r bin
	for file in stock queue.* rotating.* perf.data.*; do
		has_symbols "$file"
	done

	"$PERF" record -q --snapshot-queue -o rotating --switch-max-files=1 true
	expect "$(cached)" "by-queue by-stock last" "binaries once that has rotated too"
}

# The test plays a second recorder, which removes an entry just as the first wants it.
test_cache_entry_removed_meanwhile() {
	record_shell --switch-max-files=1 --snapshot-window=1m
	version one "$ALPHA"
	exec 9<.debug
	flock 9
	snapshot dump "$(snapshot take)" >path 9<&- &
	eventually grep -qE -- "-> FLOCK .* $recorder " /proc/locks
	rm -r ".debug$PWD/bin"
	find .debug -xtype l -delete
	exec 9<&-
	wait $!
	rm -r bin
	has_symbols "$(cat path)"
}

test_cache_leaves_room_on_the_disk() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=16M none disk
	# It would just fit.
	{ cat "$ALPHA"; head -c 15900K /dev/zero; } >app
	chmod +x app
	HOME=$PWD/disk record_shell -o disk/perf.data --switch-max-files=32 -e cpu-clock:u
	run "./app spin 0.3 >/dev/null"
	snapshot take >/dev/null
	has_symbols "$(snapshot dump 2>dump.err)"
	contains dump.err "may lack symbols.*No space left"
	between "$(status lost_binaries)" 1 9 "binaries not saved"
	between "$(df --output=pcent disk | tr -dc 0-9)" 0 95 "percent of the disk in use"
	expect "$(stat -c %a disk/.debug)" 700 "the cache's mode"
}

# Of the files, their lists and the cache, in K.
on_disk() {
	du -ck perf.data.* .perf.data.kept* .debug | awk 'END { print $1 }'
}

# big_version NAME: a binary of 3M
big_version() {
	{ cat "$ALPHA"; head -c 3M /dev/urandom; } >big
	version "$1" big
}

test_bytes_include_the_cache() {
	local options=(-e cpu-clock:u --snapshot-window=600ms)

	# A list from a recorder that only counted files.
	record_shell "${options[@]}" --switch-max-files=9
	big_version a
	stop
	record_shell_again "${options[@]}" --snapshot-disk=12M
	big_version b
	between "$(status disk) / 1024" "$(on_disk) - 64" "$(on_disk)" "K on disk, by status"
	for name in c d e; do
		big_version $name
		between "$(on_disk)" 6144 12288 "K on disk"
	done
	expect "$(labels)" "$(cached)" "files, beside the binaries in the cache"
	expect "$(status rotated)" $((5 - $(files | wc -l))) "files rotated"
	rm -r bin
	has_symbols perf.data.*.e
}

test_newest_stays_even_if_too_large() {
	need_root
	record_shell --snapshot-disk=1K --switch-max-files=5 --snapshot-window=400ms
	run "dd if=/dev/zero of=/dev/null bs=1M count=3000 status=none"
	dump_as kernel >/dev/null 2>dump.err
	contains dump.err "alone take .*, but --snapshot-disk is 1K"
	expect "$(status disk)" $(($(on_disk) * 1024)) "bytes on disk, with the kernel's symbols"
	[ -d '.debug/[kernel.kallsyms]' ] || fail "the kernel's symbols were not cached"
	sleep 0.7
	dump_as empty >/dev/null 2>&1
	expect "$(labels) $(status oversized)" "empty 2" "files, and those too large"
	[ ! -d '.debug/[kernel.kallsyms]' ] || fail "the kernel's symbols outlived their file"
}

# The disk has room for the limit, but not for a whole file beyond it.
test_room_is_made_during_a_dump() {
	local options=(-N -e cpu-clock:u "--call-graph=dwarf,16384" --snapshot-window=20s)

	need_mounts
	mkdir disk
	mount -t tmpfs -o size=13M none disk
	# Earlier files, which fill the limit.
	for id in 1 2 3; do
		head -c 4000K /dev/zero >disk/perf.data.$id
		printf 'perf.data.%s\0' $id >>disk/.perf.data.kept
	done
	record_shell "${options[@]}" -o disk/perf.data --snapshot-disk=12M
	until [ "$(status memory_window)" -gt $((1500 << 10)) ]; do
		run "$ALPHA spin 0.05 >/dev/null"
	done
	capture
	expect "$(cd disk && echo perf.data.?) $(status rotated)" "perf.data.2 perf.data.3 1" \
		"earlier files, and those rotated"
}

test_removed_files_take_no_room() {
	record_shell -N --snapshot-disk=1M
	dump_as first >/dev/null
	clients '
import os
for _ in range(200):
    ask(b"take\n")
    os.remove(re.search(r"^.(/.*)", ask(b"dump\n"), re.M)[1])'
	expect "$(labels) $(status rotated)" "first 0" "files, and those rotated"
	between "$(tr '\0' '\n' <.perf.data.kept | wc -l)" 1 70 "names in the list"
}

test_retries_are_logged_once() {
	mkdir -p top/out
	record_shell -o top/out/perf.data --snapshot-queue=1
	rm -r top
	snapshot take >/dev/null
	snapshot take >/dev/null
	eventually status_at_least write_errors 3
	expect "$(grep -c 'cannot write' recorder.log)" 1 messages
}

test_log_is_bounded() {
	local long

	need_mounts
	mkdir disk
	mount -t tmpfs none disk
	# Each message has the path.
	long=disk/$(printf '%0200d/' {1..9})
	mkdir -p "$long"
	record_shell -N -o "${long}perf.data" --switch-max-files=1
	clients 'for _ in range(700): ask(b"take\n"), ask(b"dump\n")'
	between "$(stat -c %s recorder.log)" $((1 << 20)) $((1030 << 10)) "the log's size"
	# A take in a flood may have no line of its own.
	between "$(($(grep -c Dump recorder.log) + $(status lost_messages)))" \
		700 $((700 + SECONDS)) "printed and counted"
	contains recorder.log "this log is full"

	: >recorder.log
	capture
	grep -aq 'Dump.*701' recorder.log || fail "no message after the log was truncated"
}

main "$@"
