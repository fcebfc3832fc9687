#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf export on made-up recordings, whose true answers are known; and on other people's files.
# shellcheck source=tests/shell/export-lib.bash
. "$(dirname "$0")/export-lib.bash"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# A thread runs for a millisecond, beside a second for half of that. Then the CPU idles.
two_threads() {
	simulate perfdata --event cpu-clock --callchains "$@" <<-'EOF'
	250 0 sample 7 7
	500 0 sample 7 7
	750 0 sample 7 7
	750 1 sample 7 8
	1000 0 sample 7 7
	1000 1 sample 7 8
	1250 0 sample 0 0
	EOF
}

lines_are() {
	expect "$(sed 's/;\[unknown\]//g' out | paste -sd'|')" "$1" "${2:-lines}"
}

test_cpu_time() {
	for form in "" --pipe; do
		two_threads $form
		exports
		lines_are "t7 1000|t8 500"
		contains err '^1 samples of idle CPUs are left out'
	done
	# shellcheck disable=SC2002 # it must be a pipe
	cat perf.data | "$PERF" export >out
	lines_are "t7 1000|t8 500" "lines from stdin"
}

test_selection() {
	two_threads
	exports --tid 8
	lines_are "t8 500"
	exports --comms ' t7' --time 1.0004,1.0008
	lines_are "t7 500"
	refused 'No thread has a sample' "$PERF" export -i perf.data --pid 9
}

test_pprof() {
	two_threads
	pprof
	expect "$(pick decoded '.types[], .duration')" "samples/count cpu/nanoseconds 1000000" types
	expect "$(pick decoded '.samples[] | .labels.comm, .values[]')" \
		"t7 4 1000000 t8 2 500000" samples
	expect "$(pick decoded '.samples[0].stack')" 't7;[unknown];[unknown];[unknown]' stack
}

# shares_are_within POINTS SCOPE WHAT: of thread names, by the lines SCOPE NAME PERCENT in 'truth'
shares_are_within() {
	between "$(awk -v scope="$2" -F'[; ]' 'NR == FNR { got[$1] += $NF; all += $NF; next }
		$1 == scope { rows++; off = 100 * got[$2] / all - $3
			      if (off * off > worst) worst = off * off }
		END { print rows ? sqrt(worst) : 100 }' out truth)" 0 "$1" "worst error of $3"
}

test_latency_is_the_truth() {
	local form scope

	for form in "--cpus 7 --switches" "--cpus 16 --event cpu-clock --pipe" \
		    "--cpus 64 --seconds 0.4"; do
		# shellcheck disable=SC2086 # words
		simulate schedule --cgroups $form >truth
		for scope in process cgroup all; do
			exports --weight=latency --latency-scope=$scope
			shares_are_within 1 $scope "$scope with $form"
		done
		# One scope's latency adds up to the time in which any thread ran.
		[[ $form = *seconds* ]] || between "$(weight)" 800000 1020000 "latency of a second"
	done
}

test_latency_is_that_of_perf_report() {
	simulate schedule --cpus 8 --event cpu-clock --lost 10 >/dev/null
	report --latency -F latency,comm
	awk '{ print "report", $2, $1 }' rows >truth
	exports --weight=latency
	shares_are_within 0.02 report "the shares"
	contains err '^[0-9]+ records were lost'
	contains err 'latency uncertain for [0-9.]+% of the time'
}

test_wall_time_is_the_truth() {
	simulate turns --cpus 3 --switches >truth
	"$PERF" wall export -f >want 2>err
	exports --weight=wall
	cmp want out
	expect "$(weight)" "$(awk '$1 == "state" { us += $NF } END { print us }' truth)" total
	timeline --weight=wall
	near "$(busy_time)" "$(awk '$1 == "state" && $3 == "running" { us += $NF }
		END { print us }' truth)" 0.001 "busy time"

	pprof --weight=wall
	expect "$(pick decoded '.types[]')" wall/nanoseconds types
	jq -r '.samples[] | "\(.stack) \(.values[0] / 1000)"' decoded | summed |
		diff - <(summed <want)
	"$PERF" wall export -f --format=pprof -o wall.pb.gz 2>err
	cmp out wall.pb.gz
}

test_timeline() {
	two_threads
	timeline
	expect "$(pick events 'select(.ph == "B" or .ph == "E") | "\(.ph)\(.tid)@\(.ts)"' |
		  xargs -n1 | sort | uniq -c | xargs)" \
		"3 B7@1000000 3 B8@1000500 3 E7@1000999.999 3 E8@1000999.999" slices
	near "$(busy_time)" 1500 0.001 "busy time"
	timeline --weight=latency
	expect "$(pick events 'select(.name == "parallelism") | "\(.args.value)@\(.ts)"')" \
		"1@1000250 2@1000750" parallelism
}

test_several_events() {
	simulate perfdata --event page-faults --also cpu-clock <<-'EOF'
	250 0 sample 7 7 3
	500 0 kernel 8 8 250000
	750 0 sample 7 7 4
	EOF
	exports
	lines_are "t8 250"
	contains err 'left out: page-faults[^ ]* \(2\)'
	exports --event page-faults
	lines_are "t7 7"
	timeline --event page-faults
	expect "$(pick events 'select(.ph == "i") | .ts, .args.stack')" \
		"1000250 [unknown] 1000750 [unknown]" marks
	refused "no event 'page'" "$PERF" export -i perf.data --event page
}

