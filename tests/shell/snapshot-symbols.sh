#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Samples keep their own names and symbols, whatever happens to tasks and binaries.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

only_its_own() {
	matches_cpu_time "$(samples "$file" "app .* spin_alpha .*/app\)")" \
		"$(cat cpu)" "samples with their own symbol"
	expect "$(samples "$file" spin_beta)" 0 "samples with the newcomer's"
}

# The app runs and exits, is taken, is changed by the command given, and is dumped.
change_before_dump() {
	cp "$1" app
	record_shell "${@:3}"
	run "./app spin 0.5 >cpu"
	snapshot take >/dev/null
	eval "$2"
	sleep 0.6
	file=$(snapshot dump)
	only_its_own
	expect "$(status lost_binaries)" 0 "binaries not saved"
}

test_deleted() {
	change_before_dump "$ALPHA" "rm app"
}

test_renamed_over() {
	change_before_dump "$ALPHA" "cp $BETA new; mv new app"
}

test_overwritten_in_place() {
	change_before_dump "$ALPHA" "cp $BETA app; cmp $BETA app"
}

# instructions_shown FILE: by perf annotate
# Stock 6.12 crashes here on some recordings, by a fault that ours mends.
instructions_shown() {
	"$PERF" annotate -i "$1" --stdio -s spin_alpha 2>&1 | grep -cE '^ +[0-9.]+ +: +[0-9a-f]+:'
}

# The symbols alone must not pass for the binary, nor keep a later recording from caching it.
test_only_the_symbols_are_left() {
	change_before_dump "$ALPHA" "rm app"
	expect "$(instructions_shown "$file")" 0 "instructions shown"
	cp "$ALPHA" app
	"$STOCK" record -q -o plain ./app spin 0.1 >/dev/null
	cmp app ".debug$PWD"/app/*/elf
	between "$(instructions_shown plain)" 10 100 "instructions shown of the later recording"
}

test_deleted_while_it_runs_is_cached_whole() {
	need_root
	cp "$ALPHA" app
	record_shell
	run "./app spin 20 >/dev/null & sleep 0.7; rm app"
	capture
	cmp "$ALPHA" ".debug$PWD"/app/*/elf
}

# Its symbols are larger than the cap.
test_large_symbols_under_a_small_cap() {
	head -c 9M /dev/urandom >ballast
	objcopy --add-section .gnu_debug_ballast=ballast "$ALPHA" large
	change_before_dump large "cp $BETA app" --snapshot-memory=8M
	between "$(status memory)" 0 $((4 << 20)) memory
}

# tar sets the time back, and the recorder hears of both runs at once.
test_overwritten_with_an_older_time() {
	cp "$ALPHA" app
	cp "$BETA" new
	touch -d yesterday app new
	record_shell
	suspend_recorder
	run "./app spin 0.3 >first-cpu; cp -p new app; ./app spin 1 >cpu & sleep 0.1"
	kill -CONT "$recorder"
	run wait
	capture 2>/dev/null
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat cpu)" "samples of the second"
	matches_cpu_time "$(samples "$file" 'app \(deleted')" "$(cat first-cpu)" \
		"samples of the first"
	expect "$(samples "$file" spin_alpha) $(status lost_binaries)" "0 1" "wrong and unsaved"
}

# Two programs take turns at one inode, each for a few milliseconds.
test_overwritten_again_and_again() {
	record_shell --snapshot-window=1m
	run "for i in {1..100}; do for v in alpha beta; do" \
	    "cp $WORK/\$v app; ./app spin 0.00\$((i % 9 + 1)) >/dev/null &" \
	    "echo \$! spin_\$v; wait;" \
	    "done; done >truth"
	capture 2>/dev/null
	script "$file" -F pid,ip,sym,dso >seen
	between "$(grep -c '/app' seen)" 100 9000 samples
	expect_none "$(awk 'NR == FNR { is[$1] = $2; next }
		$3 ~ /^spin_/ && $3 != is[$1]' truth seen)" \
		"samples with the other's name"
}

