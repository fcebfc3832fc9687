#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf batch.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# store FILE STEP...
store() {
	"$PERF" batch record --quiet -o "$1" -e task-clock,page-faults:u -- "$BATCHES" lib "${@:2}"
}

# verdicts STATUS OPTION...: runs diff, which leaves its lines in 'out'
verdicts() {
	local status=0

	"$PERF" batch diff -j "${@:2}" >out 2>log || status=$?
	expect $status "$1" "exit status of diff ${*:2}"
}

# Batch n of 200 has n faults and 2 items, in shuffled order.
store_ramp() {
	local steps=()

	for i in $(seq 200); do
		steps+=(begin=ramp "touch=$((i * 67 % 200 + 1))" end=2)
	done
	store perf.batch "${steps[@]}" begin=idle end begin=ramp touch=5000
}

test_statistics() {
	store_ramp
	"$PERF" batch report -j -e page-faults >out
	expect "$(pick out '[.label, .count, .mean, .p50, .p90, .p99, .max, .per_item,
		.left_out, .empty] |
		map(tostring) | join(",")')" \
		"ramp,200,100.5,100,180,198,200,50.25,1,0 idle,1,0,0,0,0,0,null,0,0" figures
	expect "$("$PERF" batch report -x';' -e ' Page-Faults ' -l ramp |
		cut -d';' -f1,6 | xargs)" "label;p50 ramp;100" CSV

	"$PERF" batch report -rj -l ramp >rows
	expect "$("$PERF" batch report -j -l ramp -e duration | jq -c '[.p90, .max]')" \
		"$(jq -sc 'map(select(.incomplete | not).duration) |
			sort | [.[179], .[199]]' rows)" \
		"durations against the rows'"
}

test_per_item_leaves_out_batches_with_no_items() {
	store perf.batch begin touch=10 end=5 begin touch=1000 end begin touch=50 end=10
	"$PERF" batch report -j -e page-faults >out
	expect "$(pick out '.count, .items, .max, .per_item')" "3 15 1000 4" figures
}

test_for_people() {
	store_ramp
	"$PERF" batch report -e page-faults -l ramp -n 2 >out
	contains out "^ramp: 200 batches, 400 items; 1 incomplete left out"
	contains out "page-faults:u +200 +100.5 +100 +180 +198 +200 +50.25$"
	contains out "empty batch in libperfctl costs [0-9.]+[nu]s, and reads as page-faults:u 0$"
	expect_none "$(awk '$2 == ".." && $4 != $3 - $1 + 1' out)" \
		"bins that do not hold their range"
	expect "$(awk '$2 == ".." { sum += $4 } END { print sum }' out)" 200 \
		"batches in the histogram"
	expect "$(grep -A3 Slowest out | tail -n 2 | awk '{ print $1, $NF }' | xargs)" \
		"197 200 194 199" "the slowest"
	expect "$("$PERF" batch report -r -e page-faults -l ramp -n 1 |
		tail -n +2 | cut -d, -f1,8)" 197,200 "the slowest as a row"
}

test_control_fd_and_places() {
	need_root
	open_control
	"$PERF" batch record -a -A -e cpu-clock,cpu-clock --control fd:5,6 -- "$BATCHES" 5,6 \
		repeat=3 begin=nap sleep=100 end=4 2>log
	contains log "wrote 3 batches"
	"$PERF" batch report >out
	contains out "empty batch over a control fd costs [0-9.]+[um]s"
	"$PERF" batch report -rj >rows
	expect "$(jq -s '.[0].counts | length' rows)" $((2 * $(getconf _NPROCESSORS_ONLN))) columns
	between "$(jq -s '.[1] | .counts."cpu-clock#2@CPU0" / .duration' rows)" \
		900 1100 "ms a second"
}

test_labels_stay_text() {
	store perf.batch 'begin=a,"b"' end 'begin=@sum' end 'begin=\ü' end
	expect "$("$PERF" batch report -rj | jq -r .label | xargs -d'\n')" 'a,"b" @sum \ü' JSON
	for form in --rows '-x,'; do
		"$PERF" batch report $form -e duration | "${PYTHON:-python3}" -c 'import csv, sys
print(*(row["label"] for row in csv.DictReader(sys.stdin)))' >out
		expect "$(cat out)" "a,\"b\" '@sum \\ü" "CSV with $form"
	done
}

test_many_labels() {
	local changed

	store old repeat=5 number=0 repeat=3000 numbered touch=1 end
	store new repeat=5 number=0 late=2500 repeat=3000 numbered touch=1 end
	verdicts 0 -e page-faults -t 5 old ./old
	verdicts 1 -e page-faults -t 5 old new
	changed=$(pick out 'select(.verdict != "same") | "\(.label) \(.change)"')
	expect "$(grep -c same out) $changed" "2999 2500 200" \
		"labels that are the same, and the other"
}

test_labels_past_the_limit() {
	store perf.batch repeat=100007 numbered end
	"$PERF" batch report -x, -e duration >out
	expect "$(wc -l <out) $(tail -n 2 out | cut -d, -f4 | xargs)" "100002 1 7" \
		"lines and last counts"
	expect "$("$PERF" batch report -j -e duration -l 100007 | jq .count)" 1 \
		"a late label by itself"
	verdicts 2 -t 5 perf.batch perf.batch
	contains log "over 100000 labels"
}

