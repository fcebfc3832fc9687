#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Latency against schedules whose true shares are known.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# within POINTS SCOPE OPTION...: every line of 'truth' for that scope, as SCOPE NAME PERCENT
within() {
	report --latency-scope="$2" -F latency,comm "${@:3}"
	between "$(awk -v scope="$2" 'NR == FNR { got[$2] = $1; next }
		$1 == scope { rows++; off = got[$2] - $3; if (off * off > worst) worst = off * off }
		END { print rows ? sqrt(worst) : 100 }' rows truth)" 0 "$1" \
		"worst error of $2 with ${CASE:-}"
}

# sweep POINTS OPTION...: from 2 to 256 CPUs, with phases from 2 ms
sweep() {
	local size seed=0

	for size in 2:3 4:3 7:2 16:2 64:1 256:0.6; do
		CASE="--cpus ${size%:*} --seconds ${size#*:} --seed $((++seed)) --cgroups ${*:2}"
		# shellcheck disable=SC2086 # words
		simulate schedule $CASE >truth
		for scope in process cgroup all; do
			within "$1" $scope
		done
	done
}

test_switches() {
	sweep 0.3 --switches
}

test_cycles() {
	sweep 0.5
}

test_cpu_clock() {
	sweep 0.5 --event cpu-clock
}

test_lost_with_switches() {
	sweep 1 --switches --lost 15
}

test_lost_with_samples() {
	sweep 1 --lost 15
}

test_workloads() {
	for CASE in "" --no-cpu --pipe "--event page-faults"; do
		# shellcheck disable=SC2086 # words
		simulate schedule --cpus 12 --switches --per-task $CASE >truth
		within 0.3 all
		within 0.3 process
	done
	report -s parallelism
	contains out "Latency scope: all, method: switches, resets: 0,"
}

# The file has eight CPUs, so the number of those is no bound that would do.
test_no_more_threads_than_busy_cpus() {
	local seed=0 busy scope

	for CASE in "" "--period 250000" "--period 2000000" "--also instructions --pipe" \
		    "--also ref-cycles --pipe" "--also cpu-clock --period 1000000 --pipe" \
		    "--event cpu-clock --also page-faults --pipe" "--lost"; do
		for busy in 1 4; do
			# shellcheck disable=SC2086 # words
			simulate crowd --cpus 8 --busy $busy --seed $((++seed)) $CASE
			for scope in all process; do
				report --latency-scope=$scope -F parallelism
				expect "$(sort -n rows | tail -n 1)" $busy \
					"most of $scope with $CASE"
			done
		done
	done
}

# span FIELD: from the report's header
span() {
	sed -n "/^# Span/s/.*\b$1: \([0-9.]*\).*/\1/p" out
}

test_the_header_has_the_whole_span() {
	local seed=0 idle

	for CASE in --switches:0.1 "--switches --per-task --no-cpu:0.1" --event=cycles:1 \
		    --event=cpu-clock:1; do
		for cpus in 2 8; do
			# shellcheck disable=SC2086 # words
			simulate schedule --cpus $cpus --seed $((++seed)) --pauses 1 --pause 40 \
				${CASE%:*} >truth
			idle=$(awk '$1 == "span" { print $3 }' truth)
			report --latency
			between "$(span idle) - $idle" "-${CASE#*:}" "${CASE#*:}" "idle with $CASE"
			between "$(span running) + $idle - 100" "-${CASE#*:}" "${CASE#*:}" running
		done
	done

	# Time whose records were lost is not idle.
	{
		ticks 0 5000 0 10
		echo 14999 0 lost 39
		ticks 15000 20000 0 10
		ticks 35000 40000 0 10
	} | simulate perfdata
	report --latency
	expect "$(span Span)" 40.000 span
	between "$(span running)" 37.5 40 running
	between "$(span idle)" 36.5 38.5 idle
	between "$(span lost)" 23 25 lost
}

# latency_of PERF: each row's share, by parallelism and thread
latency_of() {
	PERF=$1 report -F latency,parallelism,comm
	awk '{ print $2 "/" $3, $1 }' rows | sort
}

# Mainline's count starts at 1, and no record of its own says that the first thread runs.
one_then_many() {
	local cpu

	ticks 10 5999 0 10 "$1"
	echo 6000 0 out 10 10
	for cpu in $(seq 0 $(($2 - 1))); do
		echo "6000 $cpu in 10 $((11 + cpu))"
		ticks 6010 $((7999 + cpu % 3 * 1000)) "$cpu" $((11 + cpu)) "$1"
		echo "$((8000 + cpu % 3 * 1000)) $cpu out 10 $((11 + cpu))"
	done
}

test_a_clean_workload_is_as_in_mainline() {
	need_mainline
	for cpus in 2 7 64; do
		one_then_many 250000 $cpus | simulate perfdata --switches --per-task --cpus $cpus
		latency_of "$MAINLINE" >theirs
		contains theirs "^$cpus/t11 "
		latency_of "$PERF" | diff theirs -
	done
}

