#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a recorder leaves when it is killed, and perf snapshot recover.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

recover() {
	"${AS[@]}" "$PERF" snapshot recover "$@"
}

stores() {
	find "$STORES" -mindepth 1 -maxdepth 1
}

# left FIELD: of each dead recorder
left() {
	recover --list -j | field "$1"
}

# Its window is then stored up to now, and so are the symbols of what has run.
settle() {
	sleep 0.5
}

# A snapshot "first" of alpha, and a window that also has beta.
leave_a_store() {
	record_shell_again --snapshot-window=1m "$@"
	run "$ALPHA burn 0.2 >alpha.cpu"
	snapshot take first >/dev/null
	run "$BETA burn 0.2 >beta.cpu"
	settle
	store=$(status store)
	stop_with KILL
}

# has_both FILE: the files of leave_a_store, as that one lists them
has_both() {
	expect "$(sed 's/.*perf\.data\.[0-9]*//' "$1" | xargs)" ".1.first .2.recovered" files
	file=$(head -n 1 "$1")
	has_its_own spin_alpha spin_beta alpha.cpu
	file=$(tail -n 1 "$1")
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat alpha.cpu)" "alpha in the window"
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat beta.cpu)" "beta in the window"
}

test_snapshots_and_window_with_symbols() {
	cp "$ALPHA" "$BETA" .
	ALPHA=./alpha BETA=./beta leave_a_store -g -z
	rm alpha
	cp "$ALPHA" beta
	expect "$(left snapshots) $(left output)" "1 $PWD/perf.data" listed
	recover -o perf.data >paths
	has_both paths
	[[ $(header "$file") = *"trigger = died, cause = recorder $recorder"* ]] ||
		fail "no trigger"
	expect_none "$(stores)$(recover 2>err)" "left over"
	contains err "No dead recorder"
}

test_binaries_that_were_not_inspected_yet() {
	"$ALPHA" spin 30 >/dev/null &
	target=$!
	open_control
	record -p $target --control fifo:ctl,ack -D -1
	asks 'enable\n' ack
	sleep 0.05
	asks 'snapshot\n' ack
	# It has not quite gone when the recovery looks.
	kill -9 "$recorder"
	file=$(recover | head -n 1)
	between "$(samples "$file" spin_alpha)" "$(samples "$file") * 0.8 + 1" 1000 "named samples"
}

test_open_aftermath() {
	record_shell --snapshot-after=1m
	snapshot take >/dev/null
	run "$ALPHA burn 0.2 >cpu"
	settle
	kill -SEGV "$recorder"
	wait "$recorder" || true
	file=$(recover | head -n 1)
	has_its_own spin_alpha spin_beta cpu
}

test_the_next_recorder_recovers() {
	leave_a_store
	mkdir other
	record_shell_again -o other/perf.data
	stop
	expect "$(left pid | wc -w)" 1 "stores, after a recorder with another output"

	# shellcheck disable=SC2016
	"$PERF" record --snapshot-queue --snapshot-on-pressure=io:100 -o "$PWD/other/../perf.data" \
		--snapshot-exec='echo "$PERF_SNAPSHOT_TRIGGER $PERF_SNAPSHOT_LABEL" >>told; true' \
		true 2>log
	grep -oP 'Recovered \K\S+' log >paths
	has_both paths
	expect "$(sort told | xargs)" "command first died recovered" "what the command was told"
	expect_none "$(stores)" stores
}

test_a_stalled_recovery_delays_no_recording() {
	leave_a_store
	touch stall
	record_faulty
	eventually test -d stalled
	run "$ALPHA burn 0.2 >cpu"
	snapshot take own >/dev/null
	matches_cpu_time "$(listed samples)" "$(cat cpu)" samples
	rm stall
	eventually status_is recovered 2
}

