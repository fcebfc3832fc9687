#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Latency on real recordings.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

PHASES=("$WORK/phases" 2 20 20 30 bounds)

need_two_cpus() {
	[ "$(nproc)" -ge 2 ] || skip "two CPUs"
}

# take OPTION... -- COMMAND
take() {
	"${AS[@]}" "$PERF" record -o perf.data -N "$@" >said 2>recorder.log
}

# share COMM OPTION...: its latency among the phases' threads
share() {
	report --comms phases,worker --percentage relative -F latency,comm -g none "${@:2}"
	awk -v name="$1" '$NF == name { print $1; exit }' rows
}

# By the workload's own clocks, which leave out the time that other work takes from it.
near_its_clock() {
	local least most

	read -r least most <said
	between "$(share phases "$@")" "$least - 4" "$most + 4" "serial share with $*"
}

# agree POINTS OPTION...: samples and switches, in every row
agree() {
	report -F latency,comm --latency-from=switches "${@:2}"
	contains out "method: switches"
	mv rows switches
	report -F latency,comm --latency-from=samples "${@:2}"
	contains out "method: samples"
	between "$(awk '{ sum += $1 } END { print sum }' switches)" 99 101 "the sum of the shares"
	between "$(worst_difference switches rows)" 0 "$1" "worst difference with ${*:2}"
}

# worst_difference FILE FILE: of their lines PERCENT NAME. A name that one lacks has 0 there.
worst_difference() {
	awk '{ name = $0; sub(/^[^ ]* /, "", name); off[name] += FILENAME == ARGV[1] ? $1 : -$1 }
		END { for (name in off) if (off[name] ^ 2 > worst) worst = off[name] ^ 2
		      if (NR) print sqrt(worst) }' "$@"
}

# Each command's latency in a recording of the whole machine, as PERCENT NAME. Stock perf lists
# the switches and the samples, and a sample is divided by the number of CPUs that are then busy.
latency_by_stock() {
	ALL_TASKS=1 script perf.data --show-switch-events -F comm,tid,cpu,period >events
	awk '{ match($0, / +-?[0-9]+ +\[[0-9]+\] /); name = substr($0, 1, RSTART - 1)
	       sub(/^ +/, "", name); split(substr($0, RSTART), word, " ")
	       # perf script forgets a name at the exit, a moment before the thread stops running.
	       if (name == ":" word[1]) name = names[word[1]]; else names[word[1]] = name
	       is_busy = word[1] != 0 && !/ OUT /
	       nr_busy += is_busy - busy[word[2]]; busy[word[2]] = is_busy }
	     is_busy && !/PERF_RECORD/ { own[name] += word[3] / nr_busy; all += word[3] / nr_busy }
	     END { for (name in own) print 100 * own[name] / all, name }' events
}

test_workload() {
	need_two_cpus
	take --latency -- "${PHASES[@]}"
	near_its_clock
	contains out "scope: all, method: switches"
	agree 2
	# Three threads wait in each of 20 rounds.
	between "$(script perf.data --show-switch-events | grep -c 'SWITCH OUT')" 60 1e6 switch-outs
}

# Sets span in ms, and running and idle in percent, from the report's header.
read_span() {
	read -r span running idle _ < <(grep '^# Span' out | grep -oE '[0-9]+\.[0-9]+' | xargs)
}

test_idle_time() {
	local span running idle cpu_ms

	take --latency -- sh -c "$ALPHA spin 0.2; sleep 0.3; $ALPHA spin 0.2"
	report --latency
	read_span
	cpu_ms="($(paste -sd+ said))"
	between "$span * $idle / 100" 299 "$span - $cpu_ms + 5" "idle time"
	matches_cpu_time "$span * $running / 100" "$cpu_ms" "running time"
}

test_unprivileged() {
	need_nobody
	take --latency -- "$ALPHA" spin 0.1
	report --latency
	contains out "method: switches"
	contains rows '^[1-9].* spin_alpha$'
	read_span
	matches_cpu_time "$span * $running / 100" "$(cat said)" "running time"
}