test_diff_needs_the_batches_measured() {
	local long good=(begin=rx touch=10 end)

	long=$(printf %065d 0)
	store whole repeat=200 "${good[@]}"
	store unmeasured repeat=100 "${good[@]}" "begin=$long" end >/dev/null 2>&1
	store abandoned repeat=100 begin=rx "${good[@]}"
	for file in unmeasured abandoned; do
		verdicts 2 -e page-faults -t 5 whole $file
		expect "$(pick out .verdict)" "too many unmeasured" "the verdict on $file"
		verdicts 2 -e page-faults -t 5 $file whole
		verdicts 0 -e page-faults whole $file
	done

	# One in 200, and one that is open at each thread's end.
	"$PERF" batch record -o nearly -e page-faults:u -- sh -c "'$BATCHES' lib begin=$long
		'$BATCHES' lib repeat=200 ${good[*]}
		'$BATCHES' lib forks=9 ${good[*]} begin=rx" >said 2>log
	verdicts 0 -e page-faults -t 5 whole nearly
	expect "$(pick out .new_count)" 209 batches
}

test_diff_of_a_rare_label() {
	local common=(repeat=20 begin=rx touch=10 end)

	store old begin=start touch=10 end "${common[@]}"
	store dearer begin=start touch=30 end "${common[@]}"
	store often repeat=20 begin=start touch=10 end begin=rx touch=10 end
	verdicts 0 -e page-faults -t 5 old ./old
	verdicts 2 -e page-faults -t 5 old dearer
	verdicts 2 -e page-faults -t 5 often old
	contains log "needs 5 complete"
}

test_diff() {
	store old repeat=200 begin=rx touch=100 end=10 begin=tx touch=3 end=1
	store same repeat=300 begin=rx touch=100 end=10 begin=tx touch=3 end=1
	store new repeat=200 begin=rx touch=105 end=21 begin=extra end
	verdicts 0 -e page-faults -t 0 old same
	expect "$(pick out .verdict)" "same same" verdicts
	verdicts 1 -e page-faults -t ' 3% ' old new
	expect "$(pick out '"\(.label):\(.change):\(.low):\(.verdict)"')" \
		"rx:5:5:regression tx:null:null:only in old extra:null:null:only in new" lines
	verdicts 2 -e page-faults -t 6 old new
	contains log "lacks labels or events"
	verdicts 0 -e page-faults -t 6 -s Mean -l rx old new
	expect "$(pick out .verdict | cut -d' ' -f1)" higher verdict
	verdicts 0 -e page-faults -t 3 --per-item -l rx old new
	expect "$(pick out '"\(.change) \(.verdict)"')" "-50 lower" "per item"
	"$PERF" batch diff -e page-faults old new |
		grep -qE '100 +105 +\+5.0% +\+5.0% \.\. \+5.0% +higher' ||
		fail "the table"
}

test_diff_does_not_pass_blindly() {
	store none repeat=9 begin end
	store some repeat=9 begin touch=1 end
	store few begin end
	verdicts 1 -e page-faults -t 50 none some
	verdicts 2 -t 5 none few
	contains log "at least 5 complete"
	verdicts 2 -t 5 -l absent none some
	verdicts 2 -t 5 -e cycles none some
	head -c -1 some >short
	verdicts 2 -t 5 none short
	refused "takes a percentage" "$PERF" batch diff -t 2,5 none some
	refused "mean, or p1" "$PERF" batch diff -s p100 none some
}

test_files() {
	local label

	store perf.batch begin=first end
	store perf.batch begin=second end
	label=$("$PERF" batch report -rj -i - <perf.batch.old | jq -r .label)
	expect "$label $(stat -c %a perf.batch)" "first 600" "the earlier file, and the mode"
	refused "Workload failed" "$PERF" batch record -- ./absent
	expect "$("$PERF" batch report -rj | jq -r .label)" second \
		"the file after a mistyped command"
	refused "cannot write 'absent/x'" "$PERF" batch record -o absent/x -- touch ran
	[ ! -e ran ] || fail "the workload ran"
	refused "No space left" "$PERF" batch record -o /dev/full -- true
	refused "cannot open 'absent'" "$PERF" batch report -i absent
	refused "not from 'perf batch record'" "$PERF" batch report -i "$PERF"
	refused "no batch with that label" "$PERF" batch report -l first
	refused "has no event 'cycles'" "$PERF" batch report -e cycles
	cat perf.batch perf.batch >joined
	refused "cannot be joined" "$PERF" batch report -i joined
}

test_the_guide() {
	local guide=$ROOT/Documentation/guide-batches.md

	blocks "$guide" c >loop.c
	blocks "$guide" sh >steps
	PATH=$(dirname "$PERF"):$PATH PKG_CONFIG_PATH=$BUILD/lib/pkgconfig \
		bash -e steps >out 2>recorder.log
	expect "$(grep -c '^[0-9]*,large,32,.*task-clock' rows.csv)" 500 "rows over the control fd"
	contains out "^small: 500 batches, 16000 items"
	contains out "99% interval"
}

main "$@"