# A second timer has other tasks only if it is for another cgroup.
test_two_timers() {
	local samples=$'250 0 sample 7 7\n500 0 kernel 8 8 250000'

	simulate perfdata --event cpu-clock --also cpu-clock --command=-a <<<"$samples"
	exports
	lines_are "t7 250"
	simulate perfdata --event cpu-clock --also cpu-clock --command='-G a,b' <<<"$samples"
	exports
	lines_are "t7 250|t8 250"
}

test_a_weight_that_the_file_cannot_give() {
	echo '250 0 sample 7 7 3' | simulate perfdata --event page-faults --per-task
	exports
	lines_are "t7 3"
	contains err 'the counts of its first event'
	refused 'Record with -e cpu-clock' "$PERF" export -i perf.data --weight=cpu
	two_threads --per-task
	for format in folded trace-json; do
		refused 'Record with --latency' \
			"$PERF" export -i perf.data --weight=latency --format=$format
		expect_none "$(cat refused.out)" output
		refused "Record with 'perf wall record'" \
			"$PERF" export -i perf.data --weight=wall --format=$format
	done
	refused 'save the pipe to a file' "$PERF" export -i - --weight=wall
	refused 'takes cpu, latency or wall' "$PERF" export --weight=size
	refused 'takes folded, pprof or trace-json' "$PERF" export --format=svg
	refused 'goes after -i' "$PERF" export perf.data
	refused 'need --weight=latency' "$PERF" export --latency-scope=all
	refused 'leave out --weight' "$PERF" export --weight=cpu --event=cycles
}

test_losses_are_told() {
	printf '%s\n' '250 0 sample 7 7' '900 0 lost 40' '950 1 lost 2' |
		simulate perfdata --event cpu-clock
	timeline
	contains err '^42 records were lost'
	expect "$(pick events 'select(.name == "lost records") | .args.count')" "40 2" marks
	pprof
	expect "$(pick decoded '.comments[]')" "lost records: 42" comments
}

test_the_file_is_private_and_whole() {
	two_threads
	mkdir to
	umask 0
	echo older >to/file
	ln to/file to/link
	exports -o to/file
	expect "$(stat -c '%a %h' to/file) $(wc -l <to/file) $(cat to/link)" "600 1 2 older" file
	cp to/file want

	refused 'Cannot give latency' "$PERF" export -i perf.data -o to/file --weight=latency \
		--latency-from=switches
	head -c -4 perf.data >cut.data
	refused 'Cannot write to/file: the recording is truncated' \
		"$PERF" export -i cut.data -o to/file --format=trace-json
	refused truncated "$PERF" export -i cut.data
	contains refused.out '^t8;.* 500$'
	for format in folded pprof trace-json; do
		(trap '' XFSZ; ulimit -f 0
		 "$PERF" export -i perf.data -o to/file --format=$format) 2>&1 | cat >err
		contains err 'Cannot write to/file: (File too large|.*nanopb)'
	done
	cmp want to/file
	expect "$(find to -type f | sort | xargs)" "to/file to/link" files
}

test_other_places_to_write() {
	two_threads
	exports -o /dev/stdout
	lines_are "t7 1000|t8 500"
	mkfifo fifo
	"$PERF" export -i perf.data -o fifo 2>err &
	cat fifo >out
	wait $!
	lines_are "t7 1000|t8 500" "lines from a FIFO"

	ln -s out link
	refused 'symbolic link' "$PERF" export -i perf.data -o link
	refused 'it is the recording' "$PERF" export -i perf.data -o ./perf.data
	refused 'No such file' "$PERF" export -i perf.data -o absent/file
	refused 'Is a directory' "$PERF" export -i perf.data -o .
	refused 'No space left' "$PERF" export -i perf.data -o /dev/full
}

# Thousands of threads whose names, ids and addresses collide in the cache.
test_many_threads() {
	awk 'BEGIN { for (i = 1; i <= 30000; i++)
		print 250 * i, i % 4, "sample", 4096 * (i % 5) + 1, 1 + i % 9001, i }' |
		simulate perfdata --event cpu-clock --callchains
	exports --event cpu-clock
	"$STOCK" script -f -G -F comm,period | awk '{ print $1, $2 }' | summed >want
	sed 's/;.* / /' out | summed | cmp want -
}

test_other_peoples_files() {
	local file event want

	need_shared corpus
	for file in "$ROOT"/../shared/corpus/*perf.data*; do
		cp "$file" perf.data
		report --no-itrace --no-group --no-children -g none -s comm
		event=$(grep -m1 -oP "^# Samples: .* of events? '\K[^', ]+" out)
		want=$(grep -m1 -oP '^# Event count \(approx.\): \K\d+' out)
		exports --event "$event"
		expect "$(weight)" "$want" "$event in $file"
		timeline
		pprof
		rm perf.data
	done
}

main "$@"