test_unprivileged_call_graphs() {
	need_nobody
	"${AS[@]}" "$PERF" record -o perf.data -F 1000 -g --latency "$ALPHA" spin 0.1 >ms \
		2>recorder.log
	"$PERF" script -f --no-inline -F event,ip,sym >stacks 2>/dev/null
	matches_cpu_time "$(awk -v RS= '/-clock.* main\n/ { n++ } END { print n + 0 }' stacks)" \
		"$(cat ms)" "stacks to main"
}

test_system_wide() {
	need_root
	need_two_cpus
	take -a --latency -- "${PHASES[@]}"
	"$STOCK" report --stats >stats
	contains stats SAMPLE
	! grep SWITCH stats || fail "it has switch records"
	near_its_clock
	contains out "scope: process, method: samples"

	take -a --latency=switches -- "${PHASES[@]}"
	agree 2 --comms phases,worker --percentage relative
}

test_idle_switches() {
	need_tracepoints
	need_two_cpus
	take -a -F 1000 --latency=idle -- \
		sh -c "head -n 1 /proc/stat >times; ${PHASES[*]}; head -n 1 /proc/stat >>times"
	near_its_clock
	contains out "method: samples and idle switches"
	! grep idle_switch out || fail "the switches have a section"
	ALL_TASKS=1 script perf.data -F trace:trace,event >switches
	expect "$(grep idle_switch switches | grep -cvE 'prev_pid=0 |next_pid=0 ')" 0 \
		"other switches"
	# Other work may have left the CPUs no idle time.
	[ "$(awk '{ idle = $5 - idle } END { print idle }' times)" -lt 10 ] ||
		contains switches 'idle_switch.*next_pid=0 '
}

test_pipe_compression_and_groups() {
	need_two_cpus
	"$PERF" record --latency -o - -- sh -c "${PHASES[*]} >said" 2>recorder.log |
		tee piped >/dev/null
	near_its_clock -i - <piped
	take --latency -z -m 16 -e '{cpu-clock,task-clock}' -- "${PHASES[@]}"
	near_its_clock --group
	between "$(awk '$3 == "phases" { print $1 - $2 }' rows)" -3 3 "difference within the group"
}

# As Java names a method.
test_a_name_is_one_folded_frame() {
	objcopy --redefine-sym 'spin_alpha=LMain;::run' "$ALPHA" java
	take --latency -g -- ./java spin 0.1
	report --latency --no-children -s comm -g folded,0,caller,count
	expect "$(awk '/;main;(.*;)?LMain:::run(;|$)/ { n += $1 } END { print n }' rows)" \
		"$(script perf.data -F ip,sym |
		   awk -v RS= '/ LMain;::run\n.* main\n/ { n++ } END { print n }')" \
		"samples under that frame"
	between "$(grep -c LMain rows)" 1 1000 stacks
}

test_real_losses() {
	need_root
	need_two_cpus
	"$PERF" record -o perf.data -N -a -m 4 --latency=switches -- \
		"$WORK/phases" 2 40 20 30 bounds >said 2>recorder.log &
	local perf=$!

	eventually pgrep -P $perf -x phases >/dev/null
	for _ in 1 2 3; do
		sleep 0.3
		kill -STOP $perf
		sleep 0.15
		kill -CONT $perf
	done
	wait $perf
	near_its_clock
	contains err "and lost [0-9]+ chunks"
	contains out "resets: $("$STOCK" report --stats | awk '$1 == "LOST" { print $3; exit }'),"
	between "$(sed -n 's/.*uncertain: \(.*\)%.*/\1/p' out)" 5 90 "uncertain share"
	agree 2 --comms phases,worker --percentage relative
}

test_snapshot() {
	need_root
	need_two_cpus
	record -a --all-cgroups --latency
	"${PHASES[@]}" >said
	capture
	near_its_clock -i "$file"
	report -i "$file" --latency-scope=cgroup -s cgroup
	contains rows '^[1-9].* /'
	expect "$(grep -c unknown rows)" 0 "cgroups without a name"
	ALL_TASKS=1 script "$file" >/dev/null
}

