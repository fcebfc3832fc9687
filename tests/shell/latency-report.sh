#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The columns, keys and filters of perf report --latency.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

# Thread 10 runs alone for 6 ms, then threads 11 to 14 together for 4: 60% of the
# time and 27.27% of the CPU.
two_phases() {
	{
		# A workload's first thread is running already when its events start.
		[[ $* == *--per-task* ]] || echo 0 0 in 10 10
		seq 100 250 5999 | sed 's/$/ 0 sample 10 10/'
		echo 6000 0 out 10 10
		for cpu in 0 1 2 3; do
			echo "6000 $cpu in 10 1$((cpu + 1))"
			seq 6100 250 9999 | sed "s/\$/ $cpu sample 10 1$((cpu + 1))/"
		done
	} | if [[ $* == *--switches* ]]; then cat; else grep sample; fi | simulate perfdata "$@"
}

columns_are() {
	expect "$(grep -B1 -m1 '^# \.\.' out | head -n 1 | xargs)" "# $1" columns
}

# On mainline the columns are perf's own, and so are their names and their order.
stock_has_latency() {
	[[ $("$STOCK" version) != "perf version 6."* ]]
}

as_stock() {
	"$STOCK" report --stdio "$@" >stock 2>stock.err
	contains stock '^ .*(t10|0x0)'
	"$PERF" report --stdio "$@" >out 2>err
	diff <(grep -v '^# (' stock; cat stock.err) <(grep -v '^# (' out; cat err)
}

# For options that stock has too. Our header is all that they add.
as_stock_below_the_header() {
	"$STOCK" report --stdio "$@" >stock
	contains stock '^ .*[0-9]'
	report "$@"
	contains out "Latency scope"
	diff <(grep -v '^# (' stock) <(sed '/^# Latency scope/,+2d; /^# (/d' out)
}

test_mainline_keeps_its_own_columns() {
	stock_has_latency || skip "a stock perf with --latency"
	two_phases --switches --per-task --callchains
	as_stock
	as_stock --hierarchy
	as_stock --no-children --percent-limit 20
	for options in --latency "--latency -s overhead,comm" "-s LATENCY,comm" "-s +latency" \
		       "-s overhead,latency,sym" "-s sym,latency" "-F latency,parallelism" \
		       --parallelism=4 "--latency --parallelism=1-3 --percentage relative" \
		       "--hierarchy -s latency,parallelism,comm,symbol --parallelism=1,2"; do
		# shellcheck disable=SC2086 # words
		as_stock_below_the_header -g none $options
	done
	two_phases --switches --per-task --pipe
	as_stock
}

test_a_loss_is_shown_unasked() {
	{
		seq 100 250 9999 |
			awk '{ print $1, 0, "sample 10 10"; print $1, 1, "sample 10 11" }'
		echo 5000 0 lost 1
	} | simulate perfdata --switches --per-task
	report -s comm
	columns_are "Overhead Latency Command"
	contains out "resets: 1, uncertain"
}

test_default_columns() {
	for form in --cpus=4 --pipe; do
		two_phases --switches $form
		report -s comm
		if [ $form = --pipe ] && stock_has_latency; then
			as_stock -s comm
		else
			columns_are "Overhead Latency Command"
			expect "$(head -n 1 rows)" "27.27 60.00 t10" "first row"
		fi
		report --latency -s comm
		columns_are "Latency Overhead Command"
		expect "$(head -n 2 rows | cut -c1-11 | paste -sd'|')" "60.00 27.27|10.00 18.18" \
			"first rows"
	done
}

test_unasked_it_is_as_stock() {
	for form in --cpus=4 --pipe --callchains; do
		two_phases $form
		as_stock
		# All of them alone.
		{
			printf '%s 10 10\n' "0 0 out" "50 0 in"
			seq 100 250 5999 | sed 's/$/ 0 sample 10 10/'
		} | simulate perfdata --switches $form
		as_stock
		as_stock --hierarchy
		as_stock -s comm -n
		report --latency
		contains out "Latency scope"
	done
}

