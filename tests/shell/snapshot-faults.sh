#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Whatever goes wrong, each acknowledged snapshot is on disk, queued, or reported as lost.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# Notes the id, if the take is acknowledged.
take() {
	snapshot take >>acked
}

ids_on_disk() {
	find . -name 'perf.data.*' -printf '%f\n' | cut -d. -f4
}

ids_reported_left() {
	sed -n 's/.*cannot write snapshot \([0-9]*\) to .*: [A-Z].*snapshot recover.*/\1/p' \
		recorder.log
}

# Each is in exactly one place. No dump may be under way.
accounted_for() {
	{
		ids_on_disk
		ids_reported_left
		! kill -0 "$recorder" 2>/dev/null || snapshot list -j | jq .id
	} | sort -n >found
	[ -s acked ] || fail "no take was acknowledged"
	sort -n acked | diff - found >differences || fail "acknowledged, found: $(head differences)"
}

# The snapshot with that id has all of the workload that wrote 'cpu'.
is_whole() {
	matches_cpu_time "$(samples "$(find . -name "perf.data.*.$1")" spin_alpha)" "$(cat cpu)" \
		"samples in snapshot $1"
}

spin_and_take() {
	run "$ALPHA spin 0.3 >cpu"
	take
}

fill_the_disk() {
	! cat /dev/zero >disk/ballast 2>/dev/null || fail "the disk has no end"
}

# bad_disk BREAK MEND REASON
bad_disk() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=4M none disk
	record_shell -o disk/perf.data --switch-max-files=9 --snapshot-window=1m
	spin_and_take
	snapshot dump >/dev/null
	$1
	take
	refused "snapshot 2 .*$3.*stays queued" snapshot dump
	accounted_for
	$2
	snapshot dump >/dev/null
	$1
	take
	kill -TERM "$recorder"
	! wait "$recorder" || fail "exit status 0"
	contains recorder.log "snapshot 3 .*$3.*snapshot recover"
	accounted_for
	refused "snapshot 3 .*$3" "$PERF" snapshot recover
	$2
	"$PERF" snapshot recover >/dev/null
	expect "$(ids_on_disk | sort | xargs)" "1 2 3" "on disk"
	is_whole 1
	is_whole 2
	is_whole 3
}

test_full_disk() {
	bad_disk fill_the_disk "rm disk/ballast" "No space left"
}

# A disk of 4M, and snapshots of some 100K each.
test_dumps_leave_the_disk_a_reserve() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=4M none disk
	record_shell -o disk/perf.data --snapshot-window=1m -g
	run "$ALPHA spin 1 >cpu"
	take
	while snapshot dump >/dev/null 2>dump.err; do
		take
	done
	contains dump.err "No space left.*reserve of 5%.*stays queued"
	between "$(df -k --output=avail disk | tail -n 1)" "4096 * 0.05" "4096 * 0.1" "KiB left"
	accounted_for
}

test_read_only_disk() {
	bad_disk "mount -o remount,ro disk" "mount -o remount,rw disk" "Read-only file system"
}

test_folder_removed() {
	mkdir -p top/out
	record_shell -o top/out/perf.data --switch-max-files=9 --snapshot-window=1m
	spin_and_take
	rm -r top
	refused "top/out.*No such file.*stays queued" snapshot dump
	accounted_for
	mkdir top
	snapshot dump >/dev/null
	expect "$(stat -c %a top/out)" 700 "the mode of the folder that it has made again"
	accounted_for
	is_whole 1
}

test_folder_removed_in_mid_dump() {
	mkdir out
	record_faulty -o out/perf.data -N
	spin_and_take
	touch stall
	snapshot dump >/dev/null 2>dump.err &
	eventually test -d stalled
	rm -r out stall
	! wait $! || fail "the dump succeeded"
	contains dump.err "stays queued"
	accounted_for
	snapshot dump >/dev/null
	is_whole 1
}