library_replaced_before_its_first_sample() {
	cp "$WORK/maps" .
	cp "$WORK/libalpha.so" lib.so
	mkfifo -m 666 go
	record_shell
	run "./maps library ./lib.so 0.5 <go >cpu 2>said & :"
	exec 9>go
	eventually grep -qs loaded said
	sleep 0.7
	cp "$WORK/libbeta.so" new
	mv new lib.so
	exec 9>&-
	run wait
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" "samples of the library"
	expect "$(samples "$file" spin_beta)" 0 "samples with the newcomer's"
}

test_library_replaced_before_its_first_sample() {
	library_replaced_before_its_first_sample
}

test_library_replaced_before_its_first_sample_unprivileged() {
	need_nobody
	library_replaced_before_its_first_sample
}

# As when another perf links libc into its cache.
test_new_link_to_a_library_of_the_recorder() {
	need_no_sanitizer
	cp "$WORK/libalpha.so" lib.so
	LD_PRELOAD=$PWD/lib.so record_shell
	suspend_recorder
	run "echo | $WORK/maps library $PWD/lib.so 0.2 >cpu 2>said"
	ln lib.so link
	kill -CONT "$recorder"
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" "samples of the library"
}

test_overwritten_without_build_ids() {
	change_before_dump "$ALPHA-no-id" "cp $BETA-no-id app"
}

test_replaced_under_dwarf() {
	change_before_dump "$ALPHA" "rm app; cp /bin/true app" --call-graph dwarf
	script "$file" --no-inline -F ip,sym >stacks
	matches_cpu_time "$(grep -c ' main$' stacks)" "$(cat cpu)" "stacks that reach main"
}

test_overwritten_after_the_dump() {
	for id in "" -no-id; do
		rm -f shell.*
		change_before_dump "$ALPHA$id" true
		stop
		cp "$BETA$id" app
		only_its_own
	done
}

test_both_versions_in_one_snapshot() {
	cp "$ALPHA" app
	record_shell
	run "./app spin 0.5 >cpu; cp $BETA app; ./app spin 0.8 >cpu2; rm app"
	capture
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" "samples of the first"
	matches_cpu_time "$(samples "$file" spin_beta)" "$(cat cpu2)" "samples of the second"
	report -i "$file" --fields sample,sym
	matches_cpu_time "$(awk '/spin_alpha/ { n = $1 } END { print n + 0 }' rows)" "$(cat cpu)" \
		"the report's samples of the first"
}

# They share one look, which finds a file that has just changed.
test_deleted_under_several_new_processes() {
	cp "$ALPHA" app
	record_shell
	suspend_recorder
	run "for i in 1 2 3; do ./app spin 0.9 >cpu\$i & done; sleep 0.1; rm app"
	kill -CONT "$recorder"
	run wait
	capture
	cat cpu? | paste -sd+ | bc >cpu
	only_its_own
	expect "$(status lost_binaries)" 0 "binaries not saved"
}

test_too_many_sections_to_parse() {
	for i in $(seq 4200); do
		echo ".section .s$i, \"\"; .byte 0"
	done >many.s
	cc -O0 -D_GNU_SOURCE -pthread -Wa,--noexecstack "$ROOT/tests/workloads/work.c" many.s -o app
	record_shell
	run "./app spin 0.5 >cpu; sleep 0.3"
	capture
	only_its_own
	run "cp $BETA app"
	only_its_own
}

test_damaged_symbols_cost_no_disk() {
	/usr/bin/python3 - "$ALPHA" <<-'EOF'
	import struct, sys
	code = bytearray(open(sys.argv[1], "rb").read())
	table, = struct.unpack_from("Q", code, 40)
	at = next(at for at in range(table, len(code), 64) if code[at + 4:at + 8] == b"\2\0\0\0")
	struct.pack_into("Q", code, at + 32, 21 << 20)
	open("app", "wb").write(code)
	EOF
	truncate -s 20M app
	chmod +x app
	record_shell --snapshot-memory=8M
	run "./app spin 0.5 >cpu; sleep 0.3"
	between "$(awk '/^wchar/ { print $2 }' "/proc/$recorder/io")" 0 $((4 << 20)) "bytes written"
	capture 2>/dev/null
	matches_cpu_time "$(ALL_TASKS=1 samples "$file" '/app\)')" "$(cat cpu)" samples
}

