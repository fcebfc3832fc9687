#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf stat --leader-sampling
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

BURSTS=$WORK/bursts
LAST_CPU=$(($(nproc) - 1))
# Only our own workload makes this call.
export BURSTS_TAG=$((1000000000 + $$))
CALLS=(-e syscalls:sys_enter_getsid --filter "pid == $BURSTS_TAG")

need_calls() {
	need_tracepoints
	"$STOCK" list tracepoint | grep -q syscalls:sys_enter_getsid || skip "syscall tracepoints"
}

# lead OPTION...: CSV rows go to 'rows', the workload's output to 'calls', and messages to 'err'
lead() {
	"$PERF" stat -x, --log-fd 3 --leader-sampling "$@" 3>rows >calls 2>err ||
		fail "stat $*: $(cat err)"
}

# The same in the background, with -a; sets $stat.
start() {
	env --default-signal=INT "$PERF" stat -a -x, --log-fd 3 --leader-sampling "$@" \
		3>rows 2>err &
	stat=$!
	eventually test -s rows
}

# sum COLUMN [PATTERN]: of the rows, without the summary
sum() {
	awk -F, -v n="$1" "!/^summary/ && /${2:-.}/"' { s += $n } END { printf "%.0f\n", s }' rows
}

# marked KIND: how many ticks the rows of cpu-clock mark so
marked() {
	grep cpu-clock rows | grep -oE "[0-9]+ $1" | awk '{ s += $1 } END { print s + 0 }'
}

# total KIND: from the last message
total() {
	grep '^# of' err | grep -oE "[0-9]+ $1" | awk '{ s = $1 } END { print s + 0 }'
}

# on_grid MICROSECONDS: each row but the last is one step after the one before
on_grid() {
	cut -d, -f1 rows | grep -v summary | uniq | head -n -1 |
		awk -v step="$1" 'sprintf("%.9f", NR * step / 1e6) != $1 { print; exit 1 }
				  END { if (!NR) exit 1 }' ||
		fail "off the grid"
}

nr_rows() {
	cut -d, -f1 rows | uniq | wc -l
}

has_rows() {
	[ "$(nr_rows)" -ge "$1" ]
}

test_rows_add_up_to_the_calls_made() {
	local mode column

	need_calls
	for mode in 0.1:2: 1:3:-A 7:4:--per-core 100:4:--per-socket; do
		IFS=: read -r interval column mode <<<"$mode"
		lead -a -I "$interval" ${mode:+"$mode"} "${CALLS[@]}" --summary -- "$BURSTS" 5
		expect "$(sum "$column")" "$(cat calls)" "calls at $interval ms"
		expect "$(awk -F, -v n="$column" '/^summary/ { s += $n } END { print s }' rows)" \
			"$(cat calls)" "the summary"
		on_grid "$(bc <<<"$interval * 1000")"
	done
}

test_clock_and_rates_follow_real_time() {
	need_root
	rated cpu-clock
	lead -a -A -I 1 "${RATED[@]}" -e page-faults -- "$BURSTS" 10
	end=$(tail -n 1 rows | cut -d, -f1)
	between "$end" 0.95 30 "the last row's time"
	between "$(sum 3 CPU0.*cpu-clock)" "$end * 990 - 20" "$end * 1010 + 20" "ms on CPU 0"
	expect "$(sum 3 duration_time)" "$((10#${end/./}))" "duration_time"
	# After a missed tick too, the clock has run for all of the row's time.
	awk -F, '/cpu-clock/ && $3 > 0.5 && $3 !~ /</ { n++; bad += $8 < 0.9 || $8 > 1.1 }
		 END { exit n < 100 || bad > n / 100 }' rows ||
			fail "CPUs utilized: $(grep cpu-clock rows)"
	expect "$(awk -F, '{ print NF }' rows | sort -u)" 9 "columns"
	expect "$(grep -c "CPU$LAST_CPU.*page-faults" rows)" "$(nr_rows)" "lines of one CPU"
}