test_rounds_change_nothing() {
	for round in 1 7 5000; do
		simulate schedule --cpus 16 --round $round >truth
		report --latency -F latency,parallelism,comm
		cp rows "rows.$round"
	done
	contains rows.1 '^[1-9][0-9.]* [2-9] .*worker'
	cmp rows.1 rows.7
	cmp rows.1 rows.5000
}

test_shared_schedules() {
	need_shared latency
	local folder=$ROOT/../shared/latency

	for CASE in switches:0.3 cycles:0.5 cpu-clock:0.5 switches-lost:1.2 cycles-lost:1.2; do
		awk -v file="${CASE%:*}.data" \
			'$1 == file { print "process", $2, $3; print "all", $2, $4 }' \
			"$folder/expected.tsv" >truth
		within "${CASE#*:}" process -i "$folder/${CASE%:*}.data"
		within "${CASE#*:}" all -i "$folder/${CASE%:*}.data"
	done
}

# ticks FROM TO CPU TID [PERIOD [STEP]]: samples of a thread of process 10, in microseconds
ticks() {
	seq "$1" "${6:-250}" "$2" | sed "s/\$/ $3 sample 10 $4 ${5:-250000}/"
}

# Four threads are running when records are lost at 5 ms. Those named go on.
four_then_lost() {
	for cpu in 0 1 2 3; do
		[ "$1" != --switches ] || echo "0 $cpu in 10 1$cpu"
		ticks $((10 + cpu * 60)) 4999 $cpu 1$cpu
	done
	echo "5000 0 lost 1"
	for cpu in "${@:2}"; do
		ticks $((5010 + cpu * 60)) 9999 "$cpu" "1$cpu"
	done
}

test_a_count_is_not_carried_over_a_loss() {
	for source in --switches --event=cycles; do
		four_then_lost $source 0 | simulate perfdata $source
		report -F sample,parallelism --time 1.005,
		rows_are "20 1" "after the loss, with $source"
		contains out "resets: 1, uncertain: [3-5]\.[0-9]%"
		report -F sample,parallelism --time ,1.0047
		rows_are "76 4" "before it"
	done
}

test_catching_up_is_not_overweighted() {
	for source in --switches --event=cycles; do
		four_then_lost $source 0 1 2 3 | simulate perfdata $source
		report -F sample,parallelism
		rows_are "160 4" "with $source"
	done

	# Every CPU comes back from a long gap, each with a LOST record of its own.
	for cpu in 0 1 2 3; do
		ticks $((10 + cpu * 60)) 4999 $cpu 1$cpu
		echo "$((20009 + cpu * 60)) $cpu lost 60"
		ticks $((20010 + cpu * 60)) 24999 $cpu 1$cpu
	done | simulate perfdata
	report -F sample,parallelism --time 1.02,
	rows_are "80 4" "after a gap"
	contains out "resets: 4, uncertain: 6[0-9]\."
}

# Thread 11 runs throughout. Thread 10 joins it at $1, and later loses 10 ms of records.
hidden_peer() {
	ticks 100 39999 1 11
	ticks "$1" 20000 0 10
	echo "29999 0 lost 39"
	ticks 30000 39999 0 10
}

test_a_worker_whose_peers_are_lost_is_not_serial() {
	for CASE in 0:2 15000:1; do
		hidden_peer "${CASE%:*}" | simulate perfdata --cpus 2
		report -F sample,parallelism --time 1.021,1.029
		rows_are "32 ${CASE#*:}" "with company from ${CASE%:*} us"
	done
}

# Of 16 CPUs, 8 are busy. The others lose one record each in 40 ms, and so count as 4 in a gap.
test_a_mostly_idle_gap_counts_as_half() {
	for cpu in 0 1 2 3 4 5 6 7; do
		ticks $((cpu * 30)) 39999 $cpu 1$cpu
		ticks 0 0 $((cpu + 8)) 2$cpu
		echo "39999 $((cpu + 8)) lost 1"
		ticks 40000 40000 $((cpu + 8)) 2$cpu
	done | simulate perfdata --cpus 16
	report -F sample,parallelism --time 1.01,1.02999
	rows_are "640 10"
}

test_silent_and_exited_threads() {
	{ ticks 0 9999 0 10; ticks 100 4999 1 11; } | simulate perfdata
	report -F sample,parallelism --time 1.0052,
	rows_are "19 1" "after a CPU fell silent"

	{ echo 0 0 in 10 10; echo 0 1 in 10 11; ticks 100 9999 0 10; echo 5000 1 exit 10 11; } |
		simulate perfdata --switches --per-task
	report -F sample,parallelism -s parallelism
	rows_are "20 1|20 2" "around an exit"
}

test_a_migrating_thread_counts_once() {
	for i in $(seq 0 39); do
		echo "$((i * 100)) $((i % 4)) sample 10 10"
	done | simulate perfdata --event cpu-clock
	report -F sample,parallelism
	rows_are "40 1"
}