test_sorting() {
	{
		echo 0 0 in 10 10
		seq 100 250 2999 | sed 's/$/ 0 sample 10 10/'
		echo 3000 0 out 10 10
		for cpu in 0 1; do
			echo "3000 $cpu in 20 2$cpu"
			seq 3100 250 $((6999 + cpu * 250)) | sed "s/\$/ $cpu sample 20 2$cpu/"
		done
	} | simulate perfdata --switches
	local cases=("-s comm:t21 t20 t10" "--latency -s comm:t10 t21 t20"
		     "-s latency,comm:t10 t21 t20" "-F latency,comm:t10 t21 t20"
		     "-s comm,latency:t10 t20 t21")

	stock_has_latency ||
		cases+=("-s LATENCY,comm:t10 t21 t20" "--latency -s overhead,comm:t21 t20 t10")
	for case in "${cases[@]}"; do
		# shellcheck disable=SC2086 # words
		report ${case%:*}
		expect "$(grep -o 't[0-9]*$' rows | xargs)" "${case#*:}" "order with ${case%:*}"
	done
}

test_share_keys_as_stock() {
	for form in "--pipe" "--switches"; do
		seq 100 250 5999 | awk '{ print $1, 0, "sample 10", 10 + NR % 5 % 3 }' |
			simulate perfdata --callchains $form
		for keys in overhead,sym sym,overhead overhead_sys,sym sym,overhead_children \
			    +overhead comm,overhead,sym; do
			as_stock -g none -s $keys
			as_stock -g none -s $keys --hierarchy
		done
	done
}

# The caller has all of the time, and none of its own.
test_children_come_first() {
	local cases=("-s sym" "--latency -s sym")

	two_phases --switches --callchains
	# If a key names a share, mainline adds no other.
	stock_has_latency || cases+=("-s "{overhead\,sym,sym\,overhead,latency\,sym,sym\,latency})
	for keys in "${cases[@]}"; do
		# shellcheck disable=SC2086 # words
		report -g none $keys
		expect "$(head -n 1 rows | cut -d' ' -f1-4)" "100.00 100.00 0.00 0.00" \
			"first of $keys"
	done
	two_phases --switches --pipe
	report --latency -s comm
	expect "$(head -n 1 rows)" "60.00 27.27 t10" "first row with no call graphs"
}

test_added_and_configured_keys() {
	seq 100 250 24999 | awk '{ print $1, 0, "sample 10", 10 + (NR > 30) }' | simulate perfdata
	report -s +latency
	if stock_has_latency; then
		expect "$(cut -d' ' -f1-2 rows | paste -sd'|')" "30.00 t10|70.00 t11" +latency
	else
		expect "$(cut -d' ' -f1-3 rows | paste -sd'|')" "70.00 70.00 t11|30.00 30.00 t10" \
			+latency
	fi

	two_phases
	printf '[report]\nsort_order = parallelism\n' >.perfconfig
	report
	rows_are "72.73 4|27.27 1"
	printf '[report]\nsort_order = latency,parallelism\n' >.perfconfig
	report
	if stock_has_latency; then
		rows_are "60.00 1|40.00 4"
	else
		rows_are "60.00 27.27 1|40.00 72.73 4"
	fi
	as_stock -s comm
	as_stock -F overhead,comm
	# These weigh nothing, so they have nothing to refuse.
	two_phases --per-task
	report --tasks
	contains out t14
	report --stats
	contains out "SAMPLE events: +88"
}

test_huge_periods() {
	for period in 60000000000000 100000000000000000; do
		seq 100 250 24999 |
			awk -v p=$period '{ print $1, 0, "sample 10", 10 + (NR <= 30), p }' |
			simulate perfdata --callchains
		report --latency --no-children -s comm -g none
		rows_are "70.00 70.00 t10|30.00 30.00 t11"
		report --latency -s sym -g none
		expect "$(cut -d' ' -f1 rows | xargs)" "100.00 70.00 30.00" "with children"
		report --latency --no-children -s dso -g folded,0,caller,period
		expect "$(sed -n '2,3s/ .*//p' rows | xargs)" "$((70 * period)) $((30 * period))" \
			"folded"
	done
}

test_histogram() {
	local want="60.00 27.27 1|60.00 27.27 t10|60.00 27.27 [.] 0x000000000000000a|40.00 72.73 4"

	# Mainline shows no Overhead here, and has an empty level for IPC.
	! stock_has_latency ||
		want="60.00 1|60.00 t10|60.00 [.] 0x000000000000000a|60.00 - -|40.00 4"
	two_phases
	report --hierarchy --sort latency,parallelism,comm,symbol
	expect "$(sed '/ 4$/q' rows | paste -sd'|')" "$want" rows
}