test_refusals() {
	take --sample-cpu -- "$ALPHA" spin 0.05
	refused "not of whole CPUs" "$PERF" report --latency
	take --no-timestamp --switch-events -- "$ALPHA" spin 0.05
	refused "no timestamps" "$PERF" report --latency
	report
	refused "need -a or -C" "$PERF" record -o perf.data --latency=samples true
	refused "leave out --no-timestamp" "$PERF" record -o perf.data --latency --no-timestamp true
	refused "say nothing about time" "$PERF" record -o perf.data -a --latency -e faults true
	refused "leave out --all-user" "$PERF" record -o perf.data -a --latency=idle --all-user true
	refused "takes switches|samples|idle" "$PERF" record -o perf.data --latency=all true
}

test_off_cpu_totals_take_no_time() {
	local start

	need_root
	take --off-cpu -- true || skip "BPF, for --off-cpu"
	start=$(date +%s%3N)
	take --latency --off-cpu -- "$WORK/phases" 2 3 20 20
	report --latency
	contains out "Samples: .* of event 'offcpu-time"
	between "$(grep -m1 -oP 'Span: \K[\d.]+' out)" 100 "$(date +%s%3N) - $start" "the span"
}

# Samples of one user say nothing about the time in which others had the CPUs.
test_a_user() {
	need_idle_user
	setpriv --reuid news "$ALPHA" spin 30 >/dev/null &
	eventually grep -qx alpha /proc/$!/comm
	take --latency -u news -- sleep 0.3
	report --latency --sort comm
	contains out "scope: all, method: switches"
	expect "$(xargs <rows)" "100.00 100.00 alpha" "the profile"
}

# With --tail-synthesize, only the command line says in time whether it is of whole CPUs.
test_options_of_the_workload() {
	need_root
	take -a -m 64 --tail-synthesize sh -c "$ALPHA spin 0.05" -t -u root --pid
	report --latency
	contains out "scope: process, method: samples"

	"$ALPHA" spin 30 >/dev/null &
	for option in -p -gt --pid; do
		take -a --tail-synthesize --sample-cpu --mmap-pages 64 $option $! sleep 0.1
		refused "not of whole CPUs" "$PERF" report --latency
	done
}

test_truncated_recordings() {
	take --latency --threads -- "$ALPHA" spin 0.2
	local largest

	largest=$(find perf.data -name 'data.*' -printf '%s %p\n' | sort -n | sed -n '$s/.* //p')
	truncate -s -3 "$largest"
	refused "$largest is truncated" "$PERF" report --stdio

	rm -r perf.data
	echo 0 0 sample 10 10 | simulate perfdata --pipe
	for size in 17 20 23; do
		head -c $size perf.data | refused "stream is truncated" "$PERF" report -i - --stdio
	done
	report -i - <perf.data
}

test_the_guide() {
	need_root
	need_two_cpus
	local guide=$ROOT/Documentation/guide-latency.md name want

	blocks "$guide" make >Makefile
	# With switches too, to hold the samples against.
	blocks "$guide" sh | sed 's/record -a/& --latency=switches/' >steps
	env -u MAKEFLAGS -u MAKELEVEL PATH="$(dirname "$PERF"):$PATH" bash -e steps 2>recorder.log
	agree 2 --latency-scope=all
	latency_by_stock >truth
	for name in cc1 xz; do
		want=$(awk -v name=$name 'NF == 2 && $2 == name { print $1 }' truth)
		between "$(awk -v name=$name 'NF == 3 && $3 == name { print $1 + 0 }' \
			   by-command.txt)" \
			"$want * 0.98 - 0.05" "$want * 1.02 + 0.05" "$name's latency"
	done
	contains histogram.txt "Parallelism / Command"
	contains histogram.txt "% +xz"
}

main "$@"
