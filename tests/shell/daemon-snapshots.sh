#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The snapshot queue under perf daemon; the examples, the unit and the guide.
# shellcheck source=tests/shell/daemon-lib.sh
. "$(dirname "$0")/daemon-lib.sh"

need_pressure() {
	need_root
	grep -qs some /proc/pressure/cpu || skip /proc/pressure
}

test_signal_session_and_listing() {
	local file count

	start '[session-a]' "run = $QUEUE=2 --snapshot-full=refuse $ALPHA spin 100" \
		'[session-b]' "run = $QUEUE sleep 100" '[session-c]' "run = $PLAIN sleep 100"
	sleep 0.5
	expect "$(daemon signal --session a)" "signal 12 sent to session 'a [$(pid_of a)]'" signal
	expect "$(session a take 'by name')" 2 id
	refused 'refused the take' daemon signal --session a
	expect "$(session a list -j | jq -r .trigger | paste -sd' ')" 'signal command' triggers
	expect "$(session b status -j | jq .pid)" "$(pid_of b)" "b's pid"

	expect "$(daemon | grep -c queue:)" 2 queues
	shows '^  queue:   2 of 2 queued, 2 taken, 0 written, 1 refused' || fail "$(cat listing)"
	expect "$(daemon -x'|' | cut -d'|' -f2,9- | paste -sd' ')" \
		'daemon a|running|2|2 b|running|0|8 c' 'with -x'

	session a drop 1
	count=$(session a list -j | field samples)
	file=$(session a dump)
	expect "$(dirname "$file")" "$PWD/base/session-a" folder
	between "$count" 50 100000 "samples in the queue"
	between "$(samples "$file" spin_alpha)" "$count * 0.8" "$count" "samples in the file"

	refused "session 'd' not found" session d list
	refused 'is not a running .perf record --snapshot-queue' session c list
	refused 'not both' session a list --pid 1
	refused 'need --session' "$PERF" snapshot list --config conf
}

test_reload_and_stop_write_first() {
	local pid

	start '[session-a]' "run = $QUEUE sleep 100" '[session-b]' "run = $QUEUE sleep 100" \
		'[session-c]' "run = $QUEUE sleep 100"
	daemon signal
	daemon signal
	pid=$(pid_of a)
	config '[session-a]' "run = $QUEUE=3 sleep 100" '[session-c]' "run = $QUEUE sleep 100"
	eventually has_replaced a "$pid"
	expect "$(dumps a | wc -l)" 2 'files of the changed session'
	eventually grep -q "session 'b' stopped" base/output
	expect "$(dumps b | wc -l)" 2 'files of the removed session'
	expect "$(dumps c | wc -l)" 0 'files of the unchanged session'
	daemon stop
	expect "$(dumps c | wc -l)" 2 'files after the stop'
	script "$(dumps c | tail -n 1)" >/dev/null
}

test_stop_tells_of_lost_snapshots() {
	mkdir out
	start '[session-a]' "run = $QUEUE -o $PWD/out/perf.data sleep 100"
	daemon signal
	rm -r out && touch out
	refused "session 'a': .*snapshots left for" daemon stop
}

test_a_loss_is_told_on_a_full_disk() {
	need_mounts
	mkdir disk
	mount -t tmpfs -o size=1m none disk
	ln -s disk base
	head -c 2M /dev/zero >disk/filler 2>/dev/null || true
	start '[session-a]' "run = $QUEUE sleep 100"
	expect "$(session a take)" 1 id
	refused "session 'a': .* may need recovery" daemon stop
}

test_a_restart_loses_nothing() {
	"$ALPHA" spin 30 >/dev/null &
	start '[session-a]' "run = $QUEUE -p $!"
	sleep 0.2
	expect "$(session a take)" 1 id
	expect "$(dirname "$(session a status -j | field store)")" "$STORES" "the store's place"
	expect "$(stat -c %a base/session-a/output)" 600 "the log's mode"
	kill -9 "$(pid_of a)"
	eventually shows 'signal 9; its queue may need recovery'
	eventually grep -q 'Recovered .*[.]1 ' base/session-a/output
	expect "$(script "$(dumps a | head -n 1)" -F comm | sort -u | xargs)" alpha "what it has"
}