test_recovered_files_are_rotated() {
	leave_a_store --switch-max-files=1
	recover >paths
	has_both paths
	leave_a_store --switch-max-files=1 -o new.data
	record_shell_again --switch-max-files=2
	capture
	stop
	expect "$(files | grep -c .)" 2 "files, after the next dump"
	record_shell_again --switch-max-files=1 -o new.data
	eventually status_is recovered 2
	expect "$(echo new.data.*.*.* | cut -d. -f5)" recovered "what the next recorder keeps"
}

# dump_alone LABEL OPTION...: by a recorder that recovers nothing
dump_alone() {
	record_shell_again --snapshot-store=none "${@:2}"
	snapshot dump "$(snapshot take "$1")" >/dev/null
	stop
}

test_recovered_files_push_out_no_newer_ones() {
	local limit

	for limit in --switch-max-files=2 --snapshot-disk=1K; do
		record_shell_again -N $limit
		run "$ALPHA burn 0.05 >cpu"
		snapshot dump "$(snapshot take a)" >/dev/null
		snapshot take b >/dev/null
		stop_with KILL
		dump_alone c -N $limit
		recover $limit >/dev/null
		expect "$(files | cut -d. -f5 | sort | xargs)" "c recovered" "files with $limit"
		dump_alone d -N --switch-max-files=2
		expect "$(files | cut -d. -f5 | sort | xargs)" "c d" "files after the next dump"
		rm perf.data.* .perf.data.kept
	done
}

test_a_rotation_spares_the_binaries_of_a_recovery() {
	cp "$ALPHA" .
	# Each file is so large that it is flushed while it is being written.
	record_shell --switch-max-files=1 --call-graph dwarf,32768
	run "./alpha burn 0.3 >cpu"
	settle
	capture
	stop_with KILL
	touch stall
	LD_PRELOAD=$WORK/faults.so recover >paths &
	recovery=$!
	eventually test -d stalled
	dump_alone new --switch-max-files=1
	rm stall
	wait $recovery
	rm alpha
	file=$(cat paths)
	has_its_own spin_alpha spin_beta cpu
	dump_alone last --switch-max-files=1
	[ ! -e ".debug$PWD/alpha" ] || fail "the binary outlives its last file"
}

test_recovered_files_wait_for_their_commands() {
	record_shell -N
	run "$ALPHA burn 0.05 >cpu"
	snapshot take first >/dev/null
	stop_with KILL
	# shellcheck disable=SC2016
	record_shell_again -N --switch-max-files=1 \
		--snapshot-exec='until [ -e go ]; do sleep 0.05; done; test -s "$1"'
	eventually status_is recovered 2
	touch go
	eventually status_is rotated 1
	eventually status_is exec_running 0
	expect "$(status exec_succeeded) $(files | cut -d. -f5)" "2 recovered" "commands, and files"
}

test_killed_after_the_file_got_its_name() {
	record_faulty -N
	snapshot take >/dev/null
	touch stall-sync
	kill -USR1 "$recorder"
	eventually test -d stalled
	stop_with KILL
	written=$PWD/$(files)
	expect "$(recover | head -n 1)" "$written" "the first path"
	expect "$(files | grep -vc recovered)" 1 "copies"
}

test_a_thousand_kills() {
	need_mounts
	# Reading it is nine tenths of a recorder's start.
	mount --bind /dev/null /proc/kallsyms
	"${PYTHON:-python3}" "$ROOT/tests/workloads/snapshot-kills.py" "$PERF" "$ALPHA" 1000 >counts
	for what in acknowledged windows during_{start,snapshot,dump}; do
		between "$(grep -oP "$what=\K\d+" counts)" 10 1e6 "$what"
	done
	expect_none "$(stores)" stores
	for file in $(files | shuf -n 10); do
		ALL_TASKS=1 script "$file" >/dev/null
	done
}

test_private_and_gone_after_a_clean_exit() {
	need_root
	need_nobody
	umask 0
	record_shell
	run "$ALPHA burn 0.1 >/dev/null"
	settle
	expect "$(find "$(status store)" ! -type l -printf '%y %m %U\n' | sort -u | xargs)" \
		"d 700 65534 f 600 65534" modes
	expect_none "$(recover --list 2>/dev/null)" "the store of a live recorder"
	stop
	expect_none "$(stores)" stores

	record_shell_again
	stop_with KILL
	expect_none "$("$PERF" snapshot recover --list 2>/dev/null)" "another user's store"
	expect "$(left pid)" "$recorder" "the owner's list"
}

