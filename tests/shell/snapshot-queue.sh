#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Taking, listing, dumping and dropping; a full queue; and the end of the recorder.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

test_take_list_dump_drop() {
	echo precious >perf.data
	record_shell
	run "$ALPHA spin 0.3 >/dev/null"
	before=$(date +%Y%m%d%H%M%S)
	expect "$(snapshot take first)" 1 id
	after=$(date +%Y%m%d%H%M%S)
	kill -USR2 "$recorder"
	eventually status_is queued 2
	expect "$(snapshot take)" 3 id
	expect "$(listed trigger)" "command signal command" triggers
	snapshot list >table
	contains table '^ +1 .* command .* queued +first$'
	expect_none "$(files)" "files before a dump"

	count=$(listed samples | cut -d' ' -f1)
	sleep 1.1
	file=$(umask 0; snapshot dump 1)
	[[ $file =~ ^$PWD/perf\.data\.([0-9]{14})[0-9]{2}\.1\.first$ ]] || fail "name: $file"
	between "${BASH_REMATCH[1]}" "$before" "$after" "the time in the name"
	expect "$(stat -c %a "$file")" 600 mode
	expect "$(samples "$file")" "$count" samples
	expect "$(status oversized)" 0 "files over a limit that was not set"

	refused "no snapshot has the id '1'" snapshot drop 2 1
	refused "no snapshot has the id 'x'" snapshot dump x
	refused "no ids given" snapshot drop
	snapshot drop 2
	expect "$(listed id)" 3 "ids left"
	kill -USR1 "$recorder"
	eventually status_is queued 0
	expect "$(files | wc -l) $(status dropped) $(cat perf.data)" "2 1 precious" "the outcome"
}

test_whole_window_and_no_gap() {
	local n=0

	record --snapshot-window=1s -- "$ALPHA" spin 30
	sleep 1.3
	for _ in 1 2 3; do
		snapshot take >/dev/null
		sleep 0.3
	done
	expect "$(listed span)" "1 1 1" spans
	for file in $(snapshot dump); do
		n=$((n + 1))
		script "$file" --ns -F time | tr -d ' :' >"times.$n"
		between "$(tail -n 1 "times.$n") - $(head -n 1 "times.$n")" 0.9 1 \
			"the samples' span"
	done
	expect $n 3 files
	# Where two overlap they are the same, though one lived through a take there.
	awk -v from="$(head -n 1 times.2)" '$1 >= from' times.1 >overlap
	between "$(wc -l <overlap)" 100 800 "overlapping samples"
	head -n "$(wc -l <overlap)" times.2 | cmp - overlap
	expect "$(status lost_ring)" 0 "lost records"
	stop
}

# perf report and perf script take the percentages of --time from these.
test_header_has_the_samples_span() {
	record_shell
	run "$ALPHA spin 0.2 >/dev/null"
	capture
	script "$file" -F time | tr -d ' :' >stamps
	"$STOCK" report --header-only -i "$file" >header
	expect "$(sed -nE 's/^# time of (first|last) sample : //p' header | xargs)" \
		"$(head -n 1 stamps) $(tail -n 1 stamps)" "the times of the first and last samples"
}

test_take_touches_no_file() {
	record_shell
	run "$ALPHA spin 0.3 >/dev/null"
	sleep 1
	strace -f -y -o trace -p "$recorder" 2>strace.log &
	sleep 0.5
	grep -q attached strace.log || skip "the right to ptrace"
	snapshot take >/dev/null
	kill -USR2 "$recorder"
	eventually status_is queued 2
	kill $!
	wait $! || true
	contains trace accept4
	# The takes' lines come later, from a thread of their own. The store is memory.
	logger=$(thread_named "$recorder" perf-logger)
	! grep -v -e "^$logger " -e "<$STORES/" trace |
		grep -E '^[0-9]+ +[a-z]*(open|stat|getdents|ioctl|sync)|</' ||
		fail "a take touched the above"
}

# shellcheck disable=SC2016 # not to be expanded
test_labels_stay_text() {
	record_shell
	snapshot take '../up "and" \ $(away) é' >/dev/null
	snapshot take ' two' words $'\r\n' >/dev/null
	expect "$(snapshot list -j | jq -r .label | paste -sd'|')" \
		'../up "and" \ $(away) é|two words' labels
	snapshot dump >/dev/null
	expect "$(files | cut -d. -f4- | paste -sd'|')" \
		'1..._up__and______away__é|2.two_words' names
	refused "control characters" snapshot take $'a\ndump'
	refused "at most 64 bytes" snapshot take "$(printf %065d 0)"
}

