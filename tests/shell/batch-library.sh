#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# libperfctl.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

export PKG_CONFIG_PATH=$BUILD/lib/pkgconfig

# measure COMMAND...: the rows go to 'rows', and what perf says to 'log'
measure() {
	"${AS[@]}" "$PERF" stat --batch -j -o rows -e task-clock,page-faults "$@" >said 2>log
}

stored() {
	"$PERF" batch report --rows 2>/dev/null | tail -n +2 | wc -l
}

has_stored() {
	[ "$(stored)" = "$1" ]
}

test_exact_counts() {
	measure "$BATCHES" lib begin=a touch=100 end=1 touch=9 begin end begin=c touch=10000 end=3
	expect "$(counts rows page-faults)" "100 0 10000" faults
	expect "$(pick rows '"\(.label)\(.items)"')|$(cat said log)" "a1 a1 0 0 c3 c3|" \
		"fields|messages"

	measure "$BATCHES" lib begin end faults cpu begin touch=3000 spin=50000000 sleep=50 \
		end evict cpu faults
	between "$(counts rows page-faults | cut -d' ' -f2) - $(tail -n 1 said)" -3 0 \
		"faults to getrusage's"
	matches_cpu_time "$(counts rows task-clock | cut -d' ' -f2)" \
		"($(sed -n 3p said) - $(sed -n 2p said))" "task-clock against the thread's clock"
}

test_threads_and_children() {
	measure "$BATCHES" lib begin=parent touch=7 end forks=3 threads=4 tid touch=1 \
		repeat=50 begin touch=20 end
	jq -c 'select(.label == "" and (.event | startswith("page")))' rows >children
	expect "$(counts children page-faults | tr ' ' '\n' | sort | uniq -c | xargs)" \
		"600 20" faults
	expect "$(jq .tid children | sort -u)" "$(sort said)" tids
}

test_fork_in_a_batch() {
	measure "$BATCHES" lib begin=parent forks=1 end begin=child touch=5 end
	expect "$(pick rows 'select(.unit == "") | "\(.label):\(.incomplete)"') $(cat said)" \
		"child:null parent:true EINVAL" "rows and result"
}

test_wrappers() {
	measure bash -c "exec 3>/dev/null 4>&3 5>&3 6>&3 7>&3 8>&3 9>&3
		env '$BATCHES' lib begin touch=4 end"
	expect "$(counts rows page-faults)" 4 "faults behind a script"
	measure "${PYTHON:-python3}" -c \
		'import subprocess, sys; subprocess.run(sys.argv[1:], close_fds=True)' \
		"$BATCHES" lib begin touch=5 end
	expect "$(counts rows page-faults)" 5 "faults behind a wrapper that closes fds"
}

test_other_users() {
	need_root
	need_nobody
	measure "$BATCHES" lib begin touch=6 end
	expect "$(counts rows page-faults)" 6 "faults, all unprivileged"

	local drop=("${AS[@]}")

	AS=()
	measure --all-user "${drop[@]}" "$BATCHES" lib begin touch=7 end
	expect "$(counts rows page-faults)" 7 "faults after giving up root"
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" = 2 ] || return 0
	measure "${drop[@]}" "$BATCHES" lib begin end begin end
	contains log "2 batches not measured: .*Permission denied.*--all-user"
}

test_filters_and_pinned_events() {
	need_tracepoints
	measure -e cs:D -e raw_syscalls:sys_exit --filter 'ret == 6' \
		"$BATCHES" lib begin print=no print=hello print=again touch=8 end
	expect "$(counts rows raw_syscalls)" 2 "writes of six bytes"
	between "$(counts rows page-faults)" 8 20 "faults, with those of printing"
}

test_misuse_is_counted() {
	measure "$BATCHES" lib end "begin=$(printf %065d 0)" end \
		begin=outer $'begin= in\e[0m\xff\r\n' end threads=1 begin=left
	expect "$(xargs <said)" "EINVAL ENAMETOOLONG ENAMETOOLONG" results
	expect "$(pick rows 'select(.unit == "") | "\(.label):\(.incomplete)"')" \
		"outer:true in?[0m?:null left:true" rows
	contains log "1 calls of perfctl_batch_end"
	contains log "1 batches not measured, as their label"

	measure -p $$ "$BATCHES" lib begin end
	contains log "1 batches not measured: .*-p"
}