test_a_loss_outlives_a_killed_daemon() {
	mkdir out
	start '[session-a]' "run = $QUEUE -o $PWD/out/perf.data sleep 100"
	daemon signal
	rm -r out && touch out
	pid=$(pid_of a)
	kill -9 "$(pid_of daemon)"
	eventually is_gone "$pid"
	start
	contains base/output "session 'a' had ended with: .*snapshots left for"
}

test_a_removed_folder_is_made_again() {
	start '[session-a]' "run = $QUEUE sleep 100"
	daemon signal
	pid=$(pid_of a)
	rm -r base/session-a
	eventually has_replaced a "$pid"
	expect "$(dumps a | wc -l)" 1 files
	expect "$(session a take)" 1 id
}

test_no_answer_is_no_success() {
	start '[session-a]' "run = $QUEUE sleep 100"
	pid=$(pid_of a)
	kill -STOP "$pid"
	refused 'no answer' daemon signal
	refused 'still waiting' timeout 7 "$PERF" snapshot --pid "$pid" status
	kill -CONT "$pid"
	config
	eventually is_gone "$pid"
	! daemon ping || fail "a ping with no session"
}

test_replaced_binary() {
	cp "$ALPHA" app
	start '[session-a]' "run = $QUEUE $PWD/app spin 100"
	sleep 1
	daemon signal
	cp "$BETA" new && mv new app
	daemon stop
	"$STOCK" --buildid-dir base/session-a/.debug script -i "$(dumps a)" -F ip,sym >symbols
	contains symbols spin_alpha
}

# finds_the_cache FILE: perf report and perf archive do, with no option
finds_the_cache() {
	report -i "$1" --sort sym
	contains rows spin_alpha
	PERF_EXEC_PATH=$BUILD/libexec/perf-core PATH=$(dirname "$PERF"):$PATH \
		"$PERF" archive "$1" >/dev/null
	mkdir unpacked
	tar xf "$1.tar.bz2" -C unpacked
	"$STOCK" --buildid-dir unpacked script -i "$1" -F ip,sym >symbols
	contains symbols spin_alpha
	rm -r unpacked
}

test_readers_find_the_sessions_cache() {
	mkdir far
	cp "$ALPHA" app
	start '[session-a]' "run = $QUEUE -o $PWD/far/perf.data $PWD/app spin 100"
	sleep 1
	daemon signal
	rm app
	daemon stop
	finds_the_cache far/perf.data.*.1

	# As when a session's folder is copied from a device.
	mv base/session-a moved
	mv far/perf.data.*.1 moved/snapshot
	finds_the_cache moved/snapshot
	rm -r moved/.debug
	refused "no cache has the binaries" "$PERF" archive moved/snapshot
}

test_event_trigger_and_group() {
	need_tracepoints
	cp "$PERF" perf
	chmod 755 .
	umask 022
	config
	umask 027
	start '[session-a]' "run = $QUEUE --snapshot-group=65534 --snapshot-min-interval=1s \\" \
		"  --snapshot-on-event=sched:sched_process_exec \\" \
		"  --filter 'filename == \"/bin/true\"' \\" \
		"  sh -c '/bin/true; exec sleep 100'"
	eventually shows '1 taken'
	expect "$(session a list -j | jq -r .trigger)" event trigger
	local member=(setpriv --reuid 65534 --regid 65534 --clear-groups
		./perf snapshot --config conf --session a)

	expect "$("${member[@]}" take)" 2 "a member's take"
	refused 'may only take' "${member[@]}" list
}