test_stalled_write() {
	record_faulty --snapshot-queue=2 --snapshot-window=1m
	take
	touch stall
	kill -USR1 "$recorder"
	eventually test -d stalled

	# Sampling and takes go on, past the queue's length.
	spin_and_take
	take
	take
	expect "$(listed state)|$(files)" "writing$(printf ' queued%.0s' 1 2 3)|" \
		"queued|on disk"
	accounted_for
	kill -TERM "$recorder"
	eventually listed_are state "writing$(printf ' waiting%.0s' 1 2 3)"
	refused "is exiting" snapshot take
	rm stall
	wait_for_recorder
	accounted_for
	is_whole 4
}

# Whoever has asked for a snapshot gets it, though its turn has not come yet.
test_a_waiting_snapshot_stays() {
	record_faulty --snapshot-queue=2 --snapshot-full=drop-oldest
	take
	take
	touch stall
	snapshot dump >paths &
	eventually listed_are state "writing waiting"
	refused "snapshot 2 is being dumped" snapshot drop 2
	for _ in 3 4 5; do
		snapshot take >/dev/null
	done
	expect "$(listed id)" "1 2 4 5" "queued, with one pushed out"
	rm stall
	wait $!
	expect "$(ids_on_disk | sort | xargs) $(wc -l <paths)" "1 2 2" "on disk, and paths given"
}

dump_is_nice() {
	[ "$(ps -L -o comm=,ni= -p "$recorder" | awk '$1 == "perf-dump" { print $2 }')" = "$1" ]
}

# The recorder is told to stop just before its dump lowers itself.
test_dump_at_exit_has_normal_priority() {
	need_root
	record_faulty
	take
	touch stall stall-nice
	kill -USR1 "$recorder"
	eventually test -d stalled
	kill -TERM "$recorder"
	eventually eval '! snapshot take >/dev/null 2>&1'
	rm stall-nice
	sleep 0.1
	rmdir stalled
	eventually test -d stalled
	eventually dump_is_nice "$(nice)"
	rm stall
}

test_stalled_log() {
	record_faulty --snapshot-window=1m
	touch stall-log
	take
	timeout 60 "$PERF" snapshot --pid "$recorder" dump >/dev/null
	eventually test -d stalled
	spin_and_take
	timeout 60 "$PERF" snapshot --pid "$recorder" dump >/dev/null
	accounted_for
	expect "$(grep -c Dump recorder.log)" 0 "messages meanwhile"
	rm stall-log
	stop
	expect "$(grep -c Dump recorder.log)" 2 "messages at the end"
	is_whole 2
}

kill_in_mid_dump() {
	record_faulty --switch-max-files=2 -N
	spin_and_take
	snapshot dump | xargs sha256sum >sums
	take
	touch stall
	snapshot dump >/dev/null 2>dump.err &
	eventually test -d stalled
	kill -9 "$recorder"
	! wait $! || fail "the dump succeeded"
	contains dump.err "went away before it had answered"
	expect "$(ids_on_disk)" 1 "on disk"
	sha256sum --quiet -c sums
	is_whole 1
	rm stall
}

test_kill_in_mid_dump() {
	kill_in_mid_dump
	expect_none "$(find . -name '.perf-snap*')" "hidden files"
}

test_kill_in_mid_dump_without_nameless_files() {
	touch no-tmpfile
	kill_in_mid_dump
	between "$(find . -name '.perf-snap*' | wc -l)" 1 2 "hidden files"
	record_faulty
	# Its recovery has hidden files of its own until it is done.
	stop
	expect_none "$(find . -name '.perf-snap*')" "hidden files after a restart"
}

limit_memory() {
	need_cgroup memory 'memory.@(max|limit_in_bytes)'
	need_no_sanitizer
	set_limit "$1"
	AS=("${IN_CGROUP[@]}")
}

set_limit() {
	echo "$1" >"$(compgen -G "$CGROUP/memory.@(max|limit_in_bytes)")"
}

# Unbounded, these snapshots would come to several times the limit.
outgrow_the_cgroup() {
	record --call-graph dwarf,32768 --snapshot-queue=100 "$@" -- "$ALPHA" spin 60
	AS=()
	between "$(status memory_cap)" $((8 << 20)) $((48 << 20)) "the cap"
	# A window soon has over 40% of the cap.
	until status_at_least "taken * .memory_cap * 0.4 | floor" $((200 << 20)); do
		sleep 0.4
		take
	done
	stop
	accounted_for
}