test_leaves_descriptors_to_the_program() {
	measure sh -c "ulimit -n 64; exec '$BATCHES' lib threads=40 begin end meet"
	local lost

	lost=$(($(grep -c EMFILE said) / 2))
	contains log "^perf stat: $lost batches not measured: .*ulimit -Hn"
	expect "$(counts rows page-faults | wc -w)" $((40 - lost)) batches
	between "$lost" 16 39 "threads refused"
}

test_descriptors_go_above_the_soft_limit() {
	[ "$(ulimit -Hn)" -ge 1024 ] || skip "ulimit -Hn of 1024"
	measure sh -c "ulimit -Sn 128; echo \$\$ >pid
		exec '$BATCHES' lib threads=200 begin end tid wait=go" &
	eventually awk 'END { exit NR < 200 }' said
	local process

	process=/proc/$(cat pid)
	between "$(find "$process/fd" -mindepth 1 -printf '%f\n' | awk '$1 < 128' | wc -l)" 3 40 \
		"descriptors below the limit"
	expect "$(awk '/open files/ { print $4 }' "$process/limits")" 128 "the program's limit"
	touch go
	wait $!
	expect "$(counts rows page-faults | wc -w) $(cat log)" "200 " "batches and messages"
}

# a_thousand_threads BATCHES OPTION...: so many for each, and all threads are runnable at once
a_thousand_threads() {
	[ "$(ulimit -Hn)" -ge 2048 ] || skip "ulimit -Hn of 2048"
	"${AS[@]}" "$PERF" batch record -e page-faults "${@:2}" -- "$BATCHES" lib threads=1000 \
		meet "repeat=$1" begin end=2 >/dev/null 2>log
	expect "$("$PERF" batch report -j -e duration | jq -r '"\(.count) \(.items)"')" \
		"$(($1 * 1000)) $(($1 * 2000))" "batches and items; $(cat log)"
}

# More than the buffer holds.
test_a_thousand_threads() {
	[ "$(nice -n -40 nice 2>/dev/null)" = -20 ] || skip CAP_SYS_NICE
	a_thousand_threads 3000 --batch-buffer=192M
}

test_a_thousand_threads_unprivileged() {
	need_nobody
	[ "$(awk '/MemTotal/ { print $2 }' /proc/meminfo)" -ge 4000000 ] || skip "4 GB of memory"
	[ "$(ulimit -l)" -le 16384 ] 2>/dev/null || ulimit -l 8192
	a_thousand_threads 800
}

# offered_mb [COMMAND]: the size of the default buffer, after a command that sets limits
offered_mb() {
	(
		"${@:-true}"
		# shellcheck disable=SC2016 # for the workload's shell
		"$PERF" stat --batch -e cs -- sh -c 'fd=${PERFCTL_BATCH#*:}
			echo $(($(stat -Lc %s /proc/$$/fd/${fd%%:*}) >> 20))' 2>/dev/null
	)
}

test_the_buffer_takes_little_memory() {
	between "$(offered_mb ulimit -v $((800 * 1024)))" 16 25 "MB under ulimit -v of 800"
	# 54 MB of rows, of which perf has stored each 7 before the next.
	local steps="for i in 1 2 3 4 5 6 7 8; do
		'$BATCHES' lib repeat=50000 begin end
		until '$PERF' batch report -x, -e cs 2>&1 | grep -q \",\$((i * 50000)),\"
		do sleep 0.02; done
	done; stat -Lc %b /proc/\$\$/fd/\$(echo \$PERFCTL_BATCH | cut -d: -f2)"

	timeout 100 "$PERF" batch record --batch-buffer=1G -e cs -- sh -c "$steps" >said 2>log
	between "$(cat said) / 2048" 16 32 "MB in use"
}

test_a_crash_keeps_what_was_finished() {
	local status=0

	"$PERF" batch record --timeout 60000 -e cs -- sh -c \
		"'$BATCHES' lib repeat=500 begin end; exec '$BATCHES' lib \
		begin end begin crash" 2>log || status=$?
	expect "$status $(stored)" "137 501" "exit status and batches"
	contains log "1 batches incomplete"
}

test_a_program_outlives_the_command() {
	mkfifo started
	measure sh -c "'$BATCHES' lib print=yes wait=go >started & read -r line <started"
	touch go
	contains log "outlived the command"
	sleep 0.1
}

