#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf export of the files of perf stat record --leader-sampling
# shellcheck source=tests/shell/export-lib.bash
. "$(dirname "$0")/export-lib.bash"

# Only our own workload makes this call.
export BURSTS_TAG=$((1000000000 + $$))
CALL=syscalls:sys_enter_getsid
CALLS=(-e "$CALL" --filter "pid == $BURSTS_TAG")

need_calls() {
	need_tracepoints
	"$STOCK" list tracepoint | grep -q $CALL || skip "syscall tracepoints"
}

# record OPTION... -- COMMAND...: with its output in 'calls'
record() {
	"$PERF" stat record -a --quiet --leader-sampling "$@" >calls 2>err || fail "$(cat err)"
}

# spans NAME: the process, start, end and rate of each part of its tracks, in seconds
spans() {
	jq -rs --arg name "$1" 'map(select(.name == $name)) | group_by(.pid)[] |
		range(1; length) as $i | [.[$i].pid, .[$i - 1].ts, .[$i].ts, .[$i - 1].args.value] |
		"\(.[0]) \(.[1] / 1e6) \(.[2] / 1e6) \(.[3])"' events
}

area() {
	spans "$1" | awk '{ s += ($3 - $2) * $4 } END { printf "%.0f\n", s }'
}

test_a_track_has_the_calls_at_their_times() {
	need_calls
	record -I 1 "${CALLS[@]}" -e $CALL:D "${CALLS[@]:2}" -e cpu-clock,cs,cs -- \
		"$STOCK" record -q -N --no-bpf-event -k mono -c 1 "${CALLS[@]}" -o calls.data -- \
		taskset -c 0 "$WORK/bursts" 2
	timeline
	"$STOCK" script -i calls.data -F time --ns | tr -d : >call-times
	expect "$(wc -l <call-times)" "$(cat calls)" "calls that were sampled"
	for name in $CALL "$CALL #2"; do
		expect "$(area "$name per second")" "$(cat calls)" "the area under $name"
	done
	# A tick has the calls before it, but for one that it interrupts. A read() is less exact.
	spans "$CALL per second" | awk 'NR == FNR { time[++n] = $1; next }
		$4 { drawn += ($3 - $2) * $4; while (i < n && time[i + 1] <= $3) i++
		     ticks++; right += (drawn - i) ^ 2 < 1.5 ^ 2 }
		END { exit !ticks || right < ticks * 0.7 }' call-times - ||
		fail "the counts are not at the times of the calls"
	expect "$(spans "$CALL per second" | awk '$4 { print $1 }' | uniq)" \
		"$(jq 'select(.args.name == "CPU 0") | .pid' events)" "the process with the calls"
	jq -r 'select(.ph == "C") | .name' events | sort -u >names
	expect "$(grep -v $CALL names | paste -sd'|')" \
		"cpu-clock, msec per second|cs #2 per second|cs per second" "the other tracks"

	middle=$(sed -n "$(($(cat calls) / 2))p" call-times | xargs)
	timeline --time "$middle," -e sys_enter_getsid
	between "$(area "$CALL per second")" 1 "$(cat calls) - 1" "calls after --time"
	! grep cpu-clock events || fail "--event has left another track"
}

test_gaps_are_marked_and_keep_their_counts() {
	need_calls
	"$PERF" stat record -o - -a -I 5 --leader-sampling=emulation-faults "${CALLS[@]}" -- \
		sh -c "$WORK/bursts 1 >calls" 2>marks |
		"$PERF" export --format=trace-json | jq -c '.traceEvents[]' >events
	expect "$(area "$CALL per second")" "$(cat calls)" calls
	near "$(slice_time missed)" "$(grep -oE '[0-9]+ missed' marks | tr -dc 0-9) * 5000" 0.001 \
		"microseconds with no tick"
}

test_a_disabled_event_has_no_rate() {
	need_root
	open_control
	record -I 2 -D -1 --control fifo:ctl,ack -e cpu-clock -- \
		sh -c "sleep 0.1; echo enable >ctl; read -r _ <ack; sleep 0.1"
	timeline
	between "$(spans 'cpu-clock, msec per second' | awk 'NR == 1 && !$4 { print $3 - $2 }')" \
		0.05 60 "seconds at 0"
}

# Cuts each STAT_ROUND down to stock's size, as the first version wrote it.
test_rows_with_no_stamps() {
	need_calls
	"$PERF" stat record -o - -a -I 1 --leader-sampling "${CALLS[@]}" -- \
		sh -c "$WORK/bursts 1 >calls" 2>err | "${PYTHON:-python3}" -c '
import struct, sys
read, write = sys.stdin.buffer.read, sys.stdout.buffer.write
write(read(16))
while header := read(8):
    kind, misc, size = struct.unpack("IHH", header)
    body = read(size - 8)
    if kind == 77:
        header, body = struct.pack("IHH", kind, misc, 24), body[:16]
    if kind == 66:
        body += read(struct.unpack("I", body[:4])[0])
    write(header + body)' >perf.data
	timeline
	expect "$(area "$CALL per second")" "$(cat calls)" calls
	expect "$(jq -s 'map(select(.ph == "C").ts) | min' events)" 0 "the first time"
	"$PERF" stat -x, report -i - <perf.data 2>rows
	expect "$(awk -F, '{ s += $2 } END { print s }' rows)" "$(cat calls)" "calls in the report"
}

test_refusals() {
	need_root
	record -I 1 --interval-count 200 -e cs
	set -- "$PERF" export -i perf.data --format=trace-json
	refused 'add --format=trace-json' "$PERF" export -i perf.data
	refused 'leave out --weight' "$@" --weight=cpu
	refused 'no threads' "$@" --pid 1
	refused "no event 'faults'" "$@" -e faults
	refused 'No event has a count' "$@" --time 0.1,0.2

	truncate -s $(($(stat -c %s perf.data) * 3 / 4)) perf.data
	! "$@" >out 2>err || fail "a truncated file is no error"
	contains err truncated
	between "$(jq '.traceEvents | length' out)" 3 1000000 "events before the cut"

	"$PERF" stat record -a -I 10 --interval-count 2 -e cs 2>err
	refused 'only from .*--leader-sampling' "$@"
}

main "$@"
