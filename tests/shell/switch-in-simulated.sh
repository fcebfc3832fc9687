#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How perf report reads the files of --switch-in and --wakeups, on made-up recordings.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# parallelism OPTION...: the timer's samples of threads t1*, as THREADS:SAMPLES on one line
parallelism() {
	report -F sample,parallelism,comm "$@"
	awk '/^# Samples:/ { is_timer = /cpu-clock/ } is_timer && $3 ~ /^t1/ { samples[$2] += $1 }
		END { for (nr in samples) print nr ":" samples[nr] }' out | sort -n | xargs
}

# as_it_was OPTION...: by what tests/sim/turns.py printed into 'truth'
as_it_was() {
	local want

	want=$(awk '$1 == "parallelism" { print $2 ":" $3 }' truth | sort -n | xargs)
	[[ $want == 1:*2:* ]] || fail "the threads never ran together: $want"
	expect "$(parallelism "$@")" "$want" "samples by parallelism with $*"
	contains out "method: switches"
}

# Other processes preempt the target's threads and wake them, and must not count.
test_parallelism_of_the_target() {
	local cpus

	for cpus in 2 3 8; do
		simulate turns --cpus $cpus --seed $cpus --per-task --command=--wakeups >truth
		as_it_was --latency-scope=all
		as_it_was --latency-scope=process
	done
}

test_parallelism_from_the_whole_machine() {
	simulate turns --cpus 4 --command='-a --wakeups' >truth
	as_it_was --latency
}

# A switch names only the next thread. Its process is known from its fork, before any sample.
test_a_new_thread_counts_for_its_own_process() {
	simulate perfdata --tracepoints --per-task --event cpu-clock --command=--switch-in <<-'EOF'
		0 0 arrive 0 0 R 10
		100 0 sample 10 10
		200 0 fork 20 20 10 10
		300 1 arrive 0 0 R 20
		400 0 sample 10 10
		500 0 fork 10 11 10 10
		600 2 arrive 0 0 R 11
		700 0 sample 10 10
	EOF
	expect "$(parallelism --latency-scope=process)" "1:2 2:1" "samples by process"
	expect "$(parallelism --latency-scope=all)" "1:1 2:1 3:1" "samples by all threads"
}

# Without --switch-in, a task's own sched_switch has only its switch-outs.
test_the_command_line_must_promise_both_directions() {
	local command

	for command in "-e sched:sched_switch" "-o --switch-in" "-- app --switch-in"; do
		simulate turns --per-task --command="$command" >truth
		refused 'no context switches' "$PERF" report -f --latency
	done
	simulate turns --per-task --command="-g --switch-in=perf app" >truth
	as_it_was --latency
}

main "$@"