test_memory_cgroup() {
	limit_memory 64M
	outgrow_the_cgroup -z
}

test_memory_cgroup_near_its_limit() {
	limit_memory 160M
	"${AS[@]}" /usr/bin/python3 -c 'import time
ballast = b"x" * (90 << 20)
print("full", flush=True)
time.sleep(200)' >neighbour &
	eventually grep -q full neighbour
	outgrow_the_cgroup -z --snapshot-memory=1G
	contains recorder.log "lowered to .*M, as its cgroup has only"
	kill %1 || fail "the neighbour was killed"
}

test_memory_cgroup_too_small() {
	limit_memory 16M
	refused "memory cgroup has only .* raise its limit" \
		"${AS[@]}" "$PERF" record --snapshot-queue true
}

test_memory_cgroup_version_2() {
	local own

	need_mounts
	mkdir disk
	mount -t tmpfs none disk
	grep -q '^0::' /proc/self/cgroup || skip "cgroup version 2"
	# A made-up hierarchy, whose limit is one level up.
	mkdir -p disk/slice/unit
	echo max | tee disk/slice/unit/memory.{max,high} >disk/slice/memory.max
	echo $((500 << 20)) >disk/slice/memory.high
	printf 'anon %d\nfile %d\nshmem %d\n' $((80 << 20)) $((300 << 20)) $((20 << 20)) \
		>disk/slice/memory.stat
	echo "none $PWD/disk cgroup2 rw 0 0" >mounts
	echo 0::/slice/unit >cgroup
	# shellcheck disable=SC2016
	own='mount --bind cgroup /proc/$$/cgroup &&
		mount --bind mounts /proc/$$/mounts && exec "$@"'
	AS=(sh -c "$own" -)
	record -- sleep 60
	AS=()
	expect "$(status memory_cap)" $((100 << 20)) "a quarter of what is left"
}

test_low_descriptor_limit() {
	local limit=$((16 + $(nproc)))

	# The lowest with which it starts.
	until prlimit --nofile=$limit "$PERF" record --snapshot-queue -o probe true 2>err; do
		contains err "ulimit -n|Too many"
		limit=$((limit + 1))
	done
	AS=(prlimit "--nofile=$limit")
	record_shell --switch-max-files=9 --snapshot-window=1m
	AS=()
	spin_and_take
	clients 'peers = [connect() for _ in range(3)]
print("open", flush=True); time.sleep(60)' >silent &
	eventually grep -q open silent
	kill -USR1 "$recorder"
	eventually grep -q Dump recorder.log
	take
	stop
	accounted_for
	is_whole 1
	expect "$(grep -c 'lack symbols' recorder.log)" 0 "dumps without their binaries"
}

test_descriptors_run_out() {
	record_shell --snapshot-window=1m
	spin_and_take
	prlimit --pid "$recorder" --nofile=3:
	kill -USR1 "$recorder"
	eventually grep -q "Too many open files.*stays queued" recorder.log
	take &
	sleep 0.5
	prlimit --pid "$recorder" --nofile=500:
	wait $!
	accounted_for
	stop
	accounted_for
	is_whole 1
}

burst() {
	record_shell -N "$@"
	clients 'for _ in range(10000): print(ask(b"take\n").split("\n")[0])' >answers
	sed -n 's/^O//p' answers >acked
	expect "$(grep -cE '^(O[0-9]+$|Eno snapshot taken: the queue is full)' answers)" \
		10000 answers
	expect "$(status taken) $(status refused)" \
		"$(wc -l <acked) $(grep -c ^E answers)" "taken, refused"
}

test_burst() {
	burst
	between "$(wc -l <acked)" 1032 10000 "takes acknowledged"
	stop
	accounted_for
}

test_burst_that_drops_the_oldest() {
	burst --snapshot-full=drop-oldest
	stop
	expect "$(ids_on_disk | sort -n | paste -sd' ')" "$(seq -s' ' 9993 10000)" "on disk"
	contains recorder.log "snapshots pushed out: 9992"
}