test_parallelism_filter() {
	two_phases
	report --latency -s dso --parallelism=2-3,1
	rows_are "60.00 27.27 [unknown]"
	report --latency -s dso --parallelism=4,64-128 --percentage relative
	rows_are "100.00 100.00 [unknown]"
	report --hierarchy --latency -s dso,parallelism --parallelism=4
	rows_are "40.00 72.73 [unknown]|40.00 72.73 4"
	# An idle CPU's samples are not of one thread.
	seq 100 250 999 | awk '{ print $1, 0, "sample 10 10"; print $1, 1, "sample 0 0" }' |
		simulate perfdata
	report -F sample,parallelism --parallelism=1
	rows_are "4 1"

	# Mainline reads the list itself, as a list of CPUs.
	! stock_has_latency || return 0
	two_phases
	report --latency -s dso --parallelism=' 2 - 3, 1'
	rows_are "60.00 27.27 [unknown]"
	for list in 4-2 1,,2 x -1 4294967296; do
		refused "numbers or ranges" "$PERF" report --parallelism=$list
	done
}

test_filters_leave_parallelism_alone() {
	for source in --switches --event=cycles; do
		two_phases $source
		for filter in --cpu=2 --tid=13 --comms=t13 "--time=1.007,1.008 --cpu=2"; do
			# shellcheck disable=SC2086 # words
			report -F parallelism,pid $filter
			rows_are "4 13:t13" "with $filter"
		done
	done
	report --latency -s comm,dso --comms t10,t11
	rows_are "60.00 27.27 t10 [unknown]|10.00 18.18 t11 [unknown]"
	report --latency -s comm --percent-limit 20
	rows_are "60.00 27.27 t10"
}

# Each thread has one caller, twice over, so that a recursion is in it.
test_call_graphs() {
	local heading=Lat.Children

	! stock_has_latency || heading=Latency
	two_phases --switches --callchains
	report --latency -s sym -g none
	columns_are "$heading Children Latency Self Symbol"
	expect "$(head -n 2 rows | cut -d' ' -f1-4 | paste -sd'|')" \
		"100.00 100.00 0.00 0.00|60.00 27.27 60.00 27.27" rows
	report -F latency_children,parallelism,sym -g none
	expect "$(awk '/a000$/ { print $1, $2 }' rows | paste -sd'|')" "60.00 1|40.00 4" \
		"the caller"

	report --latency --no-children -s dso -g folded,0,caller,period
	expect "$(sed -n '2,3s/ .*//p' rows | xargs)" "6000000 1000000" "folded weights"
	report --no-children -s dso -g folded,0,caller,period
	expect "$(sed -n '2,3s/ .*//p' rows | xargs)" "6000000 4000000" "folded periods"
	report --latency --no-children -s dso -g graph,15,caller
	expect "$(grep -o -- '--[0-9.]*--' rows)" --60.00-- "branches over 15%"
}

screen_has() {
	tmux -S socket capture-pane -p | tee screen | grep -qE -- "$1"
}

test_tui() {
	command -v tmux >/dev/null || skip tmux
	two_phases --switches --callchains
	TERM=xterm tmux -S socket new-session -d -x 170 -y 30 \
		"timeout 100 '$PERF' report --tui --latency --no-children -s comm,dso"
	# Past the note on kernel symbols, if there is one.
	eventually screen_has 'Latency|Warning'
	! screen_has Warning || tmux -S socket send-keys Enter
	eventually screen_has '^\+ +60.00% +27.27% +t10'
	contains screen "Latency: process/switches, 0 resets, 0.0% uncertain, 0.0% idle"
	tmux -S socket send-keys E
	eventually screen_has 0xa000
	tmux -S socket send-keys C t
	eventually screen_has 'Thread: t10'
	expect "$(grep -o '[0-9.]*% *[0-9.]*%' screen | xargs)" "60.00% 27.27%" "rows of one thread"
	tmux -S socket send-keys q
}