test_a_burst_shows_on_its_cpu_and_zeros_are_printed() {
	need_calls
	lead -a -A -I 1 "${CALLS[@]}" -- taskset -c "$LAST_CPU" "$BURSTS" 5
	expect "$(sum 3 "CPU$LAST_CPU,")" "$(cat calls)" "calls on its CPU"
	between "$(grep -cE "CPU$LAST_CPU,[1-9]" rows)" 5 35 "rows with calls"
	between "$(grep -c "CPU$LAST_CPU,0," rows)" 100 100000 "rows with none"

	lead -C "$LAST_CPU" -A -I 1 "${CALLS[@]}" -- taskset -c "$LAST_CPU" "$BURSTS" 2
	expect "$(sum 3)" "$(cat calls)" "calls with -C"
	expect "$(cut -d, -f2 rows | sort -u)" "CPU$LAST_CPU" "CPUs"
}

# Numbers become N, and blanks one.
shape() {
	sed -E '/^#/d; s/[0-9][0-9,]*(\.[0-9]+)?/N/g; s/[KMG]\/sec/\/sec/; s/ +/ /g' | sort -u
}

test_the_table_is_stock_s() {
	local form mode

	need_root
	for form in -x\; -j -B; do
		for mode in -a -A --per-core --per-socket; do
			set -- -a -I 100 --interval-count 1 -e cpu-clock,cs,cycles "$form" "$mode"
			"$STOCK" stat "$@" 2>&1 | shape >want
			contains want 'N.*cpu-clock'
			for _ in 1 2 3; do
				"$PERF" stat --leader-sampling "$@" 2>&1 | shape >got
				! cmp -s got want || continue 2
			done
			fail "$form $mode: $(diff got want)"
		done
	done
}

test_csv_numbers_are_those_of_printf() {
	need_root
	"$PERF" stat record --quiet -a -A -I 1 --leader-sampling -e cpu-clock,cs,faults -- \
		"$BURSTS" 2
	"$PERF" stat -x, report 2>&1 | grep -v '^#' >rows
	"$PERF" stat -j report 2>&1 | grep -v '^#' |
		jq -r '[."counter-value", ."event-runtime", ."metric-value"] | join(",")' |
		paste -d, rows - | awk -F, 'function off(a, b) { return a > b ? a - b : b - a }
			/</ { next }
			{ n++ }
			$3 != $10 + 0 || $6 != $11 || off($8, $12) > 0.00051 { print; exit 1 }
			END { if (n < 300) exit 1 }' || fail "CSV and JSON differ"
}

# A separator of two characters is left to perf's own code.
test_csv_lines_are_those_of_perf_s_code() {
	local mode

	need_root
	"$PERF" stat record --quiet -a -I 0.5 --leader-sampling=cpu-clock:u \
		-e faults,faults:u,cycles,task-clock,cpu-clock:u,cs,'{faults,cs}' -- "$BURSTS" 2
	for mode in '' -A --per-core --per-socket; do
		"$PERF" stat -x, report $mode 2>rows
		"$PERF" stat -x,, report $mode 2>&1 | sed '/^#/!s/,,/,/g' | cmp - rows ||
			fail "with '$mode'"
	done
	contains rows 'missed\]$'
	contains rows '^[^<]*,[1-9][0-9]*,,faults,'
}

# Each row's rate of faults must be its faults over its cpu-clock.
fault_rates_hold() {
	awk -F, 'NR == FNR { if (/cpu-clock/) clock[$1] = $2; next }
		/faults/ && $7 > 0 && $8 ~ /^([KM]|faults)\/sec/ {
			n++; ms = clock[$1]
			off = $2 / $7 / ($8 ~ /^M/ ? 1000 : $8 ~ /^K/ ? 1 : 0.001) - ms
			if (off ^ 2 > (0.005 + ms / 1000) ^ 2) { print; exit 1 } }
		END { if (!n) exit 1 }' rows ./rows || fail "a rate"
}

