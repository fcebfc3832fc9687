#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What is refused at start, and what the help says.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

starts() {
	"$PERF" record --snapshot-queue "$@" touch ran
}

test_conflicts() {
	for option in --overwrite --switch-output --switch-output=1s --threads --aio --kcore \
		      --off-cpu --tail-synthesize --max-size=1M --namespaces -S \
		      --affinity=cpu --output=- --clockid=realtime --no-timestamp \
		      --event=cpu-clock/overwrite/ '--event={cpu-clock,task-clock}:S'; do
		refused "cannot be used with" starts "$option"
	done
	refused "need --snapshot-queue" "$PERF" record --snapshot-window=5s true
	refused "write --snapshot-queue=4" starts 4
	refused "No such file" starts -o absent/out
	refused "must end in a file name" starts -o ./
	refused "must be a pipe" starts --control fd:0 </dev/null
	expect "$(ls)" $'refused.err\nrefused.out' "files, if the workload never ran"
}

test_bad_values() {
	refused "1 to 1024, not '0'" starts --snapshot-queue=0
	refused "1 to 1024" starts --snapshot-queue=99999999999999999999
	refused "with the unit" starts --snapshot-window=10
	refused "with the unit" starts --snapshot-window=-1s
	refused "1M or more" starts --snapshot-memory=64
	refused "drop-oldest or refuse" starts --snapshot-full=drop
}

test_values_as_typed() {
	record --snapshot-queue=$' 3\r' --snapshot-window=$'1.5 S\r' \
		--snapshot-memory=' 64mb' sleep 60
	contains recorder.log "Queue of 3 snapshots of 1.5s, .* 64M of memory fits about"
	stop
}

test_window_that_cannot_fit() {
	local options=(--call-graph dwarf -F 1000) fits needs

	refused "does not fit" starts "${options[@]}" --snapshot-window=1m --snapshot-memory=32M
	fits=$(grep -oP 'a second, \K\S+' refused.err)
	needs=$(grep -oP -- '--snapshot-memory=[^,]+' refused.err)
	starts "${options[@]}" --snapshot-window=1m "$needs" 2>recorder.log

	# What is said to fit does.
	record "${options[@]}" --snapshot-window="$fits" --snapshot-memory=32M "$ALPHA" spin 30
	sleep 2.5
	snapshot take >/dev/null
	expect "$(listed span)s $(status lost_history)" "$fits 0" "span and bytes cut"
	stop
}

test_default_window_gives_way() {
	record --call-graph dwarf --snapshot-memory=32M sleep 60
	between "$(status window)" 1 2 window
	stop
}

# Options, as --name, in the first argument's text and not in the second's.
options_missing() {
	comm -23 <(grep -oE -- "$3" "$1" | sort -u) <(grep -oE -- "$3" "$2" | sort -u)
}

test_help_and_manual_agree() {
	need_checkout
	for page in record:'--snapshot-[a-z]+' snapshot:'--(pid|json|session)'; do
		"$PERF" "${page%%:*}" -h >help 2>&1 || true
		sed 's/\\-/-/g' "$BUILD/share/man/man1/perf-${page%%:*}.1" >manual
		contains help "${page#*:}"
		expect_none "$(options_missing help manual "${page#*:}")" "missing from the manual"
		expect_none "$(options_missing manual help "${page#*:}")" "missing from -h"
	done
	"$PERF" help >commands || true
	contains commands '^ +snapshot +[A-Z]'
}

test_status_keys_are_in_the_manual() {
	record sleep 60
	snapshot take >/dev/null
	snapshot status -j >status.json
	snapshot list -j >list.json
	for key in $(pick status.json 'keys[]') $(pick list.json 'keys[]'); do
		contains "$ROOT/Documentation/perf-snapshot.txt" "\+$key\+"
	done
	stop
}

test_without_our_options_nothing_changes() {
	"$PERF" record -o ours -F 1000 "$ALPHA" spin 0.3 >cpu 2>recorder.log
	"$STOCK" record -o theirs -F 1000 true 2>stock.log
	expect "$("$STOCK" evlist -v -i ours)" "$("$STOCK" evlist -v -i theirs)" "the events"
	matches_cpu_time "$(samples ours spin_alpha)" "$(cat cpu)" samples
}

test_demo() {
	need_checkout
	"$ROOT/tools/dev/demo.sh" "$BUILD" >out 2>&1 || fail "$(cat out)"
	expect "$(grep -oP '^Culprit: .*?\K(log-rotator|indexer)' out | paste -sd' ')" \
		"log-rotator indexer" "the culprits"
	contains out 'function +compress_logs in log-rotator'
	contains out 'function +rebuild_index in indexer'
}

test_refusal_of_an_event_names_the_cause() {
	need_tracepoints
	refused "cannot stamp sched:sched_switch with that --clockid.*use monotonic" \
		"$PERF" record --snapshot-queue -k boottime -e sched:sched_switch true
	# The kernel refuses a breakpoint that is not aligned.
	refused "Invalid" "$PERF" record --snapshot-queue -e mem:0x1001/8:w true
	! grep clockid refused.err || fail "the clock is blamed"
}

main "$@"