test_tui_switches_to_a_plain_file() {
	command -v tmux >/dev/null || skip tmux
	mkdir other
	echo 0 0 sample 20 20 | simulate perfdata
	mv perf.data other/plain.data
	two_phases --switches
	TERM=xterm tmux -S socket new-session -d -x 170 -y 30 \
		"cd other && timeout 100 '$PERF' report --tui -i ../perf.data -s comm"
	eventually screen_has 'Latency|Warning'
	! screen_has Warning || tmux -S socket send-keys Enter
	eventually screen_has '27.27% +60.00% +t10'
	tmux -S socket send-keys s
	eventually screen_has plain.data
	tmux -S socket send-keys Enter
	eventually screen_has 't20|Warning'
	! screen_has Warning || tmux -S socket send-keys Enter
	eventually screen_has t20
	tmux -S socket send-keys q
	local want="Overhead Command 100.00% t20"

	# Mainline keeps the first file's columns.
	! stock_has_latency || want="Overhead Latency Command 100.00% 100.00% t20"
	expect "$(grep -E 'Overhead|t20' screen | xargs)" "$want" screen
}

test_refusals() {
	two_phases --per-task
	refused "not of whole CPUs. Record with --latency, or with -a" "$PERF" report --latency
	refused "not of whole CPUs" "$PERF" report -s parallelism
	two_phases --event instructions
	refused "says nothing about time. Record with" "$PERF" report --latency
	two_phases --event instructions --pipe
	refused "says nothing about time" "$PERF" report --latency -i - <perf.data
	two_phases
	refused "no context switches. Record with --latency=switches" "$PERF" report \
		--latency-from=switches
	refused "Record with --all-cgroups" "$PERF" report --latency-scope=cgroup
	refused "leave out --disable-order" "$PERF" report --latency --disable-order
	refused "takes process|cgroup|all" "$PERF" report --latency-scope=thread
	stock_has_latency ||
		refused "Unknown --sort key" "$PERF" diff -s parallelism perf.data perf.data
	report --latency-scope=' ALL '
	contains out "Latency scope: all,"
}

test_corpus() {
	need_shared corpus
	local file nr_events

	for file in "$ROOT"/../shared/corpus/*data*; do
		case $file in
		*mslt*|*lost_samples*)
			refused "Cannot give latency .* Record with" "$PERF" report -f -i "$file" \
				--latency
			continue ;;
		esac
		report -i "$file" -F latency,parallelism -g none --no-children
		nr_events=$(grep -c '^# Samples: [1-9]' out)
		between "$(awk '{ sum += $1 } END { print sum }' rows) / $nr_events" \
			99.9 100.1 "an event's latencies in $file"
		between "$(sort -nk2 rows | awk 'END { print $2 }')" 1 4 "most threads in $file"
		report -i "$file" -F parallelism -g none --no-children --latency-scope=all
		between "$(sort -n rows | tail -n 1)" 1 4 "most threads of all processes in $file"
	done

	report -i "$ROOT"/../shared/corpus/*single-event* -F latency,overhead,sym \
		--parallelism=1-99 --percentage relative
	between "$(awk '{ sum += $1 } END { print sum }' rows)" 95 105 \
		"the rounded latencies on one CPU"
	expect_none "$(awk '$1 != $2' rows)" "rows that differ on one CPU"
}

test_impossible_cpus() {
	echo 0 0x7fffffff sample 10 10 | simulate perfdata
	# Mainline warns, and puts the sample on CPU 0.
	if grep -q 'clamping to 0' <("$STOCK" script 2>&1); then
		report --latency -s comm
		contains err "sample CPU 2147483647"
		rows_are "100.00 100.00 t10"
		return
	fi
	for tool in report "report --latency" script; do
		# shellcheck disable=SC2086 # words
		refused "sample record at offset 0x[0-9a-f]+ has the invalid CPU 0x7fffffff" \
			"$PERF" $tool
	done
	echo 0 0xffffffff sample 10 10 | simulate perfdata
	refused "invalid CPU 0xffffffff" "$PERF" report -C 0,1
	report --latency
}

test_damaged_files() {
	for form in --cpus=4 --pipe; do
		two_phases $form
		head -c 3001 perf.data >short
		refused . "$PERF" report -i short
	done
	two_phases
	# The size of the first record.
	printf '\0\0' | dd of=perf.data bs=1 seek=262 conv=notrunc status=none
	refused "failed to process" "$PERF" report
}

main "$@"