test_default_events() {
	need_root
	"$BURSTS" 10000 500 1000 >/dev/null &
	lead -a -I 5 --interval-count 20
	fault_rates_hold
	awk -F, -v n="$(nproc)" '
		/cpu-clock/ && $2 !~ /</ && !/\[/ { rows++; bad += ($7 - n) ^ 2 > 0.1 ^ 2 }
		END { exit !rows || bad }' rows || fail "CPUs utilized: $(grep cpu-clock rows)"
}

test_tool_events_count_in_each_row() {
	need_root
	lead -a -I 50 -e cs,user_time -- "$ALPHA" spin 0.3
	expect "$(grep -c '^[0-9.]*,[0-9]*,[a-z]*,user_time' rows)" "$(nr_rows)" "rows with a count"
	between "$(sum 2 user_time) / 1e9" 0.05 \
		"($(tail -n 1 rows | cut -d, -f1) + 0.02) * $(nproc)" "seconds in user space"
}

test_metrics() {
	need_root
	local events=(-e "cpu-clock,faults")

	! has_rate_metrics || events=(-M page_faults_per_second)
	"$BURSTS" 10000 500 1000 >/dev/null &
	lead -a -I 2 --interval-count 50 "${events[@]}"
	fault_rates_hold
	expect "$(nr_rows)" 50 rows
	"$PERF" stat -a -j -I 2 --interval-count 5 --leader-sampling "${events[@]}" \
		--metric-only -o only.json
	expect "$(jq -s 'map(select(.interval)) | length' only.json)" 5 "rows of metrics"
}

test_record_and_report() {
	need_calls
	"$PERF" stat -x, record -a -A -I 0.5 --leader-sampling "${CALLS[@]}" \
		-e cpu-clock,duration_time -- "$BURSTS" 3 >calls 2>live
	"$PERF" stat -x, report 2>rows
	expect "$(sum 3 getsid)" "$(cat calls)" "calls in the report"
	diff live rows >changes || fail "the report differs: $(head changes)"
	"$PERF" stat -x, report --per-socket 2>rows
	expect "$(sum 4 getsid)" "$(cat calls)" "calls by socket"

	"$PERF" stat record -a -I 1 --leader-sampling "${CALLS[@]}" --quiet -- \
		"$BURSTS" 2 >calls 2>err
	! grep getsid err || fail "rows with --quiet"
	# Stock's report shows the counts since the start.
	expect "$("$STOCK" stat -x, report 2>&1 | tail -n 1 | cut -d, -f2)" "$(cat calls)" \
		"for stock"
	expect "$("$STOCK" script | awk '{ s += $3 } END { print s }')" "$(cat calls)" "its script"

	"$PERF" stat record -o - -a -I 1 --leader-sampling "${CALLS[@]}" -- \
		sh -c "$BURSTS 2 >calls" 2>err | "$PERF" stat -x, report -i - 2>rows
	expect "$(sum 2 getsid)" "$(cat calls)" "calls through a pipe"
}

test_control_fd() {
	need_calls
	open_control
	start -I 1 -D -1 --control fifo:ctl,ack "${CALLS[@]}" -e cpu-clock
	"$BURSTS" 1 >/dev/null
	asks 'enable\n' ack
	first=$("$BURSTS" 2)
	asks 'disable\n' ack
	"$BURSTS" 1 >/dev/null
	asks 'enable cpu-clock\n' ack
	"$BURSTS" 1 >/dev/null
	asks 'enable syscalls:sys_enter_getsid\n' ack
	second=$("$BURSTS" 1)
	asks 'disable cpu-clock\n' ack
	third=$("$BURSTS" 1)
	asks 'stop\n' ack
	wait "$stat"
	expect "$(sum 2 getsid)" $((first + second + third)) "calls while enabled"
	on_grid 1000
	expect "$(grep -m1 getsid rows | cut -d, -f2,8)" "<not counted>," "a row before enable"
}

test_rows_of_a_long_interval_after_a_late_enable() {
	need_root
	open_control
	start -C 0 -I 400 -D -1 --control fifo:ctl,ack -e cpu-clock
	sleep 0.15
	asks 'enable\n' ack
	sleep 0.1
	asks 'disable\n' ack
	asks 'enable\n' ack
	eventually has_rows 7
	asks 'stop\n' ack
	wait "$stat"
	between "$(grep -c -E '^[0-9.]*,(39[0-9]|40[0-9])\.' rows)" 2 10 "whole rows: $(cat rows)"
	# The last row is read at its own time. It counts the time since the row before it only if
	# the leader, which was enabled between two rows, has been brought back to the grid.
	between "$(awk -F, '$2 !~ /</ { off = $2 - ($1 - time) * 1000; time = $1 }
		END { print off }' rows)" \
		-30 30 "ms by which the ticks are off the grid"
}

test_lost_ticks_are_marked_and_their_counts_kept() {
	need_calls
	start -A -I 0.1 "${CALLS[@]}" -e cpu-clock
	kill -STOP "$stat"
	# Busy, so that its leader is not throttled before the ring is full.
	calls=$(taskset -c 0 "$BURSTS" 1 4500000 1)
	kill -CONT "$stat"
	sleep 0.3
	kill -INT "$stat"
	wait "$stat" || true
	expect "$(sum 3 getsid)" "$calls" calls
	between "$(total lost)" 1000 1000000 "lost ticks"
	if ! grep -q 'left out' err; then
		on_grid 100
		for kind in missed throttled lost; do
			expect "$(marked $kind)" "$(total $kind)" "$kind ticks"
		done
	fi
	! grep 'lost]' rows | grep -v '<not counted>' || fail "a lost tick has a value"
}

test_a_throttled_leader_is_restarted_and_no_count_is_lost() {
	need_calls
	# Bursts too short to meet the kernel's tick leave the CPU throttled.
	lead -a -A -I 0.1 "${CALLS[@]}" -e cpu-clock -- \
		taskset -c "$LAST_CPU" "$BURSTS" 100 100 23000
	expect "$(sum 3 getsid)" "$(cat calls)" calls
	end=$(tail -n 1 rows | cut -d, -f1)
	between "$(sum 3 "CPU$LAST_CPU.*cpu-clock")" "$end * 990 - 20" "$end * 1010 + 20" ms
	[ "$(total throttled)" != 0 ] || skip "a tickless idle CPU"
	expect "$(marked throttled)" "$(total throttled)" "throttled ticks"
	between "$(total throttled)" 1 "$(total ticks) / 3" "throttled ticks"
}

test_a_silent_leader_holds_nothing_up() {
	need_calls
	start -I 10 --leader-sampling=emulation-faults -e cpu-clock "${CALLS[@]}"
	calls=$("$BURSTS" 2)
	eventually has_rows 30
	kill -TERM "$stat"
	wait "$stat" || expect $? 143 "the exit status"
	expect "$(sum 2 getsid)" "$calls" "calls in the last row"
	expect "$(marked missed)" $((($(nr_rows) - 1) * $(nproc))) "missed ticks"
	expect "$(total missed)" "$(marked missed)" "their total"

	"$PERF" stat -a -A -j -I 10 --interval-count 3 --leader-sampling=emulation-faults \
		-e cs -o json
	expect "$(pick json 'select(.cpu == "0") | .missed')" "1 1 null" "marks in JSON"
}

test_another_leader() {
	need_calls
	lead -a -I 5 "--leader-sampling= page-faults/period=50/ " "${CALLS[@]}" -- "$BURSTS" 4
	expect "$(sum 2)" "$(cat calls)" calls
	between "$(grep -cE '^[0-9.]*,[1-9]' rows)" 3 20 "rows with calls"
}

test_other_events_are_read_with_a_notice() {
	need_calls
	# A pinned event cannot be a member.
	lead -a -I 5 -e cpu-clock -e syscalls:sys_enter_getsid:D "${CALLS[@]:2}" -- "$BURSTS" 3
	contains err 'no leader can sample syscalls:sys_enter_getsid'
	expect "$(sum 2 getsid)" "$(cat calls)" calls
	between "$(grep getsid rows | grep -cE '^[0-9.]*,[1-9]')" 2 12 "rows with calls"
	on_grid 5000
}

test_groups_and_msr() {
	need_root
	[ -e /sys/bus/event_source/devices/msr/events/tsc ] || skip "the msr PMU"
	lead -C 0 -I 2 --interval-count 100 -e '{cs,faults},msr/tsc/,cpu-clock'
	! grep 'no leader' err || fail "not sampled"
	ours=$(bc -l <<<"$(sum 2 tsc) / $(awk -F, '/cpu-clock/ { s += $2 } END { print s }' rows)")
	"$STOCK" stat -C 0 -x, -e msr/tsc/,cpu-clock -o rows -- sleep 0.5
	between "$ours * $(sum 1 cpu-clock) / $(sum 1 tsc)" 0.95 1.05 "the TSC's rate to stock's"
}

test_a_slow_reader_costs_no_memory() {
	need_calls
	mkfifo pipe
	exec 5<>pipe
	"$PERF" stat -a -A -x, -I 0.1 --leader-sampling "${CALLS[@]}" -e cpu-clock -o pipe 2>err &
	stat=$!
	read -r -t 30 -n 1 <&5
	sleep 1
	before=$(awk '/RssAnon/ { print $2 }' "/proc/$stat/status")
	calls=$(taskset -c 0 "$BURSTS" 1 5000000 1)
	between "$(awk '/RssAnon/ { print $2 }' "/proc/$stat/status")" 0 "$before + 256" "KB"
	kill -TERM "$stat"
	exec 6<pipe 5<&-
	cat <&6 >rows
	expect "$(sum 3 getsid)" "$calls" calls
	between "$(total lost)" 1000 1000000 "lost ticks"
}

# The kernel's side of this is tested in a VM.
test_a_cpu_goes_and_comes_back() {
	need_mounts
	need_calls
	start -A -I 10 --leader-sampling=emulation-faults -e cpu-clock "${CALLS[@]}"
	first=$(taskset -c "$LAST_CPU" "$BURSTS" 1)
	mount -t tmpfs none "/sys/devices/system/cpu/cpu$LAST_CPU"
	eventually grep -q "CPU$LAST_CPU,<not counted>.*1 offline" rows
	umount "/sys/devices/system/cpu/cpu$LAST_CPU"
	eventually grep -q "CPU $LAST_CPU is counted again" err
	second=$(taskset -c "$LAST_CPU" "$BURSTS" 1)
	kill -INT "$stat"
	wait "$stat" || true
	expect "$(sum 3 getsid)" $((first + second)) calls
	expect "$(total offline)" "$(marked offline)" "ticks while offline"
	! grep "CPU$LAST_CPU,<not counted>.*,$" rows || fail "a row with no count and no mark"
}

test_other_events_come_back_with_their_cpu() {
	need_mounts
	need_calls
	local cpu=/sys/devices/system/cpu/cpu$LAST_CPU calls

	start -A -I 10 --leader-sampling=emulation-faults \
		-e '{syscalls:sys_enter_getpgid,syscalls:sys_enter_getsid}:D' "${CALLS[@]:2}"
	calls=$(taskset -c "$LAST_CPU" "$BURSTS" 1)
	for _ in 1 2; do
		mount -t tmpfs none "$cpu"
		eventually last_row_has offline
		# A CPU that is offline runs nothing, so these must not be counted.
		taskset -c "$LAST_CPU" "$BURSTS" 1 >/dev/null
		umount "$cpu"
		eventually last_row_has "CPU$LAST_CPU,0,,syscalls"
		calls=$((calls + $(taskset -c "$LAST_CPU" "$BURSTS" 1)))
	done
	kill -INT "$stat"
	wait "$stat" || true
	expect "$(sum 3 enter_getsid)" "$calls" calls
}

last_row_has() {
	grep "CPU$LAST_CPU,.*enter_getsid" rows | tail -n 1 | grep -q "$1"
}

test_a_cpu_comes_back_at_the_end() {
	need_mounts
	need_calls
	cpu=/sys/devices/system/cpu/cpu$LAST_CPU
	lead -a -A -I 300 --leader-sampling=emulation-faults "${CALLS[@]}" -e faults:D -- sh -c \
		"taskset -c $LAST_CPU $BURSTS 1; mount -t tmpfs none $cpu; sleep 1; umount $cpu"
	expect "$(sum 3 getsid)" "$(cat calls)" calls
	grep "CPU$LAST_CPU.*faults" rows | tail -n 1 | grep -q '1 offline' || fail "$(cat rows)"
}

test_the_counted_rows_end_with_a_read() {
	need_root
	local start=$EPOCHREALTIME

	lead -C 0 -I 500 --leader-sampling=cpu-clock/period=300000000/ \
		-e cpu-clock --interval-count 1
	between "$(sum 2)" 490 "($EPOCHREALTIME - $start) * 1000" ms
}

test_a_missing_cpu_adds_nothing_to_a_rate() {
	need_root
	rated cpu-clock
	lead -a -I 10 --leader-sampling=cpu-clock:u "${RATED[@]}" -- \
		taskset -c 0 "$BURSTS" 1 300000 1
	awk -F, -v n="$(nproc)" '/cpu-clock/ && $2 !~ /</ {
		missed = match($8, /[0-9]+/) ? substr($8, RSTART) + 0 : 0
		if (($7 - n + missed) ^ 2 > 0.1 ^ 2) { print; exit 1 } }' rows ||
			fail "CPUs utilized"
	contains rows 'CPUs.utilized'
	grep -q '[0-9],CPUs.*utilized.*missed' rows ||
		skip "a CPU that stays out of user space for a row"
}

