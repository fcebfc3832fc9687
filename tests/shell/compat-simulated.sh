#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The 6.12 build on made-up recordings in the format of perf 7.3, and of versions to come.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034 # for main
NO_RECORDING=1

FORMS=("" --pipe --big-endian "--pipe --big-endian")

# newer FORM OPTION...: makes perf.data, whose samples are in 'truth'
newer() {
	[ "$BASE" = 6.12 ] || skip "the base 6.12: mainline has a reader of its own"
	# shellcheck disable=SC2086 # words
	simulate newer $1 "${@:2}" >truth
}

# reads_truth WHAT [FILE]: perf script prints those samples in order. Its stderr goes to 'err'.
reads_truth() {
	"$PERF" script -f -i "${2:-perf.data}" -F tid,time,period,ip,sym >out 2>err ||
		fail "$1: $(cat err)"
	awk -v RS= '{ gsub(/\[unknown\]/, ""); $1 = $1; print }' out >got
	diff truth got >differences || fail "$1: not the truth: $(head differences)"
}

reads_quietly() {
	reads_truth "$@"
	expect_none "$(cat err)" "$1: messages"
}

test_long_attributes() {
	local form size

	for form in "${FORMS[@]}"; do
		for size in 144 200; do
			newer "$form" --attr-size $size
			reads_quietly "$size bytes with '$form'"
			expect "$("$PERF" script -f | grep -c made-up:)" 300 "named samples"
		done
	done
}

test_unknown_settings_are_counted() {
	local form

	for form in "${FORMS[@]}"; do
		# That is config4.
		newer "$form" --attr-end 5
		reads_quietly "config4 with '$form'"
		newer "$form" --attr-size 152 --attr-end 5
		reads_truth "a setting with '$form'"
		expect "$(cat err)" "Passed over settings of a newer perf in 1 event(s)." "warning"
	done
}

test_unknown_fields_are_refused() {
	local form

	for form in "${FORMS[@]}"; do
		newer "$form" --field 40
		refused "would be misread" "$PERF" script -f
		# PERF_SAMPLE_REGS_USER, with a setting that may add registers.
		newer "$form" --field 12 --attr-size 152 --attr-end 1
		refused "would be misread" "$PERF" report -f --stdio
	done
}

test_unknown_records_are_counted() {
	local form

	for form in "${FORMS[@]}" "--compress 83"; do
		newer "$form" --record={84,84,85,85,85,30,100,100}
		reads_truth "'$form'"
		expect "$(sed 's/^Passed over \(.*\) record(s) .*/\1/' err | xargs)" \
			"1 TYPE_30 3 SCHEDSTAT_CPU 2 TYPE_100" "warnings with '$form'"
		report --stats
		expect "$(awk '/passed over/ { print $1, $3 }' rows | xargs)" \
			"TYPE_30 1 BPF_METADATA 2 SCHEDSTAT_CPU 3 TYPE_100 2" "--stats with '$form'"
	done
	report -D
	expect "$(grep -ac PERF_RECORD_BPF_METADATA out)" 2 "records in -D"
}

test_unknown_features_are_named() {
	local form

	for form in "${FORMS[@]}"; do
		newer "$form" --feature 50
		reads_truth "'$form'"
		expect "$(cat err)" "Passed over the header's feature 50, of a newer perf." warning
		report --header-only
		expect "$(awk '/^# feature/ { print $3, $4 }' out | xargs)" \
			"33 (E_MACHINE) 34 (CLN_SIZE) 50 (unknown)" "features with '$form'"
	done
}

test_compressed() {
	local form

	for form in "${FORMS[@]}"; do
		newer "$form" --compress 83
		reads_quietly "'$form'"
	done
}

test_deferred_stacks() {
	local form seed=0

	for form in "${FORMS[@]}" "--compress 83" "--pipe --compress 83"; do
		newer "$form" --defer --seed $((++seed)) --samples 2000
		reads_quietly "seed $seed with '$form'"
	done
	report --stats
	contains rows CALLCHAIN_DEFERRED
	expect_none "$(cat err)" "messages of --stats"
}

test_lost_stacks_are_counted() {
	local form nr

	for form in "" --pipe; do
		newer "$form" --defer --lose 0.1
		reads_truth "'$form'"
		nr=$(grep -c ' ffffffff[0-9a-f]*$' truth)
		expect "$(cat err)" "Found no deferred user stack for $nr sample(s)." "warning"
	done
}

test_off_cpu() {
	local form

	for form in "${FORMS[@]}"; do
		newer "$form" --off-cpu
		reads_quietly "'$form'"
	done
}

test_inject_keeps_all() {
	local form

	for form in "" --pipe; do
		newer "$form" --defer --record 85
		"$PERF" inject -f -i perf.data -o injected
		reads_truth "the file from '$form'" injected
		contains err '1 SCHEDSTAT_CPU'
		"$PERF" inject -f -i perf.data -o - >piped
		reads_truth "the pipe from '$form'" piped
	done
}

test_damage_is_refused() {
	local form

	for form in "${FORMS[@]}"; do
		newer "$form" --damage attr
		refused '(attribute|ATTR).* is damaged' "$PERF" script -f
		newer "$form" --damage stack --defer
		refused 'CALLCHAIN_DEFERRED record .* is damaged' "$PERF" script -f
		newer "$form" --damage short --defer
		refused 'CALLCHAIN_DEFERRED record .* is damaged' "$PERF" script -f
		newer "$form" --damage compressed --compress 83
		refused 'COMPRESSED2 record .* is damaged' "$PERF" script -f
		newer "$form" --damage raw --off-cpu
		refused "Can't parse sample" "$PERF" script -f
		newer "$form" --record 100000
		refused 'failed to process type: 100000' "$PERF" script -f
	done
}

test_damaged_count_in_a_stat_file() {
	local name at

	[ "$BASE" = 6.12 ] || skip "the base 6.12: mainline checks these by itself"
	"$PERF" stat record --quiet -o whole -e page-faults true
	for name in STAT_CONFIG THREAD_MAP; do
		at=$("$PERF" report -D -i whole 2>/dev/null |
			grep -oP "0x\\w+(?= \\[0x\\w+\\]: PERF_RECORD_$name)")
		cp whole perf.data
		printf '\1' | dd of=perf.data bs=1 seek=$((at + 11)) conv=notrunc status=none
		refused "$name record at offset $at is damaged" "$PERF" stat report
		refused "$name record at offset $at is damaged" "$PERF" script
	done
}

main "$@"