test_never_overwrites() {
	local time

	record_shell
	snapshot take >/dev/null
	time=$(snapshot list -j | grep -oP '"time":\K[0-9]+\.[0-9]{2}')
	name=perf.data.$(date -d "@${time%.*}" +%Y%m%d%H%M%S)${time#*.}.1
	echo precious >"$name"
	file=$(snapshot dump)
	expect "$(cat "$name")" precious "the file that had the name"
	expect "$(files | wc -l)" 2 files
	script "$file"
}

take_five() {
	record_shell --snapshot-queue=2 "$@"
	for _ in 1 2 3 4 5; do
		snapshot take >/dev/null 2>>take.err || echo refused >>refusals
	done
}

test_full_dumps_the_oldest() {
	take_five
	eventually status_is written 3
	expect "$(files | cut -d. -f4 | paste -sd' ') | $(listed id)" \
		"1 2 3 | 4 5" "on disk | queued"
}

test_full_drops_the_oldest() {
	take_five --snapshot-full=' Drop-Oldest'
	expect "$(files)|$(listed id)|$(status pushed_out)" "|4 5|3" "on disk|queued|pushed out"
}

test_full_refuses() {
	take_five --snapshot-full=refuse
	expect "$(listed id)|$(status refused)|$(wc -l <refusals)" "1 2|3|3" "queued|refused|errors"
	contains take.err "the queue is full"
	kill -USR2 "$recorder"
	eventually grep -q "no snapshot taken" recorder.log
}

test_max_files() {
	take_five --switch-max-files 2
	snapshot dump >/dev/null
	expect "$(files | cut -d. -f4 | paste -sd' ')|$(status rotated)" "4 5|3" "on disk|rotated"
}

test_signals_write_the_queue() {
	for signal in INT TERM HUP; do
		record -- sleep 60
		snapshot take >/dev/null
		kill -USR2 "$recorder"
		stop_with $signal
		expect "$(files | cut -d. -f4 | paste -sd' ')" "1 2" "files after SIG$signal"
		rm perf.data.*
	done
}

test_exit_status_tells_of_a_lost_queue() {
	local statuses=()

	for spoil in true 'rmdir out && touch out'; do
		rm -rf out && mkdir out
		record -o out/perf.data -p $$
		snapshot take >/dev/null
		eval "$spoil"
		kill -TERM "$recorder"
		wait "$recorder" || statuses+=($?)
	done
	expect "${statuses[*]}" "143 199" "the statuses with the queue written and lost"
}

test_exit_adds_the_window_if_nothing_was_taken() {
	local status=0

	"$PERF" record --snapshot-queue -F 1000 sh -c "$ALPHA spin 0.3 >cpu; exit 7" \
		2>recorder.log || status=$?
	expect $status 7 "exit status"
	matches_cpu_time "$(samples "$(files)" spin_alpha)" "$(cat cpu)" samples
}

test_exit_adds_nothing_after_a_take() {
	record_shell
	snapshot drop "$(snapshot take)"
	snapshot take >/dev/null
	echo exit >&7
	wait "$recorder"
	expect "$(files | cut -d. -f4)" 2 files
}

test_a_killed_workload_adds_the_window() {
	record_shell
	snapshot take >/dev/null
	run "$ALPHA spin 0.3 >cpu"
	echo 'kill -TERM $$' >&7
	wait_for_recorder
	expect "$(files | wc -l)" 2 files
	matches_cpu_time "$(samples "$(files | tail -n 1)" spin_alpha)" "$(cat cpu)" samples
}

# As when a wrapper script passes on the status of a program that crashed.
test_a_failed_workload_adds_the_window() {
	record_shell
	snapshot take >/dev/null
	run "$ALPHA spin 0.3 >cpu"
	echo 'exit 139' >&7
	wait "$recorder" || echo $? >exit-status
	expect "$(cat exit-status)" 139 "exit status"
	matches_cpu_time "$(samples "$(files | tail -n 1)" spin_alpha)" "$(cat cpu)" samples
}

test_a_stopped_workload_has_not_ended() {
	record -- sleep 60
	pkill -STOP -P "$recorder"
	sleep 0.3
	expect "$(snapshot take)" 1 id
	pkill -CONT -P "$recorder"
	stop
}

test_failed_exec() {
	refused "No such file" "$PERF" record --snapshot-queue ./absent
	expect_none "$(files)" files
}

main "$@"