test_within_the_memory_cap() {
	record_shell --call-graph dwarf --snapshot-memory=8M --snapshot-full=drop-oldest
	for _ in 1 2 3 4 5; do
		run "$ALPHA burn 0.25 >/dev/null"
		snapshot take >/dev/null
		du -sk "$STORES" | cut -f1 >>sizes
	done
	between "$(sort -n sizes | tail -n 1)" 4096 8192 "the store's largest size"
	snapshot drop "$(listed id | tr ' ' ,)"
	# In this order, as both shrink while the window ages.
	memory=$(status memory)
	between "$(du -sk "$STORES" | cut -f1)" 1 "$memory / 1024" "its size after a drop"
}

test_default_place() {
	need_mounts
	mount -t tmpfs none /dev/shm
	mount -t tmpfs none /run
	unset PERF_SNAPSHOT_STORE
	leave_a_store
	expect "$(dirname "$store")" /dev/shm place
	recover >paths
	has_both paths

	mount -o remount,ro /dev/shm
	record_shell_again
	expect "$(dirname "$(status store)")" /run "the second place"
	stop_with KILL
	expect "$(left pid)" "$recorder" "what is found there"
}

test_no_usable_place() {
	record_shell --snapshot-store=missing
	contains recorder.log "no store in missing: No such file.*would lose"
	expect "$(status has_store)" 0 has_store
	run "$ALPHA burn 0.2 >cpu"
	capture
	has_its_own spin_alpha spin_beta cpu
	refused "Cannot look for stores in 'missing'" recover --store missing

	record_shell_again --snapshot-store=' None'
	expect "$(status has_store) $(grep -c store recorder.log)" "0 0" "has_store, and messages"
}

test_a_small_place_keeps_room_for_others() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=2M none disk
	record_shell --snapshot-store=disk --call-graph dwarf
	run "$ALPHA burn 0.4 >cpu"
	capture
	has_its_own spin_alpha spin_beta cpu
	head -c 1000K /dev/zero >disk/others || fail "the store has taken over half"
	between "$(status lost_store)" 10 1000 lost_store
	settle
	contains recorder.log "out of room"
	stop_with KILL
	refused "had run out of room" recover --store disk
	between "$(samples "$(cat refused.out)" spin_alpha)" 10 200 "samples that had room"
}

