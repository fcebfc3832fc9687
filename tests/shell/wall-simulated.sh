#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf wall on made-up recordings, whose true answers are known to the microsecond.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# As 'perf sched record', 'perf wall record -a' and 'perf wall record' write them.
FORMS=("" --switches "--switches --per-task")

# by VIEW OPTION...: its JSON goes to 'rows'
by() {
	"$PERF" wall report -f -j --by "$@" >rows 2>err || fail "$(cat err)"
}

# turns SEED FORM: a machine on which ten threads share three CPUs
turns() {
	# shellcheck disable=SC2086 # words
	simulate turns --cpus 3 --seed "$1" $2 >truth
}

# adds_up_to KIND WHAT: stdin has lines of TID KEY MICROSECONDS, whose sums must be the truth's
adds_up_to() {
	awk '{ us[$1 " " $2] += $3 } END { for (key in us) printf "%s %.0f\n", key, us[key] }' |
		sort >got
	sed -n "s/^$1 //p" truth | sort >want
	[ -s want ] || fail "the truth has no $1"
	diff want got >&2 || fail "$2 is not the truth"
}

times_by_state() {
	jq -r '. as $row | ("running", "preempted", "woken", "sleep", "io", "unknown") |
		select($row[. + "_ms"] > 0) | "\($row.tid) \(.) \($row[. + "_ms"] * 1000)"' rows
}

test_time_in_each_state() {
	local form seed=0

	for form in "${FORMS[@]}"; do
		turns $((++seed)) "$form"
		by thread
		adds_up_to state "the time by thread with '$form'" < <(times_by_state)
		by stack
		adds_up_to state "the time by stack with '$form'" \
			< <(jq -r '"\(.comm[1:]) \(.state) \(.ms * 1000)"' rows)
	done
}

test_wakers() {
	local form seed=10

	for form in "${FORMS[@]}"; do
		turns $((++seed)) "$form"
		by waker
		adds_up_to waker "blocked time with '$form'" \
			< <(jq -r '"\(.tid) \(.waker_tid) \(.ms * 1000)"' rows)
		expect "$(jq -r 'select(.waker_tid == 0) | .waker_comm' rows | sort -u)" \
			"[interrupt]" "wakers with no id"
	done
}

test_preemptors_of_the_whole_machine() {
	turns 20 ""
	by preemptor
	adds_up_to preemptor "runnable time" \
		< <(jq -r '"\(.tid) \(.preemptor_tid) \(.ms * 1000)"' rows)
}

# One application's file lacks the switch from thread 20 to thread 30.
test_first_and_last_preemptor_get_half_each() {
	simulate perfdata --tracepoints --per-task <<-'EOF'
		0 0 arrive 0 0 R 7
		1000 0 sched 7 7 R 20
		9000 0 arrive 30 30 S 7
		10000 0 sched 7 7 R 30
		11000 0 arrive 30 30 S 7
		12000 0 exit 7 7
	EOF
	by preemptor
	expect "$(pick rows '"\(.tid):\(.preemptor_comm):\(.ms)"')" "7:t30:5 7:t20:4" rows
}

# No record of its own tells that thread 8 is recorded until it is already running.
test_a_new_thread_waits_behind_its_sibling() {
	simulate perfdata --tracepoints --per-task <<-'EOF'
		0 0 arrive 0 0 R 7
		1000 0 fork 7 8 7 7
		4000 0 sched 7 7 S 8
		6000 0 exit 7 8
	EOF
	by thread
	expect "$(pick rows 'select(.tid == 8) | .woken_ms, .running_ms')" "3 2" "its wait and run"
}

test_percentiles_of_wake_to_run() {
	local percentile want

	turns 30 "--switches --per-task"
	by wait
	expect "$(pick rows '.wakeups // empty')" "$(grep -c ^wait truth)" wake-ups
	for percentile in 50:p50 90:p90 99:p99 100:max; do
		want=$(sed -n 's/^wait //p' truth | sort -n | awk -v p="${percentile%:*}" \
			'{ us[NR] = $1 } END { print us[int((NR * p + 99) / 100)] / 1000 }')
		between "$(pick rows ".${percentile#*:}_ms // empty")" "$want" "$want * 1.02" \
			"${percentile#*:}"
	done
}

test_the_parts_of_a_file_add_up() {
	local range

	turns 40 "--switches --per-task"
	for range in ,1.004321 1.004321,1.015 '1.015,'; do
		by thread --time "$range"
		times_by_state
	done >parts
	adds_up_to state "the sum of three parts" <parts
}

test_exports() {
	turns 50 --switches
	"$PERF" wall export -f >folded 2>err
	adds_up_to state "the folded time" \
		< <(sed -E 's/^t([0-9]+);\[([a-z]+: )?([a-z]+)\].* /\1 \3 /' folded)

	"$PERF" wall export -f --format=trace-json >trace 2>err
	jq -r '.traceEvents[] | select(.name[:1] == "[") |
		(.name[1:-1] | split(" ")[-1]) as $state |
		"\(.tid) \($state) \(if .ph == "E" then .ts else -.ts end)"' trace >slices
	adds_up_to state "the time in slices" <slices
}

# A wake-up can come while its thread is still on the way off the CPU.
test_a_wakeup_before_the_switch_out() {
	local script='0 0 arrive 0 0 R 7
		1000 1 wake 20 20 7
		1500 0 sample 7 7
		2000 0 sched 7 7 S 0
		5000 0 arrive 0 0 R 7
		6000 0 exit 7 7'

	grep -v sample <<<"$script" | simulate perfdata --tracepoints --per-task
	by thread
	expect "$(pick rows '.running_ms, .woken_ms, .sleep_ms')" "3 3 0" "times"

	# The thread ran on, so that wake-up was for an earlier wait, which never began.
	simulate perfdata --tracepoints --per-task <<<"$script"
	by thread
	expect "$(pick rows '.running_ms, .woken_ms, .sleep_ms')" "3 0 3" "times with a sample"
}

# CPU 1 loses its records from 1 ms to 50 ms, and CPU 2 from 4 ms to 6 ms and 10 ms to 12 ms.
test_short_losses_within_a_long_one() {
	simulate perfdata --switches --per-task <<-'EOF'
		0 0 in 7 7
		1000 1 in 7 8
		4000 2 in 7 9
		6000 2 sample 7 9
		6000 2 lost 1
		10000 2 sample 7 9
		12000 2 exit 7 9
		12000 2 lost 1
		20000 0 out 7 7
		30000 0 in 7 7
		50000 1 exit 7 8
		50000 1 lost 1
		60000 0 out 7 7
		65000 0 in 7 7
		70000 0 exit 7 7
	EOF
	by thread --tid 7
	# CPU 1 may have run it during its first wait, but not during its second.
	expect "$(pick rows '.running_ms, .unknown_ms, .blocked_ms')" "55 10 5" times
	contains err '^3 records were lost'
}

test_samples_of_both_kinds_of_core() {
	simulate perfdata --switches --per-task --also cpu_atom/cycles/ <<-'EOF'
		0 0 in 7 7
		1000 0 sample 7 7
		2000 0 out 7 7
		3000 1 in 7 7
		4000 1 kernel 7 7 250000
		5000 1 kernel 7 7 250000
		6000 1 exit 7 7
	EOF
	by stack
	expect "$(pick rows 'select(.state == "running") | .count')" 3 samples
}

main "$@"
