#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf snapshot explain, on simulated snapshots and on real planted incidents.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

# shellcheck disable=SC2034 # for main
[[ ${1:-} != simulated_* ]] || NO_RECORDING=1
SCENES=$WORK/explain-scenes
export LC_ALL=C.UTF-8 TZ=UTC

# explain FILE: the screen goes to 'out', and must fit one. The JSON goes to 'rows'.
explain() {
	"$PERF" snapshot explain "$1" >out 2>err || fail "explain: $(cat err)"
	"$PERF" snapshot explain -j "$1" >rows 2>>err || fail "explain -j: $(cat err)"
	between "$(wc -l <out)" 3 24 "lines of $(cat out)"
	between "$(wc -L <out)" 1 80 "columns of $(cat out)"
}

# first FILTER: of the culprit's row
first() {
	head -1 rows >culprit
	[ -s culprit ] || fail "no culprit: $(cat out)"
	pick culprit "$1"
}

has_no_culprit() {
	contains out 'there is no culprit'
	expect_none "$(cat rows)" rows
}

# So that the machine's other work takes little from ours.
get_ahead() {
	renice -n -15 $$ >/dev/null 2>&1 || true
	# With autogroups, only a session's nice value counts against other sessions.
	[ "$(ps -o sid= -p $$)" -ne $$ ] || { echo -15 >/proc/$$/autogroup; } 2>/dev/null || true
}

test_simulated_figures_are_true_for_each_event() {
	local event

	for event in cpu-clock cycles 'cycles --also page-faults' 'cpu-clock --hertz 99' \
		     'cpu-clock --also cpu-clock --split --command=-Ga,b' \
		     'cpu-clock --also cpu-clock' 'cpu-clock --halves --split' \
		     'cycles --also cpu_atom/cycles/ --split' 'cycles --per-task --no-cpu'; do
		# shellcheck disable=SC2086 # several options
		simulate incident --hertz 400 --event $event --cgroups --culprit 2 --name c
		explain perf.data
		expect "$(pick rows '.comm, .cgroup, .processes')" "c /cccccccccccc 2" \
			"$event: rows"
		between "$(first .before)" 0 0.02 "$event: before"
		between "$(first .after)" 1.95 2.05 "$event: after"
		between "$(first .from)" -2.03 -1.97 "$event: the moment"
	done
	contains out "^Trigger: command at $(date -d @1800000000 '+%F %T').000 \+0000"
	contains out '^Changed at -2.00s \(07:59:5(7.99|8.00).\), until the end.* 2.00 to 4.00'
	contains out '^ +4 \| {50,52}:{12,14}$'
	contains out '^ +\|:{50,52}#{12,14}$'
	contains out '0.00 +2.00 +cgroup +/c+$'

	simulate incident --cpus 256 --steady 200 --hertz 40 --event cpu-clock
	explain perf.data
	contains out ' (199|200)\... to 20[01]\... CPUs$'
	contains out '^ +\|:{50,52}#{12,14}$'
}

test_simulated_quiet_file_has_no_culprit() {
	simulate incident --culprit 0 \
		--trigger 'trigger = died, cause = recorder 5, label = recovered'
	explain perf.data
	has_no_culprit
	contains out '^Snapshot 7: recovered'
	contains out '^Trigger: died at .*, recorder 5$'
	contains out '2.00 +process +service'
	"$PERF" snapshot explain -i perf.data | cmp - out

	simulate incident --culprit 0 --lose 7
	explain perf.data
	has_no_culprit
	contains out '\| *:*\?{44,46}:+$'
	contains out '^1[34][0-9]{3} records were lost; 7.0.s \(\?\) is left out'
}

test_simulated_names_stay_text() {
	local name=$'\e[2J"\\\n\xff漢字'

	simulate incident --cgroups --name "$name" --trigger $'trigger = event, cause = \e]0;x\a'
	explain perf.data
	expect "$(first .comm)" '?[2J"\??漢字' comm
	iconv -f UTF-8 -t UTF-8 out rows >both
	! grep -P '[\x00-\x1f\x7f]' both || fail "control characters"
	contains out 'cgroup +\.\.\..*漢字$'
}

test_simulated_bad_files() {
	local size

	refused 'explain takes one file' "$PERF" snapshot explain
	refused 'explain takes one file' "$PERF" snapshot explain -i one two
	refused 'No such file' "$PERF" snapshot explain absent
	: >empty
	refused 'zero-sized' "$PERF" snapshot explain empty
	simulate incident --event page-faults
	refused 'no samples of CPU time. Record with' "$PERF" snapshot explain perf.data
	simulate incident --steady 0 --culprit 0
	refused 'has no samples' "$PERF" snapshot explain perf.data
	echo '0 0 sample 1 1' | simulate perfdata
	explain perf.data
	contains out 'Too little time'

	simulate incident
	size=$(stat -c %s perf.data)
	for size in 50 200 $((size * 9 / 10)); do
		head -c "$size" perf.data >short
		refused . "$PERF" snapshot explain short
	done
	# What is left is still explained, though its trigger is gone.
	contains refused.err truncated
	contains refused.out 'no snapshot'
	contains refused.out '^Culprit: .*culprit'
}

