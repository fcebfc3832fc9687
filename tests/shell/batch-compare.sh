#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf batch compare, and diff with several runs. Only exact counts and gross times decide a test.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# judges STATUS COMMAND OPTION...: leaves the lines in 'out', and the messages in 'log'
judges() {
	local status=0

	"${AS[@]}" "$PERF" batch "$2" -j "${@:3}" >out 2>log || status=$?
	[ $status = "$1" ] || fail "status $status, not $1, of ${*:2}: $(cat log out)"
}

# touching PAGES: a command whose batches each have that many faults
touching() {
	echo "$BATCHES lib repeat=60 begin=rx touch=$1 end=2"
}

# store FILE STEP...
store() {
	"$PERF" batch record --quiet -o "$1" -e task-clock,page-faults:u -- "$BATCHES" lib "${@:2}"
}

test_exact_counts() {
	judges 1 compare -e page-faults -t 2 "$(touching 100)" "$(touching 105)"
	expect "$(pick out '.label, .old, .new, .low, .high, .verdict, .new_runs, .new_count')" \
		"rx 100 105 5 5 regression 8 480" "the line, at the first look"
	contains log "^perf batch: 8 runs of each command in"
	judges 0 compare -e page-faults -t 6 --runs 2 "$(touching 100)" "$(touching 105)"
	expect "$(pick out '.verdict, .old_runs')" "higher 2" "below the threshold"
	judges 0 compare -q -e page-faults -t 0 --per-item "$(touching 100)" "$(touching 100)"
	expect "$(pick out '.old, .verdict')" "50 same" "like against like"
	expect_none "$(cat log)" "messages with -q"
	expect "$(find . -type f | sort | xargs)" "./log ./out" files
}

test_turns_in_random_order() {
	judges 0 compare --runs 40 -e page-faults 'printf o >>order' 'printf n >>order'
	expect "$(wc -c <order) $(fold -w2 order | sort -u | xargs)" "80 no on" \
		"runs, and their pairs"
}

# The truth is stock perf's count of the same command.
test_a_command_without_marks_is_one_batch() {
	local command stock

	need_nobody
	"$STOCK" stat -j -o stock -e page-faults:u "$BATCHES" lib touch=1000
	stock=$(grep '^{' stock | jq '."counter-value" | tonumber')
	command="$BATCHES lib touch"
	judges 1 compare --runs 4 -t 10 -e page-faults:u "$command=1000" "$command=2000"
	expect "$(pick out '.label, .old_count')" "whole command 4" "the label and its batches"
	between "$(pick out .old)" "$stock - 8" "$stock + 8" faults
	between "$(pick out '.new - .old')" 995 1005 "more faults"

	judges 1 compare --runs 4 -t 10 -e page-faults:u "$command=1; :" "$command=1000 | cat"
	between "$(pick out '.new - .old')" 1000 1500 "more faults, in a shell's children"
	judges 2 compare --runs 2 -t 10 -e page-faults:u "$(touching 1)" true
	contains log "nothing could be compared"
}

test_events_and_record_options() {
	judges 0 compare --runs 2 -e ' Duration, page-faults' --all-user -e minor-faults \
		--pre 'echo >>pre' 'sleep 0.05' 'sleep 0.05'
	expect "$(pick out .event) $(wc -l <pre)" "duration page-faults minor-faults 4" \
		"events, and runs of --pre"
	between "$(pick out 'select(.event == "duration").old')" 0.05 30 seconds
	judges 0 compare --runs 2 -e duration true /bin/true
	expect "$(pick out .event)" duration events
	judges 2 compare -e page-faults,software/config=999/ true /bin/true
	contains log "cannot be counted here"
	judges 2 compare --no-such-option true /bin/true
	contains log "unknown option"
}

test_the_control_fd() {
	local steps="5,6 repeat=5 begin=rx"

	open_control
	judges 1 compare --runs 3 -t 10 -e page-faults:u --control fd:5,6 \
		"$BATCHES $steps touch=100 end" "$BATCHES $steps touch=200 end"
	expect "$(pick out '.label, .old_count')" "rx 15" "the label and its batches"
}

test_a_failing_command() {
	judges 2 compare true 'echo out; echo broken >&2; exit 3'
	contains log "^broken$"
	contains log "run 1 of the new command failed with status 3"
	expect_none "$(cat out)" output
	judges 2 compare 'echo >>runs; wc -l <runs | grep -qv 3' true
	contains log "run 3 of the old command failed"
	judges 2 compare ./absent true
	contains log "No such file"
	judges 2 compare true "$BATCHES lib crash"
	contains log "status 137"
	judges 2 compare --runs 2 --timeout 300 true 'sleep 100'
	contains log "did not end within --timeout"
}

test_a_command_that_wants_the_terminal() {
	command -v script >/dev/null || skip script
	timeout -s KILL 20 script -qec "$PERF batch compare true 'stty -F /dev/tty sane'" \
		/dev/null >log || echo $? >status
	expect "$(cat status)" 2 status
	contains log /dev/tty
}

test_two_runs_pass_no_gross_change() {
	store a1 repeat=60 begin=rx touch=10 end=1
	store a2 repeat=60 begin=rx touch=12 end=1
	store b1 repeat=60 begin=rx touch=20 end=1
	store b2 repeat=60 begin=rx touch=40 end=1
	judges 2 diff -e page-faults:u -t 2 --old a1,a2 --new b1,b2
	expect "$(pick out .verdict)" "needs more runs" verdict
}