test_breakpoints() {
	need_root
	set -- -a -I 10 --interval-count 2 -e mem:0x1000,mem:0x2000,mem:0x3000
	"$STOCK" stat "$@" 2>&1 | grep -q ' 0 *mem:0x3000' || skip "three hardware breakpoints"
	lead "$@"
	expect "$(grep -c ',0,,mem:' rows)" 6 "lines that were counted"
}

test_a_second_signal_ends_a_stalled_perf() {
	need_root
	mkfifo pipe
	exec 5<>pipe
	"$PERF" stat -a -A -I 0.1 --leader-sampling -o pipe &
	eventually grep -q pipe /proc/$!/wchan
	kill -TERM $!
	sleep 1.2
	kill -TERM $!
	eventually test ! -e /proc/$!/fd/1
}

test_few_files() {
	local nr_refused=0

	need_root
	for limit in $(seq 5 $((12 * $(nproc) + 8))); do
		if (ulimit -n "$limit"; exec "$PERF" stat -a -A -x, -I 1 --interval-count 3 \
		    --leader-sampling -e cs,faults,migrations) 2>rows; then
			expect "$(grep -c ',CPU' rows)" $((9 * $(nproc))) "lines with $limit files"
			! grep -E 'not supported|no leader' rows || fail "with $limit files"
			break
		fi
		contains rows 'ulimit -n|[Tt]oo many|not supported|Bad event'
		! grep ,CPU rows || fail "rows with $limit files"
		grep -q 'led by' rows && nr_refused=$((nr_refused + 1))
	done
	contains rows ,CPU
	between $nr_refused 1 1000 "limits that only the leaders exceed"
}