test_a_plugin_is_unloaded() {
	echo 'int perfctl_batch_begin(const char *);
		int work(void) { return perfctl_batch_begin(0); }' |
		cc -shared -fPIC -x c - -x none "$BUILD/lib/libperfctl.a" -o plugin.so
	measure "${PYTHON:-python3}" -c 'import _ctypes, ctypes, threading, time
def use():
    plugin = ctypes.CDLL("./plugin.so")
    plugin.work()
    _ctypes.dlclose(plugin._handle)
threading.Thread(target=use).start()
time.sleep(0.3)
print("alive")'
	expect "$(cat said) $(pick rows .incomplete)" "alive true true" "the host and the rows"
}

test_perf_falls_behind() {
	"$PERF" batch record --batch-buffer=64K -e cs -- "$BATCHES" lib print=ready wait=go \
		threads=2 repeat=5000 begin end >said 2>log &
	local perf=$! dropped

	eventually grep -q ready said
	kill -STOP $perf
	touch go
	eventually grep -q 'Z (zombie)' "/proc/$(pgrep -P $perf)/status"
	kill -CONT $perf
	wait $perf
	dropped=$(grep -c ENOBUFS said)
	between "$dropped" 9000 9999 "batches refused"
	expect $(($(stored) + dropped)) 10000 "stored and dropped"
	contains log "$dropped batches dropped"
	"$PERF" batch report 2>&1 >/dev/null | grep -q "$dropped batches dropped" ||
		fail "not in the report"
}

test_perf_dies() {
	"$PERF" batch record --batch-buffer=64K -e cs -- sh -c "'$BATCHES' lib repeat=10 begin end
		'$BATCHES' lib print=ready wait=go repeat=5000 begin end; echo status=\$?" >said &
	local perf=$!

	eventually grep -q ready said
	eventually has_stored 10
	kill -9 $perf
	touch go
	eventually grep -q status=0 said
	refused "cut short" "$PERF" batch report
	contains refused.out "10 batches"
}

test_a_dead_perf_s_buffer_is_not_filled() {
	"$PERF" batch record -e cs -- sh -c \
		"'$BATCHES' lib begin end wait=go repeat=100000 begin end
		stat -Lc %b /proc/\$\$/fd/\$(echo \$PERFCTL_BATCH | cut -d: -f2)" >said &

	eventually has_stored 1
	kill -9 $!
	wait $! || true
	touch go
	eventually test -s said
	between "$(cat said) / 2" 4 4096 "KB in use"
}

test_multiplexed_rows() {
	measure "$WORK/forge" multiplexed
	expect "$(counts rows page-faults) $(pick rows '."pcnt-running"')" "400 25 25" \
		"count and shares"
	"$PERF" batch record -e page-faults -- "$WORK/forge" multiplexed 2>log
	expect "$("$PERF" batch report --rows | tail -n 1 | cut -d, -f8,9)" \
		400,25.00 "count and share"
	"$PERF" batch report | grep -q '1 multiplexed' || fail "the report does not say so"
}

test_a_count_in_no_time() {
	measure "$WORK/forge" timeless
	expect "$(counts rows page-faults)" 100 faults
	"$PERF" batch record -e page-faults -- "$WORK/forge" timeless 2>log
	expect "$("$PERF" batch report --rows | tail -n 1 | cut -d, -f8,9)" \
		100,100.00 "count and share"
}

# fake_core NAME CPUS: a core PMU whose events are the kernel's software events
fake_core() {
	local pmu=sys/bus/event_source/devices/$1

	mkdir -p "$pmu"
	echo 1 >"$pmu/type"
	echo "$2" >"$pmu/cpus"
}

# user_read EVENT: whether the library is let read it from user space
user_read() {
	SYSFS_PATH=$PWD/sys "$PERF" stat --batch -e "$1" -- "$WORK/forge" offer 2>recorder.log
}

test_user_space_reads_need_one_kind_of_core() {
	local last=$(($(getconf _NPROCESSORS_ONLN) - 1))

	[ $last != 0 ] || skip "two CPUs"
	mkdir -p sys/devices
	ln -s /sys/devices/system sys/devices
	fake_core cpu_core "0-$last"
	expect "$(user_read cpu_core/config=2/)" 1 "with one kind"
	fake_core cpu_core 0
	expect "$(user_read cpu_core/config=2/)" 0 "with cores that have no PMU"
	fake_core cpu_atom "1-$last"
	expect "$(user_read cpu_core/config=2/)" 0 "with two kinds"
}

