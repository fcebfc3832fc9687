#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --snapshot-exec runs a command for each file, and no command can harm the recording.
# shellcheck disable=SC2016 # the commands are for the recorder's shell
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# program NAME <SCRIPT
program() {
	{ echo '#!/bin/sh'; cat; } >"$1"
	chmod +x "$1"
}

has_lines() {
	[ "$(grep -cs '' "$1")" = "$2" ]
}

is_gone() {
	! grep -qsE '^State:\s+[^Z]' "/proc/$1/status"
}

test_path_and_facts_are_data() {
	local label='$(touch x);`touch x` "q"' time

	mkdir 'a b'
	program upload <<-'EOF'
	printf '%s|' "$@" "$PERF_SNAPSHOT_ID" "$PERF_SNAPSHOT_TRIGGER" "$PERF_SNAPSHOT_CAUSE" \
		"$PERF_SNAPSHOT_LABEL" "$PERF_SNAPSHOT_TIME" "$(stat -c %s "$3")" >got
	EOF
	record_shell -o 'a b/$(touch x)' --snapshot-exec="./upload --to 'the bucket'"
	snapshot take "$label" >/dev/null
	time=$(snapshot list -j | grep -oP '"time":\K[0-9.]+')
	file=$(snapshot dump)
	eventually status_is exec_succeeded 1
	expect "$(cat got)" "--to|the bucket|$file|1|command||$label|$time|$(stat -c %s "$file")|" \
		"what the command got"
	[ ! -e x ] || fail "a label or a path was run"
}

test_last_snapshot_and_exit_status() {
	local status=0

	mkdir copies
	"$PERF" record --snapshot-queue --snapshot-exec='sleep 0.2; cp "$1" copies; exit 9' \
		-- sh -c 'exit 7' 2>recorder.log || status=$?
	expect $status 7 "exit status"
	cmp perf.data.* copies/perf.data.*
	contains recorder.log 'failed with exit status 9 '
}

test_rotation_waits_for_commands() {
	mkdir copies
	record_shell -N --snapshot-queue=20 --switch-max-files=2 \
		--snapshot-exec='flock -s gate cp "$1" copies'
	exec 9>gate
	flock 9
	clients 'for _ in range(18): ask(b"take\n")'
	snapshot dump >paths
	exec 9>&-
	eventually status_is rotated 16
	eventually status_is exec_running 0
	expect "$(find copies -type f | wc -l)" 18 "files that the command got"
	expect "$(files | cut -d. -f4 | sort | xargs)" "17 18" "files that stay"

	snapshot take >/dev/null
	stop
	expect "$(files | cut -d. -f4 | sort | xargs)" "18 19" "files after the exit"
}

test_inherits_nothing() {
	program look <<-'EOF'
	exec >got
	ls /proc/self/fd | paste -sd' '
	nice
	chrt -p $$ | grep -o 'SCHED_.*'
	grep -E '^Sig(Blk|Ign)' /proc/self/status | grep -o '......$'
	EOF
	need_root
	chrt -f 1 true || skip "real-time priority"
	AS=(chrt -f 1 nice -n -5)
	record_shell --snapshot-exec="$PWD/look"
	capture
	eventually status_is exec_succeeded 1
	# The fourth descriptor is that of ls itself.
	expect "$(paste -sd'|' got)" "0 1 2 3|0|SCHED_OTHER|000000|000000" "the command's state"
}

test_failures_are_counted_and_floods_cut() {
	record_shell --snapshot-exec='seq 100000; echo "no route" >&2; false'
	capture
	eventually status_is exec_failed 1
	contains <(status exec_last_error) "${file##*/} failed with exit status 1: no route"
	expect "$(grep -c ' says: ' recorder.log)" 10 "lines of output"
	contains recorder.log 'said 99991 more lines'
	expect_none "$(pgrep -P "$recorder" -r Z || true)" zombies
	run true
}

test_mistyped_program_shows_at_once() {
	record_shell --snapshot-exec='./uplaod --now'
	eventually grep -q "no program './uplaod'" recorder.log
	refused "takes a shell command" "$PERF" record --snapshot-queue --snapshot-exec=' ' true
	refused "need --snapshot-queue" "$PERF" record --snapshot-exec=true true
}

test_overdue_command_is_killed_whole() {
	record_shell --snapshot-exec-timeout=300ms \
		--snapshot-exec='(trap "" TERM; exec sleep 100) & echo $! >pid; wait; :'
	capture
	eventually status_is exec_timed_out 1
	eventually is_gone "$(cat pid)"
	contains recorder.log 'killed after .*--snapshot-exec-timeout'
}

test_hung_commands_hold_nothing_up() {
	record_shell -N --snapshot-queue=20 --snapshot-exec='echo $$ >>pids; exec sleep 100; :'
	clients 'for _ in range(18): ask(b"take\n")'
	expect "$(snapshot dump | wc -l)" 18 files
	expect "$(status exec_running) $(status exec_waiting)" "16 2" "running and waiting"
	snapshot take >/dev/null
	stop
	has_lines pids 19 || fail "not every file got its command"
	expect "$(grep -c 'as other files were waiting' recorder.log)" 3 "commands displaced"
	contains recorder.log 'commands killed as overdue: 19 '
	while read -r pid; do
		is_gone "$pid" || fail "$pid is left"
	done <pids
}

test_program_on_a_hung_file_system() {
	local server

	need_mounts
	command -v bindfs >/dev/null || skip bindfs
	mkdir real remote
	cp /bin/true real/upload
	bindfs -f real remote &
	server=$!
	eventually mountpoint -q remote
	kill -STOP $server
	record_shell --snapshot-exec="$PWD/remote/upload" --snapshot-exec-timeout=200ms
	capture
	capture
	eventually status_is exec_timed_out 2
	kill -CONT $server
	capture
	eventually status_is exec_succeeded 1
	stop
	umount remote
}

main "$@"