# Too quick for the recorder: raw addresses, and a word about it.
test_replaced_before_it_could_be_held() {
	for replace in "cp $BETA app" "rm app; cp $BETA app"; do
		rm -f shell.*
		cp "$ALPHA" app
		record_shell
		suspend_recorder
		run "./app spin 0.3 >cpu; $replace"
		kill -CONT "$recorder"
		capture 2>dump.err
		contains dump.err "app: changed or deleted"
		matches_cpu_time "$(samples "$file" 'app \(deleted\)')" "$(cat cpu)" samples
		expect "$(samples "$file" spin_beta) $(status lost_binaries)" "0 1" \
			"wrong and unsaved"
		stop
	done
}

# Stacks fill the chunks of history fast, and each new chunk is a reason to try again.
test_binary_is_read_once_descriptors_are_free() {
	local before

	cp "$ALPHA" app
	record_shell --call-graph dwarf
	prlimit --pid "$recorder" --nofile=3:
	run "./app spin 1.7 >cpu & echo \$! >pid; sleep 0.7"
	prlimit --pid "$recorder" --nofile=500:
	before=$(cpu_so_far "$(cat pid)")
	run "wait; rm app"
	capture 2>/dev/null
	between "$(samples "$file" spin_alpha)" "($(cat cpu) - $before) * 0.7" "$(cat cpu) * 1.25" \
		"samples with their symbol"
}

test_without_the_cache() {
	cp "$ALPHA-no-id" app
	record_shell -N
	run "./app spin 0.5 >cpu"
	capture
	only_its_own
	cp "$BETA-no-id" app
	capture 2>dump.err
	has_its_own '^ *app ' 'spin_(alpha|beta)' cpu
	[ ! -e .debug ] || fail "-N wrote to the cache"
}

test_older_than_the_recorder() {
	need_root
	cp "$ALPHA" app
	./app spin 2.5 >cpu &
	local app=$! before

	eventually grep -q '^app' /proc/$app/comm
	rm app
	record -a
	before=$(cpu_so_far $app)
	wait $app
	sleep 0.7
	capture
	matches_cpu_time "$(samples "$file" 'app .* spin_alpha')" "$(cat cpu) - $before" samples
	expect "$(samples "$file" '^ *app .*\(\[unknown')" 0 "samples without a map"
}

test_exec_and_fork_before_the_window() {
	record_shell --snapshot-window=500ms
	run "sh -c 'exec $BETA spin 1.5' >/dev/null"
	capture
	between "$(samples "$file" 'beta .* spin_beta')" 100 500 samples
	expect "$(samples "$file" '^ *:[0-9]|beta .*\(\[unknown')" 0 \
		"samples without a name or a map"
}

test_started_while_records_were_lost() {
	export LOSSY=1
	record_shell -m 4
	suspend_recorder
	run "$ALPHA burn 0.7 >/dev/null; $BETA spin 1.5 >cpu & echo \$! >pid; sleep 0.2"
	kill -CONT "$recorder"
	before=$(cpu_so_far "$(cat pid)")
	run wait
	capture
	between "$(status lost_ring)" 1 5000 "lost records"
	# Samples are still lost until the recorder has emptied the ring.
	between "$(samples "$file" 'beta .* spin_beta')" \
		"($(cat cpu) - $before) * 0.7" "$(cat cpu) * 1.25" samples
}

# /proc then shows what the process became, not what its earlier samples were.
test_exec_soon_after_records_were_lost() {
	export LOSSY=1
	mkfifo go
	record_shell -m 4
	run "(read <go; for ((i = 0; i < 9000; i++)); do :; done; exec $BETA spin 0.7) >cpu & :"
	suspend_recorder
	run "$ALPHA burn 0.7 >/dev/null"
	kill -CONT "$recorder"
	eventually status_is "lost_ring > 0" true
	suspend_recorder
	echo >go
	sleep 0.15
	kill -CONT "$recorder"
	run wait
	capture
	# The CPU time includes the shell's loop.
	between "$(samples "$file" 'beta .* spin_beta')" \
		"$(cat cpu) * 0.8 - 60" "$(cat cpu) * 1.25" samples
	expect "$(samples "$file" '^ *beta .*(\(\[unknown|/bash\))')" 0 \
		"the shell's samples, as beta's"
}