# Neither a label nor a command's output can pass for the recorder's own last words.
# shellcheck disable=SC2016 # for the recorder's shell
test_command_and_log_of_a_session() {
	local file

	start '[session-a]' \
		"run = $QUEUE --snapshot-disk=1G \\" \
		"--snapshot-exec='echo Usage: perf; cp \"\$1\" copy' \\" \
		'sleep 100'
	file=$(session a dump "$(session a take)")
	eventually grep -q succeeded base/session-a/output
	cmp "$file" base/session-a/copy
	session a take 'snapshots lost, as they could not be written' >/dev/null
	eventually grep -q 'Take 2' base/session-a/output
	printf '[daemon]\nbsae = 1\n' >>conf
	eventually grep -q "no key 'bsae'" base/output
	expect_none "$(grep -hvE '^\[[-0-9]{10} [:.0-9]{15}\] ' base/{,session-a/}output)" \
		"lines with no time"

	kill -9 "$(pid_of daemon)" "$(pid_of a)"
	start
	expect_none "$(grep 'had ended with' base/output)" "word of a loss"
}

# run_example NAME FILES
run_example() {
	local round

	need_pressure
	ALL_TASKS=1 LOSSY=1
	mkdir base
	sed "s|/var/lib/perf-daemon|$PWD/base|" "$ROOT/Documentation/examples/$1.conf" >conf
	for round in 1 2; do
		start
		expect_none "$(cat start.err)" warnings
		"$ALPHA" spin 1 >cpu
		for _ in $(seq $(($2 / 2 + 2))); do
			session flight take "round$round" >/dev/null
		done
		daemon stop
	done
	expect "$(dumps flight | wc -l)" "$2" 'files after two runs'
	# At 99 Hz, a task that shares its CPU gets its part of the samples only roughly.
	between "$(samples "$(dumps flight | grep round2 | tail -n 1)" spin_alpha)" \
		"$(cat cpu) * 0.07 - 8" "$(cat cpu) * 0.13 + 8" samples
}

test_small_device_example() {
	run_example small-device 8
	expect_none "$(find base -path '*/.debug/*' -type f)" 'cached binaries'
	between "$(du -sk base | cut -f1)" 1 $((32 * 1024)) 'KiB on disk'
}

test_server_example() {
	run_example server 32
}

test_systemd_unit() {
	command -v systemd-analyze >/dev/null || skip systemd-analyze
	need_checkout
	need_pressure
	mkdir base
	sed "s|/var/lib/perf-daemon|$PWD/base|" \
		"$ROOT/Documentation/examples/small-device.conf" >conf
	sed "s|@PERF@|$PERF|; s|@CONFIG@|$PWD/conf|" \
		"$ROOT/tools/dev/perf-daemon.service.in" >a.service
	systemd-analyze verify --man=no ./a.service >verdict 2>&1 || fail "$(cat verdict)"
	! grep a.service verdict || fail 'systemd has remarks'

	# Its commands, as systemd would run them.
	sh -c "exec $(sed -n 's/^ExecStart=//p' a.service)" >log &
	eventually eval 'is_up flight 2>/dev/null'
	MAINPID=$! sh -c "$(sed -n 's/^ExecReload=//p' a.service)"
	eventually grep -q 'config reloaded' log
	daemon signal
	sh -c "$(sed -n 's/^ExecStop=-//p' a.service)"
	wait $!
	[ -n "$(dumps flight)" ] || fail 'nothing was written'
}

test_guide() {
	need_pressure
	trap end_daemon EXIT
	ln -s "$ROOT/Documentation" .
	mkdir bin
	ln -s "$PERF" bin/perf
	blocks "$ROOT/Documentation/guide-unattended.md" sh |
		sed "s|/etc/perf-daemon.conf|conf|; s|/var/lib/perf-daemon|$PWD/base|
		     /^cp /a sed -i 's|/var/lib/perf-daemon|$PWD/base|' conf" >guide
	! grep -wE 'take|signal' guide || fail 'the guide takes by hand'
	PATH=$PWD/bin:$PATH bash -e guide >out 2>err || fail "$(cat out err)"
	contains out 'Recovered .*[.]cpu-pressure '
	contains out '^Trigger: pressure'
	contains out '^Culprit: .*sha256sum'
	contains <(zcat incident.pb.gz | strings) sha256sum
}

main "$@"