# The CPU is full before and after. The truth is the CPU time that the shell reports.
test_takeover_and_who_waited() {
	local cpu

	get_ahead
	cpu=$(taskset -cp $$ | grep -oP '\d+$')
	record_shell --switch-events --snapshot-window=1.5s
	run "taskset -cp $cpu \$\$ >/dev/null; $SCENES service web 5000 & sleep 1.1"
	run "TIMEFORMAT='(%U + %S) / %R'; { time $SCENES hog backup 600; } 2>share"
	snapshot take >/dev/null
	run 'kill $!'
	explain "$(snapshot dump)"
	expect "$(first '.comm, .symbol')" "backup compress_logs" "the culprit"
	between "$(first .after)" "$(cat share) * 0.8" "$(cat share) * 1.25" "busy CPUs"
	between "$(first '.to - .from')" 0.5 0.7 "the duration"
	contains out 'fell +web$'
	contains out '^web \([0-9]+\) waited for a CPU'
}

test_quiet_then_a_function_then_a_stall() {
	need_tracepoints
	get_ahead
	record_shell --wakeups --snapshot-window=1.2s
	run "$SCENES periodic metrics 9000 & echo \$! >pids"
	run "$SCENES service web 9000 & echo \$! >>pids; sleep 1.3"
	snapshot take quiet >/dev/null
	run 'kill -USR1 $!; sleep 0.5'
	snapshot take function >/dev/null
	run 'sleep 0.7; kill -USR2 $!; sleep 0.55'
	snapshot take stall >/dev/null
	run "kill $(paste -sd' ' pids)"
	snapshot dump >/dev/null

	explain perf.data.*.quiet
	has_no_culprit
	explain perf.data.*.function
	expect "$(first '.comm, .pid, .symbol, .scope')" "web $(tail -1 pids) rescan_table symbol" \
		"the culprit"
	explain perf.data.*.stall
	has_no_culprit
	contains out '^web \([0-9]+\) was blocked 0.5.s for flusher'
}

# Nothing has a sample until the culprit, which is over before the take.
test_earlier_burst_after_silence() {
	get_ahead
	record_shell --snapshot-window=1.5s
	run "sleep 0.6; $SCENES hog backup 400; sleep 0.4"
	capture
	explain "$file"
	expect "$(first .comm)" backup "the culprit"
	between "$(first .to)" -0.7 -0.35 "its end"
}

test_aftermath_and_a_plain_recording() {
	get_ahead
	record_shell --snapshot-window=1s --snapshot-after=500ms
	run "sleep 0.7; $PERF snapshot -p $recorder take >/dev/null; $SCENES hog backup 600"
	explain "$(snapshot dump)"
	expect "$(first .comm)" backup "the culprit"
	between "$(first .from)" -0.05 0.15 "the moment"
	contains out '-\^-+\+'

	"$PERF" record -q -F 1000 -- sh -c "$SCENES periodic metrics 1200 & sleep 0.7
		$SCENES hog backup 500"
	explain perf.data
	contains out 'no snapshot'
	expect "$(first .comm)" backup "the culprit of a plain recording"
	between "$(first .from)" 0.6 0.9 "the time from its start"
}

# No option asks for cgroups.
test_swarm_in_a_cgroup_system_wide() {
	local cpu ahead=(chrt -r 1)

	need_cgroup perf_event cgroup.procs
	get_ahead
	cpu=$(taskset -cp $$ | grep -oP '\d+$')
	"${IN_CGROUP[@]}" "${ahead[@]}" true || ahead=(nice -n -5)
	record -C "$cpu" --switch-events --snapshot-window=1.5s
	taskset -c "$cpu" "$SCENES" service web 3000 &
	sleep 1.1
	taskset -c "$cpu" "${IN_CGROUP[@]}" "${ahead[@]}" "$SCENES" swarm cron-job 600
	capture
	explain "$file"
	expect "$(first '.comm, (.cgroup | sub(".*/"; ""))')" "cron-job ${CGROUP##*/}" "the culprit"
	between "$(first .processes)" 30 600 processes
	contains out "cgroup +.*/${CGROUP##*/}"
	contains out '^web .* waited for a CPU .* behind cron-job'
	! grep swapper out || fail "the idle task"
}

test_no_cgroups_without_their_names() {
	need_mounts
	findmnt -nlo TARGET -t cgroup,cgroup2 | xargs -r umount -l
	record -a
	capture
	expect_none "$(grep -i cgroup recorder.log)" messages
	"$STOCK" evlist -v -i "$file" >events
	! grep -i cgroup events || fail "cgroups are sampled"
}

# The other machine has neither the program nor the recorder's cache.
test_on_another_machine() {
	get_ahead
	cp "$SCENES" app
	mkdir session archived bare
	HOME=$PWD/session record_shell --snapshot-window=1s -o session/perf.data
	run "sleep 0.5; ./app hog backup 400"
	capture
	stop
	rm app
	cp "$file" archived/file
	cp "$file" bare/file
	(cd archived && PERF_EXEC_PATH=$BUILD/libexec/perf-core PATH=${PERF%/*}:$PATH \
		"$PERF" archive file) >log
	mv session moved

	explain bare/file
	expect "$(first .symbol)" '[app]' "with no binary"
	explain "moved/${file##*/}"
	expect "$(first .symbol)" compress_logs "from the session's folder"
	mkdir -p .debug
	tar -xf archived/file.tar.bz2 -C .debug
	explain archived/file
	expect "$(first .symbol)" compress_logs "from the archive"
}

main "$@"