# After idle the kernel's period is short: 20 samples then stand for 0.2 ms, not for 5.
test_short_periods_of_cycles() {
	{
		ticks 0 999 0 10 750000
		for burst in $(seq 2000 400 9999); do
			ticks "$burst" $((burst + 150)) $((burst / 400 % 2)) \
				"1$((burst / 400 % 2))" 30000 10
		done
	} | simulate perfdata
	report -F sample,parallelism
	rows_are "324 1"
}

test_a_period_of_one() {
	for cpu in 0 1 2; do
		echo "0 $cpu in 10 1$cpu"
		ticks 10 2999 $cpu 1$cpu 1
		echo "3000 $cpu out 10 1$cpu"
	done >script.txt
	{ echo 3000 3 in 10 13; ticks 3010 5999 3 13 1; } >>script.txt
	simulate perfdata --switches --event page-faults <script.txt
	report -F latency,overhead,comm -s comm
	rows_are "16.67 25.00 t10|16.67 25.00 t11|16.67 25.00 t12|50.00 25.00 t13"
}

# Mainline's perf holds such a sample back until its user stack comes; here, until the end.
test_a_deferred_call_chain_leaves_the_weight_alone() {
	{ ticks 0 9999 0 10; ticks 100 4999 1 11; ticks 200 4999 2 12; } |
		simulate perfdata --callchains
	"${PYTHON:-python3}" - <<-'PY'
		import pathlib, struct
		file, caller, marker = pathlib.Path("perf.data"), 10 << 12, -640
		data = bytearray(file.read_bytes().replace(struct.pack("<3q", 11, caller, caller),
		                                           struct.pack("<3q", 11, marker, 1)))
		# The flag defer_callchain, in the attribute that starts at 112.
		data[112 + 44] |= 0x40
		file.write_bytes(data)
	PY
	report -F sample,parallelism,comm -g none --no-children --comms t11,t12
	rows_are "20 3 t11|20 3 t12"
}

# Four threads run for 100 ms, and only the first has page faults. The others show at $1.
rare_samples() {
	for cpu in 0 1 2 3; do
		echo "0 $cpu in 10 1$cpu"
		echo "100000 $cpu out 10 1$cpu"
		[ $cpu = 0 ] || echo "$1 $cpu sample 10 1$cpu 1"
	done
	seq 0 100 99999 | sed 's/$/ 0 sample 10 10 1/'
	echo "10000 0 lost 1"
}

test_a_loss_is_uncertain_until_threads_show_again() {
	for CASE in 40000:30 99999:90; do
		rare_samples "${CASE%:*}" | sort -n |
			simulate perfdata --switches --event page-faults
		report --latency
		between "$(sed -n 's/.*uncertain: \(.*\)%.*/\1/p' out)" \
			"${CASE#*:}" "${CASE#*:} + 1" "uncertain share"
	done
}

# One CPU loses 10 ms in every 20, five times over.
test_uncertain_times_add_up() {
	for start in 0 20000 40000 60000 80000; do
		ticks $start $((start + 10000)) 0 10
		echo "$((start + 19999)) 0 lost 39"
	done >script.txt
	ticks 100000 100000 0 10 | cat script.txt - | simulate perfdata
	report --latency
	contains out "resets: 5,"
	between "$(span lost)" 45 50 "lost share"
	between "$(sed -n 's/.*uncertain: \(.*\)%.*/\1/p' out)" 48 52 "uncertain share"
}

test_user_and_kernel_cycles() {
	for user in 225000 125000 25000; do
		{
			ticks 0 4999 0 10
			for cpu in 0 1 2 3; do
				ticks $((5000 + cpu * 60)) 19999 $cpu 1$cpu $user
				ticks $((5020 + cpu * 110)) 19999 $cpu 1$cpu $((250000 - user)) |
					sed s/sample/kernel/
			done
		} | simulate perfdata --pipe --halves
		report -F sample,parallelism --time 1.006,1.01899
		rows_are "208 4|208 4" "with $user cycles in user space"
	done
}

# peak_memory PERF OPTION...: in KB
peak_memory() {
	"${PYTHON:-python3}" -c 'import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)' "$1" report --stdio "${@:2}"
}

test_switches_without_samples_take_no_memory() {
	need_no_sanitizer
	awk 'BEGIN {
		for (i = 0; i < 400000; i++) {
			print i * 10, 0, i % 2 ? "out" : "in", 10, 10
			if (i % 1000 == 0) print "round"
		}
		print i * 10, 0, "sample 10 10 1"
	}' | simulate perfdata --switches --event page-faults
	report --latency
	between "$(span running)" 49.9 50.1 "the share of the time that it ran"
	# Kept, they would take 12 MB.
	between "$(peak_memory "$PERF" --latency)" 0 "$(peak_memory "$STOCK") + 5000" "peak memory"
}

main "$@"