test_garbage_in_the_shared_memory() {
	measure --batch-buffer=64K "$WORK/forge" garbage
	contains log "the program overwrote"
	jq . rows >/dev/null
	"$PERF" batch record --batch-buffer=64K -e cs -- "$WORK/forge" garbage 2>log
	"$PERF" batch report >out 2>log
	contains log "the program overwrote"
	! grep -aP '[\x00-\x09\x0b-\x1f]' out log || fail "escapes reach the terminal"
}

test_snapshot() {
	record -o other -- sleep 60
	local other=$recorder

	record_shell -N
	run "'$BATCHES' lib snapshot=slow $'snapshot=two\\nlines' snapshot >said"
	eventually status_is queued 3
	expect "$(listed label)|$(listed trigger | cut -c1-7)|$(cat said)" \
		"slow two?lines |perfctl|" "labels|trigger|errors"

	# It does not wait for a recorder, however long that is stopped.
	suspend_recorder
	PERFCTL_RECORDER=$recorder timeout 60 "$BATCHES" lib repeat=3 snapshot=late
	kill -CONT "$recorder"
	eventually status_is queued 6
	stop
	expect "$(PERFCTL_RECORDER=$recorder "$BATCHES" lib snapshot)" ESRCH "result with it gone"
	recorder=$other
	expect "$(status taken)" 0 "takes by the other recorder"
}

test_snapshot_finds_recorders() {
	need_root
	# Where nobody else's recorder shows.
	unshare -n true || skip "network namespaces"
	[ -n "${OWN_NET:-}" ] || { OWN_NET=1 unshare -n "$SELF" "$TEST"; return; }

	expect "$("$BATCHES" lib snapshot)" ESRCH "result with no recorder"
	record -- sleep 60
	expect_none "$("$BATCHES" lib snapshot=found)" result
	eventually status_is queued 1
	need_nobody
	expect "$("${AS[@]}" "$BATCHES" lib snapshot)" EACCES "another user's result"
}

test_from_another_language() {
	measure "${PYTHON:-python3}" -c 'import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
print(library.perfctl_batch_begin(b"py"), library.perfctl_batch_end(ctypes.c_uint64(5)))' \
		"$BUILD/lib/libperfctl.so"
	expect "$(cat said) $(pick rows '"\(.label)\(.items)"')" "0 0 py5 py5" "results and rows"
}

test_linking() {
	local library=$BUILD/lib/libperfctl

	expect "$(objdump -p "$library.so" |
		awk '/NEEDED/ && !/ld-linux|libpthread/ { print $2 }')" libc.so.6 "libraries needed"
	expect "$(nm -D --defined-only "$library.so" | awk '$2 == "T" { print $3 }' |
		cut -d@ -f1 | xargs)" \
		"perfctl_batch_begin perfctl_batch_end perfctl_batch_next perfctl_region_begin \
perfctl_region_end perfctl_snapshot" exports
	nm -g --defined-only "$library.a" >names
	contains names perfctl_batch_begin
	expect_none "$(awk 'NF == 3 && $3 !~ /^perfctl_/' names)" "other names"
	# All that perfctl_snapshot() can call. Only its constructor uses the environment.
	nm -u "$BUILD/obj/perfctl/snapshot.o" >calls
	contains calls socket
	expect_none "$(awk '{ print $2 }' calls | grep -vE \
		'^(_.*|mem(cpy|set)|str(n(len|cmp)|str|spn)|syscall|socket)$' |
		grep -vE '^(get(sockopt|e[ug]id|groups)|secure_getenv)$')" \
		"calls that may not be safe in a signal handler"
}

test_example_in_the_manual() {
	awk '/^EXAMPLE/ { found = 1 } /^----$/ && found { inside = !inside; next } inside' \
		"$ROOT/Documentation/libperfctl.txt" >example.c
	seq 2000 >input
	read -ra flags < <(pkg-config --cflags --libs libperfctl)
	cc -std=c99 -pedantic -Wall -Wextra -Werror example.c "${flags[@]}" -o in-c
	c++ -x c++ -Wall -Wextra -Werror example.c "${flags[@]}" -o in-c++
	for program in in-c in-c++; do
		LD_LIBRARY_PATH=$BUILD/lib measure ./$program <input
		expect "$(cat said) $(jq -s 'map(select(.unit == "").items) | add' rows)" \
			"2000 $(wc -c <input)" "lines and items"
	done
}

main "$@"