# has_used PID MS: of CPU time
has_used() {
	[ "$(cpu_so_far "$1")" -ge "$2" ]
}

# Run by the loader, it is like a library: only root could reach it through /proc.
test_replaced_library_after_records_were_lost() {
	export LOSSY=1
	need_nobody
	record_shell -m 4
	run "cp $ALPHA app; $(ldd "$ALPHA" | awk '/ld-/ { print $1 }') ./app burn 2.5 >cpu &" \
	    "echo \$! >pid; sleep 0.6"
	rm app
	suspend_recorder
	eventually has_used "$(cat pid)" $(($(cpu_so_far "$(cat pid)") + 900))
	kill -CONT "$recorder"
	run wait
	capture
	between "$(status lost_ring)" 1 5000 "lost records"
	expect "$(samples "$file" 'app \(deleted')" 0 "samples without the binary"
	matches_cpu_time "$(samples "$file" spin_alpha) + $(status lost_ring)" "$(cat cpu)" \
		"kept and lost samples"
}

test_leader_gone_before_the_recorder() {
	need_root
	"$ALPHA" threads 3.2 >cpu &
	local app=$! before

	eventually grep -q zombie /proc/$app/status
	record -a
	before=$(cpu_so_far "$(thread_named $app lasting)")
	wait $app
	capture
	has_thread_samples lasting "$before"
}

test_separate_debug_file_without_build_id() {
	mkdir bin
	objcopy --only-keep-debug "$ALPHA-no-id" bin/app.debug
	objcopy --strip-all --add-gnu-debuglink=bin/app.debug "$ALPHA-no-id" bin/app
	record_shell
	run "bin/app spin 0.5 >cpu"
	capture
	rm -r bin
	only_its_own
}

test_hard_link_in_the_cache() {
	cp "$ALPHA" app
	"$STOCK" record -o plain ./app spin 0.1 >/dev/null 2>&1
	record_shell
	run "./app spin 0.5 >cpu"
	capture
	cp "$BETA" app
	only_its_own
}

test_in_another_mount_namespace() {
	need_mounts
	mkdir disk
	record_shell
	run "unshare -m sh -c 'mount -t tmpfs none disk; cp $ALPHA disk/app;
		disk/app spin 0.7' >cpu"
	cp "$BETA" disk/app
	capture
	only_its_own
}

test_short_lived_in_another_mount_namespace() {
	need_mounts
	mkdir disk
	record_shell
	cat >container <<-EOF
	mount -t tmpfs none disk
	cp $ALPHA disk/app
	sleep 1.1
	for i in {1..30}; do disk/app spin 0.01; done | awk '{ ms += \$1 } END { print ms }'
	sleep 0.7
	EOF
	cp "$BETA" disk/app
	run "unshare -m bash container >cpu"
	capture
	between "$(samples "$file" spin_alpha)" "$(cat cpu) / 2" "$(cat cpu) * 1.25" samples
	expect "$(samples "$file" 'spin_beta|app \(deleted')" 0 "samples without their own symbol"
}

test_memory_stays_off_the_disk() {
	record_shell
	run "$ALPHA memfd 0.5 >cpu"
	capture
	matches_cpu_time "$(samples "$file" memfd:secret)" "$(cat cpu)" samples
	expect_none "$(find . -path '*secret*')" "copies of the memfd"
}

test_build_ids_are_listed() {
	record_shell
	run "$ALPHA spin 0.3 >/dev/null"
	capture
	"$STOCK" buildid-list -i "$file" >ids
	contains ids "^$(readelf -n "$ALPHA" | awk '/Build ID/ { print $3 }') $ALPHA\$"
}

main "$@"