test_little_locked_memory() {
	need_root
	cp "$PERF" "$STOCK" -t . --backup=numbered
	user=$((100000 + $$))
	chown $user .
	as=(setpriv --reuid "$user" --regid "$user" --clear-groups --inh-caps +perfmon
	    --ambient-caps +perfmon prlimit --memlock=0)
	set -- ./perf.~1~ stat -a -x, -I 0.1 --interval-count 3000 --leader-sampling -e cpu-clock,cs
	"${as[@]}" "$@" 2>rows
	expect "$(grep -c cpu-clock rows)" 3000 "rows with small rings"

	# A recorder of the same user takes all that the kernel allows.
	"${as[@]}" ./perf record -a -e dummy --synth=no --no-bpf-event -N -o held.data \
		>/dev/null 2>&1 &
	eventually grep -q perf_event /proc/$!/maps
	sleep 0.3
	refused 'cannot lock.*ulimit -l' "${as[@]}" "$@"
}

test_a_rate_above_the_maximum() {
	need_mounts
	echo 2000 >rate
	mount --bind rate /proc/sys/kernel/perf_event_max_sample_rate
	refused '10000 ticks a second.*max_sample_rate.*2000' \
		"$PERF" stat -a -I 0.1 --leader-sampling
	lead -a -I 1 --interval-count 20 -e cs
	expect "$(nr_rows)" 20 rows
}

