#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf export on real recordings.
# shellcheck source=tests/shell/export-lib.bash
. "$(dirname "$0")/export-lib.bash"

# as_script_has_it READER [OPTION]: its stacks in perf.data, folded, with their periods
as_script_has_it() {
	"$1" script "${@:2}" -f -F comm,period,ip,sym,dso 2>err | awk '
		/^\t/ { sub(/^[ \t]*[0-9a-f]+ /, ""); name = binary = $0
			sub(/ \([^(]*\)$/, "", name); gsub(/.*[(\/]|\)$/, "", binary)
			stack = ";" (name == "[unknown]" ? binary : name) stack; next }
		NF { comm = $1; period = $2; stack = ""; next }
		{ if (stack) print comm stack, period }' | summed
}

# stacks_match READER [OPTION]
stacks_match() {
	as_script_has_it "$@" >want
	exports --event cpu-clock
	contains want ';caller;spin_beta[ ;]'
	sed 's/;\[truncated\]//' out | summed | diff want - >&2 || fail "other stacks"
}

# One process is two programs at the same addresses, so nothing from before the exec may be used.
exec_at_same_addresses() {
	echo 'int main(int argc, char **argv) { void caller(void); caller();
		return argc > 1 && execv(argv[1], argv + 1); }
		void SPIN(void) { for (volatile int i = 0; i < 40000000; i++); }
		void caller(void) { SPIN(); }' >spin.c
	cc -w -no-pie -fno-omit-frame-pointer -include unistd.h -DSPIN=spin_alpha spin.c -o one
	cc -w -no-pie -fno-omit-frame-pointer -include unistd.h -DSPIN=spin_beta spin.c -o two
}

test_frame_pointers() {
	exec_at_same_addresses
	plain_record -e cpu-clock -g -- ./one ./two
	# Mainline's perf script also looks up inlined calls in a chain of frame pointers.
	stacks_match "$STOCK" --no-inline
	contains out '^one;.*;caller;spin_alpha '
}

test_dwarf() {
	exec_at_same_addresses
	plain_record -e cpu-clock:u --call-graph dwarf -z -- ./one ./two
	stacks_match "$PERF"
	contains out '^one;_start;.*;main;caller;spin_alpha '
}

test_inlined_calls() {
	echo 'static inline __attribute__((always_inline)) void inner(void)
		{ for (volatile int i = 0; i < 40000000; i++); }
		int main(void) { inner(); }' | cc -g -O1 -xc - -o job
	plain_record -e cpu-clock:u --call-graph dwarf -- ./job
	exports
	contains out ';main;inner [0-9]+$'
	exports --no-inline
	contains out ';main [0-9]+$'
	expect "$(weight inner)" 0 "inlined time"
}

test_cpu_time_is_that_of_getrusage() {
	local ms

	plain_record -e task-clock -F 1000 -- "$ALPHA" burn 0.4 >truth
	ms=$(cat truth)
	exports
	matches_cpu_time "$(weight '^alpha;') / 1000" "$ms" "folded time"
	report -s comm
	ms=$(grep -oP '^# Event count \(approx.\): \K\d+' out)/1000000
	exports
	near "$(weight) / 1000" "$ms" 0.00001 "folded time, by perf report's"
	timeline
	near "$(busy_time) / 1000" "$ms" 0.01 "busy time"

	pprof
	near "$(pick decoded '[.samples[].values[1]] | add') / 1000000" "$ms" 0.00001 "pprof's time"
	expect "$(pick decoded '.samples[] | select(.stack == "alpha;spin_alpha") |
		  .binary, .build_id')" \
		"$(realpath "$ALPHA") $("$STOCK" buildid-list -i "$ALPHA")" binary
}

test_a_pipe_outlasts_ctrl_c() {
	mkfifo pipe
	env --default-signal=INT "$PERF" export -o out <pipe 2>err &
	local exporter=$!

	env --default-signal=INT "$PERF" record -q -z -g -e cpu-clock -o - -- \
		sh -c "$ALPHA burn 0.2; touch burnt; sleep 30" >pipe &
	eventually test -e burnt
	kill -INT $exporter $!
	wait $exporter || fail "$(cat err)"
	matches_cpu_time "$(weight ';caller;spin_alpha') / 1000" 200 "time"
}

test_tracepoints() {
	need_tracepoints
	plain_record -e sched:sched_switch -g -- "$ALPHA" naps 50 >truth
	exports
	between "$(weight 'do_nanosleep')" 45 50 naps
	expect "$(weight)" "$("$STOCK" script -G -F tid | wc -l)" switches
}

test_wall_recording() {
	need_tracepoints
	"$PERF" wall record -q -- "$WORK/waits" client 50 >/dev/null 2>recorder.log
	"$PERF" wall report -j >rows 2>err
	exports --weight=wall
	near "$(weight) / 1000" "$(jq -s 'map(.lifetime_ms) | add' rows)" 0.001 "wall time"
	exports
	matches_cpu_time "$(weight) / 1000" "$(jq -s 'map(.running_ms) | add' rows)" "CPU time"
	contains out ';main;client;work'
	contains err 'left out; --weight=wall has it'
	! grep wall:wait err || fail "it offers an event whose counts are no wall time"
}

# The binary is gone, and the reader has no cache of its own.
test_snapshot() {
	local before after kind worked

	cp "$ALPHA" gone
	record_shell -e cpu-clock -g --wall
	run ./gone burn 0.2
	before=$(date +%s)
	ln -s "$(snapshot dump "$(snapshot take 'late frame')")" perf.data
	after=$(date +%s)
	stop
	rm gone
	HOME=$PWD/elsewhere exports
	matches_cpu_time "$(weight '^gone;.*;caller;spin_alpha') / 1000" 200 time

	for kind in cpu wall; do
		timeline --weight=$kind
		jq -c 'select(.name | startswith("trigger: "))' events >trigger
		expect "$(pick trigger '.s, .args.label')" "g late frame" "$kind trigger"
		between "$(date +%s -d "$(pick trigger .args.time)")" "$before" "$after" date
		worked=$(jq -s 'map(select(.name == "spin_alpha").ts) | max' events)
		between "$(pick trigger .ts) - $worked" 0 20000000 "trigger after the work"
	done
	pprof
	contains decoded '"label: late frame"'
	between "$(pick decoded '.time + .duration') / 1e9" "$before - 20" "$after + 1" end
}

test_files_of_mainline() {
	need_mainline
	"$MAINLINE" record -q -N --no-bpf-event -e cpu-clock -F 1000 -z --call-graph fp,defer -- \
		"$ALPHA" burn 0.2 >truth || skip "deferred call chains"
	exports
	matches_cpu_time "$(weight ';caller;spin_alpha') / 1000" "$(cat truth)" time
}

# The largest RSS of an export, in kB.
peak() {
	"${PYTHON:-python3}" -c 'import os, sys
print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)' \
		"$PERF" export -i perf.data -o out --no-inline 2>err
}

# Each sample has 8 kB of the stack, so the longer file has about 80 MB more.
test_memory_follows_the_stacks() {
	local short

	need_no_sanitizer
	for form in -q -z; do
		plain_record -e cpu-clock:u -F 20000 -m 2M --call-graph dwarf $form -- \
			"$ALPHA" burn 0.05 >/dev/null
		short=$(peak)
		plain_record -e cpu-clock:u -F 20000 -m 2M --call-graph dwarf $form -- \
			"$ALPHA" burn 0.6 >/dev/null
		between "$(peak) - $short" -20000 20000 "more kB with $form"
		between "$(weight)" 250000 1000000 "time with $form"
	done
}

main "$@"