# recover_damaged HOW MESSAGE: damages a copy of the store
recover_damaged() {
	rm -rf "${STORES:?}"/* perf.data.*
	cp -a --sparse=always whole "$store"
	(cd "$store" && eval "$1")
	refused "$2" recover
	recover 2>/dev/null || expect $? 1 status
}

# overwrite OFFSET BYTES
overwrite() {
	# shellcheck disable=SC2059
	printf "$2" | dd of=history bs=1 seek="$1" conv=notrunc status=none
}

test_damage() {
	leave_a_store --call-graph dwarf,2048 --snapshot-memory=512M -N
	mv "$store" whole
	slots=$((512 / 8 << 20)) slot=$((128 << 10))

	recover_damaged "overwrite $((slots + slot + 9000)) garbage" "lost some.*records"
	contains refused.err "is damaged"
	file=$(head -n 1 refused.out)
	[[ $(header "$file") = *"not recorded = 1 chunk"* ]] || fail "the header does not tell"
	between "$(samples "$file" spin_alpha)" "$(cat alpha.cpu) * 0.8 - 70" \
		"$(cat alpha.cpu) - 10" "samples beside one chunk of 60"
	expect_none "$(stores)" "a store that has given all"

	recover_damaged "overwrite 0 garbage" "is damaged"
	has_both refused.out
	recover_damaged "truncate -s $((slots + slot)) history" "lost some"
	recover_damaged ": >history" "too damaged"
	recover_damaged 'overwrite 8 "\2\0\0\0\375"' "of a later perf"
	expect "$(recover --discard)" "$store" "discarded"
	expect_none "$(stores)" stores
}

test_damaged_symbols_are_not_used() {
	cp "$ALPHA" .
	ALPHA=./alpha leave_a_store
	rm alpha
	sed -i s/spin_alpha/spin_wrong/ "$store"/side.*
	refused "is damaged" recover
	expect "$(ALL_TASKS=1 samples "$(head -n 1 refused.out)" ' spin_')" 0 "named samples"
}

test_to_another_folder() {
	mkdir -p gone/deep elsewhere
	leave_a_store -o gone/deep/perf.data
	rm -r gone .debug 2>/dev/null || true
	refused "stays; .* --to" recover -o gone/deep/perf.data
	recover -o gone/deep/perf.data --to elsewhere >paths
	contains paths "^$PWD/elsewhere/perf.data"
	mv elsewhere/.debug .
	has_both paths
}

test_after_a_reboot() {
	need_mounts
	cp "$ALPHA" .
	ALPHA=./alpha leave_a_store --snapshot-store="$PWD"
	cp "$BETA" alpha
	cat /proc/sys/kernel/random/uuid >boot_id
	mount --bind boot_id /proc/sys/kernel/random/boot_id
	recover --store . >paths
	has_both paths
}

test_leftovers_are_bounded() {
	leave_a_store
	first=$recorder
	record_shell_again -o other.data
	stop_with KILL
	mv "$(recover --list -j -o other.data | field store)" plain
	for pid in $(seq 40); do
		cp -a --sparse=always plain "$STORES/perf-snapshot.$pid.abcdef"
	done
	mkdir -m 700 "$STORES"/perf-snapshot.{1.debris,notes}

	record_shell_again -o third.data
	eventually grep -q "discarded the window and 0 snapshots of pid 9," recorder.log
	stop
	expect "$(left pid)" "$first $(seq 10 40 | xargs)" "stores that stay"
	recover --discard >/dev/null
	expect "$(stores)" "$STORES/perf-snapshot.notes" "what is no store"
}

test_a_deleted_store_is_told() {
	record_shell
	rm -r "$(status store)"
	expect "$(status has_store)" 0 has_store
	run "$ALPHA burn 0.2 >cpu"
	capture
	has_its_own spin_alpha spin_beta cpu
}

test_out_of_memory() {
	need_cgroup memory 'memory.[lm][ia][mx]*'
	AS=("${IN_CGROUP[@]}")
	record_shell
	AS=()
	run "$ALPHA burn 0.2 >cpu"
	snapshot take >/dev/null
	echo 1000 >"/proc/$recorder/oom_score_adj"
	limit=$(ls "$CGROUP"/memory.{max,limit_in_bytes} 2>/dev/null || true)
	echo 64M >"$limit"
	"${IN_CGROUP[@]}" tail /dev/zero 2>/dev/null || true
	wait "$recorder" || expect $? 137 "the recorder's status"
	file=$(recover | head -n 1)
	has_its_own spin_alpha spin_beta cpu
	exec 7>&-
}

test_a_store_leaves_its_heir_the_same_cap() {
	need_cgroup memory 'memory.[lm][ia][mx]*'
	echo 96M >"$(ls "$CGROUP"/memory.{max,limit_in_bytes} 2>/dev/null || true)"
	for _ in 1 2; do
		AS=("${IN_CGROUP[@]}")
		record_shell_again --call-graph dwarf,32768 --snapshot-memory=1G -N
		AS=()
		status memory_cap >>caps
		run "$ALPHA burn 0.5 >/dev/null"
		snapshot take >/dev/null
		stop_with KILL
	done
	exec 7>&-
	between "$(left size)" 12e6 1e9 "a store's size"
	between "$(tail -n 1 caps)" "$(head -n 1 caps) - 3e6" "$(head -n 1 caps) + 3e6" \
		"the second cap"
}

main "$@"