test_a_file_is_private() {
	install -m 644 /dev/null empty
	store empty begin=rx end=1
	expect "$(stat -c %a empty)" 600 mode
}

test_lost_batches_do_not_pass() {
	judges 2 compare --runs 2 -e page-faults -t 5 "$(touching 1)" \
		"$BATCHES lib repeat=10 begin=rx touch=1 end begin=$(printf %065d 0)"
	expect "$(pick out .verdict)" "too many unmeasured" verdict
	contains log "^the new command: 20 "
}

# A time is never surely below a threshold of 0, so only the limit ends this.
test_the_time_limit() {
	"$PERF" batch compare -j -e duration -t 0 --time-limit 300ms 'sleep 0.1' 'sleep 0.1' \
		>out 2>log || [ $? = 1 ]
	expect "$(pick out .old_runs)" 2 runs
}

is_gone() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

test_signals_leave_nothing() {
	local signal status pid

	for signal in INT TERM KILL; do
		rm -f pid
		: >runs
		# shellcheck disable=SC2016 # for the command's shell
		env --default-signal=INT "$PERF" batch compare -j -e page-faults true \
			'echo >>runs; [ $(wc -l <runs) -lt 4 ] ||
				{ echo $$ >pid; exec sleep 100; }' \
			>out 2>log &
		pid=$! status=0
		eventually test -s pid
		kill -$signal $pid
		wait $pid || status=$?
		expect "$(kill -l $status)" $signal "the signal in the status"
		eventually is_gone "$(cat pid)"
		[ $signal = KILL ] || expect "$(pick out .new_runs)" 3 "runs so far"
		expect "$(find . -type f | sort | xargs)" "./log ./out ./pid ./runs" files
	done
}

test_refusals() {
	refused "each in quotes" "$PERF" batch compare true
	refused "each in quotes" "$PERF" batch compare true ' '
	refused "commands in quotes" "$PERF" batch compare touch ran true /bin/true
	[ ! -e ran ] || fail "a stray word was run"
	refused "from 2 to 10000" "$PERF" batch compare --runs 1 true /bin/true
	refused "with a unit" "$PERF" batch compare --time-limit 5 true /bin/true
	refused "keep files" "$PERF" batch compare -o file true /bin/true
	refused "both --old and --new" "$PERF" batch diff --old a,b
	refused "lists with commas" "$PERF" batch diff --old a b --new c
}

test_diff_of_several_runs() {
	local pages

	for pages in 98 100 102 103 118 120 122; do
		store $pages repeat=60 begin=rx touch=$pages end
	done
	judges 1 diff -e page-faults -t 2 --old 98,100,102 --new '118, 120' --new 122
	# Student's t for 4 degrees of freedom is 4.604, and each side's variance is 4.
	between "$(pick out .low)" "20 - 4.605 * (8 / 3) ^ 0.5" "20 - 4.603 * (8 / 3) ^ 0.5" low
	expect "$(pick out '.old, .new, .old_runs, .new_count')" "100 120 3 180" line
	judges 0 diff -e page-faults -t 2 --old 98,100,102 --new 103
	expect "$(pick out .verdict)" unclear "a step within the noise between runs"
	judges 1 diff -e page-faults -t 2 --old 100,./100 --new 103
	contains log "given twice"
	judges 2 diff --old 98,absent --new 100,102
	contains log "cannot open 'absent'"
}

# Each label alone would have a sure change.
test_lines_share_the_risk() {
	local pages

	for pages in 98 100 102 108 110 112; do
		store $pages repeat=5 number=0 repeat=30 numbered touch=$pages end
	done
	judges 1 diff -e page-faults -t 2 --old 98,100,102 --new 108,110,112 -l 7
	judges 0 diff -e page-faults -t 2 --old 98,100,102 --new 108,110,112
	expect "$(grep -c unclear out)" 30 "unclear lines"
}

test_labels_that_come_and_go() {
	local common=(repeat=20 begin=rx touch=10 end) i

	for i in 1 2 3; do
		store with$i begin=retry end "${common[@]}"
		store without$i "${common[@]}"
	done
	judges 0 diff -e page-faults -t 2 --old with1,without1 --new without2,without3
	judges 2 diff -e page-faults -t 2 --old with1,with2 --new without2,without3
	contains log "lacks labels"
	judges 2 diff -e page-faults -t 2 --old with1,with2 --new with3,without2,without3
	expect "$(pick out .verdict)" "too few runs same" verdicts
}

# Under another name, and varying within a run, faults are a count that may depend on the machine.
test_single_runs_leave_a_small_change_open() {
	local pages

	for pages in 1000 1050 1200; do
		"$PERF" batch record --quiet -o $pages -e software/config=2,name=misses/u -- \
			"$BATCHES" lib repeat=5 begin touch=$pages end \
			begin touch=$((pages + 1)) end
	done
	judges 2 diff -e misses -t 2 1000 1050
	expect "$(pick out .verdict)" "needs more runs" verdict
	judges 1 diff -e misses -t 2 1000 1200
	judges 0 diff -e misses -t 2 1050 1000
}

test_single_runs_claim_little_about_times() {
	store once repeat=20 begin spin=10000 end
	judges 0 diff -e duration -t 2 once ./once
	between "$(pick out .high)" 10 11 "the range of a time, in percent"
	contains log "perf batch compare"
	judges 0 diff -e page-faults -t 2 once ./once
	expect "$(pick out .high)$(cat log)" 0 "the range of a count"
}

main "$@"