test_a_full_disk_is_an_error() {
	need_root
	refused 'cannot write the rows.*No space' \
		"$PERF" stat -a -j -I 1 --leader-sampling -o /dev/full
}

test_options() {
	need_root
	for interval in 0.5 .5 ' 0.50 ' 500us 0.5MS; do
		lead -a -I "$interval" --interval-count 2 -e cs
		expect "$(tail -n 1 rows | cut -d, -f1)" 0.001000000 "-I '$interval'"
	done
	set -- "$PERF" stat --leader-sampling
	refused 'give -I' "$@" -a true
	refused 'from 0.1 ms' "$@" -a -I 0.09 true
	refused "not '0,5'" "$@" -a -I 0,5 true
	refused "not '-1'" "$@" -a -I -1 true
	refused 'give -a or -C' "$@" -I 1 true
	refused 'give -a or -C' "$@" -I 1 -p $$
	refused 'leave out -r' "$@" -a -I 1 -r 2 true
	refused 'without --leader-sampling' "$PERF" stat -a -I 0.5 true
	refused "no leader event 'nonsense'" \
		"$PERF" stat -a -I 1 --leader-sampling=nonsense touch ran
	refused 'one event' "$PERF" stat -a -I 1 --leader-sampling=cs,faults touch ran
	refused 'duration_time is not supported' \
		"$PERF" stat -a -I 1 --leader-sampling=duration_time true
	if "$STOCK" stat -e ref-cycles true 2>&1 | grep -q 'not supported'; then
		refused 'ref-cycles is not supported' \
			"$PERF" stat -a -I 1 --leader-sampling=ref-cycles true
	fi
	[ ! -e ran ] || fail "the workload ran"
}

test_guide() {
	need_calls
	mkdir build
	ln -s "$WORK" build/tests
	blocks "$ROOT/Documentation/guide-leader.md" console |
		sed -n 's/^# \(perf \)/\1/p' >guide.sh
	# Any process may fault on that CPU, so count the program's own call at each fault.
	sed -i -e 's/^perf stat -C .*/& 2>>rows/' \
		-e "s/-e page-faults/${CALLS[*]:0:3} '${CALLS[3]}'/" guide.sh
	PATH=$(dirname "$PERF"):$PATH bash -e guide.sh >out 2>&1 || fail "$(cat out rows)"
	# The highest rate, in faults a millisecond, with each interval.
	read -r coarse fine < <(awk -F, '/getsid/ && $2 !~ /</ { run += $1 < time; time = $1
		if ($5 > 5e5 && $2 / $5 > top[+run]) top[+run] = $2 / $5 }
		END { print top[0] * 1e6, top[1] * 1e6 }' rows)
	between "$fine" "$coarse * 2" 1000000 "the peak at 1 ms, to $coarse at 100 ms"
}

main "$@"