test_fifty_clients() {
	local pids=()

	record_shell --snapshot-queue=100 --snapshot-window=1m
	run "$ALPHA spin 0.3 >cpu"
	suspend_recorder
	for i in $(seq 50); do
		{
			id=$(snapshot take)
			echo "$id" >>acked
			[ $((i % 2)) = 0 ] || snapshot dump "$id" >>paths
		} &
		pids+=($!)
	done
	eventually waiting_clients 50
	kill -CONT "$recorder"
	for pid in "${pids[@]}"; do
		wait "$pid"
	done
	expect "$(sort -u acked | wc -l) $(sort -u paths | wc -l) $(status queued)" \
		"50 25 25" "ids, paths, queued"
	accounted_for
	stop
	accounted_for
	is_whole 50
}

waiting_clients() {
	[ "$(grep -c "@perf-snapshot/[0-9]*/$recorder/" /proc/net/unix)" -gt "$1" ]
}

test_rude_clients() {
	record_shell --snapshot-queue=100 --snapshot-window=1m
	spin_and_take
	clients 'import random
random.seed(1)
silent = [connect() for _ in range(70)]
for peer in silent[::2]:
    peer.send(b"take unfinished")
for request in [b"", b"ta", b"list\n", b"dump 1\n"] * 10:
    with connect() as peer:
        peer.send(request)
for size in range(0, 40000, 400):
    assert ask(random.randbytes(size) + b"\n").startswith("E")
    print(ask(b"take\n").split()[0][1:]) if size % 4000 == 0 else None' >>acked
	eventually status_is written 1
	expect "$(wc -l <acked)" 11 "takes acknowledged"
	accounted_for
	is_whole 1
}

test_stale_socket() {
	record_shell
	# A socket that outlives its recorder's process, under a name of the same pid.
	clients 'other = socket.socket(socket.AF_UNIX)
other.bind("\0" + name + "0")
print("bound", flush=True)
time.sleep(60)' >bound &
	eventually grep -q bound ./bound
	expect "$(snapshot take)" 1 "an id beside a dead socket"
	stop_with KILL
	refused "is not a running" snapshot take
	expect "$(PERFCTL_RECORDER=$recorder "$BATCHES" lib snapshot)" ESRCH "the library's result"
	"$PERF" snapshot recover --discard >/dev/null

	record_shell_again
	spin_and_take
	stop
	accounted_for
	is_whole 1
}

test_fork_storm() {
	record_shell --snapshot-memory=8M --snapshot-window=5s
	echo "for i in 1 2 3 4; do $BETA churn 2500 & done; wait; touch calm" >&7
	until [ -e calm ]; do
		take
		between "$(status memory)" 0 $((8 << 20)) memory
		sleep 0.2
	done
	spin_and_take
	eventually status_is tasks 1
	stop
	accounted_for
	LOSSY=1 is_whole "$(tail -n 1 acked)"
}

test_wall_clock_steps() {
	local day=86400

	need_tracepoints
	record_faulty --snapshot-window=1m --snapshot-after=200ms --switch-max-files=2 \
		--snapshot-on-event=sched:sched_process_exec --filter 'filename == "/bin/true"'
	run "$ALPHA spin 0.3 >cpu; /bin/true"
	eventually status_is taken 1
	echo 1 >acked
	for step in $((400 * day)) $((-400 * day)); do
		ln -sfn -- $step clock-step
		run /bin/true
		take
		between "$(listed time | awk '{ print $NF }') - $(date +%s)" \
			$((step - 30)) $((step + 1)) "the take's time of day"
	done
	expect "$(status suppressed)" 2 "triggers within the interval"
	accounted_for
	stop
	expect "$(ids_on_disk | sort | paste -sd' ')" "2 3" "the files kept, which are the latest"
	contains recorder.log "files rotated away: 1"
	is_whole 2
	is_whole 3
	script perf.data.*.3 -F tod >dates
	between "$(date +%s) - $(date -d "$(tail -n 1 dates)" +%s)" \
		$((400 * day)) $((400 * day + 100)) "the samples' time of day"
}

shopt -s extglob
main "$@"
