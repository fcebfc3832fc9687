# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Checks of an installed perf, which is $PERF, for ship.sh and tests/dist.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# build TARGET VARIABLE...: in $SOURCE
build() {
	env -u PERF make -C "${SOURCE:-$ROOT}" BASE="$BASE" "$@" >make.log 2>&1 ||
		fail "make $*: $(tail -n 30 make.log)"
}

# What the checks need of the checkout, so that they can do without it.
copy_workloads() {
	cp "$ALPHA" "$WORK/waits" .
	cp "$STOCK" stock
	ALPHA=$PWD/alpha STOCK=$PWD/stock
}

job_snapshot() {
	record_shell -g
	run "$ALPHA spin 0.3 >cpu-time"
	capture
	stop
	matches_cpu_time "$(samples "$file" '^ *alpha ')" "$(cat cpu-time)" "samples in a snapshot"
}

# Through the installed header, shared library and pkg-config file.
job_batch() {
	cat >marks.c <<-'EOF'
		#include <perfctl.h>

		int main(void)
		{
			for (int i = 1; i <= 3; i++) {
				perfctl_batch_begin("step");
				perfctl_batch_end(i);
			}
		}
	EOF
	# shellcheck disable=SC2046 # several words
	cc marks.c $(pkg-config --cflags --libs libperfctl) -o marks \
		-Wl,-rpath,"$(pkg-config --variable=libdir libperfctl)"
	"$PERF" batch record -e task-clock -- ./marks
	"$PERF" batch report --rows -j >rows.json
	expect "$(pick rows.json .items)" "1 2 3" "the batches' items"
}

job_latency() {
	"$PERF" record -q --latency -- "$ALPHA" spin 0.3 >/dev/null
	report --latency --sort comm,parallelism
	between "$(awk '$3 == "alpha" && $4 == 1 { print $1 }' rows)" 90 100 \
		"the latency of a lone thread"
}

job_switch_in() {
	"$PERF" record -q --switch-in -- sh -c "echo \$\$ >pid; exec $ALPHA naps 50" >switches
	script perf.data >switches.txt
	between "$(grep -c "next_comm=alpha next_pid=$(cat pid) " switches.txt)" 50 \
		"$(cat switches) + 5" switch-ins

	"$PERF" wall record -q -- ./waits client 20 >/dev/null
	"$PERF" wall report -j >threads.json
	between "$(pick threads.json 'select(.comm == "waits") | .blocked_ms')" 60 60000 \
		"time blocked"
}

job_leader() {
	"$PERF" stat -a -I 100 --interval-count 5 --leader-sampling -e cpu-clock -j -o counts.json
	expect "$(counts counts.json cpu-clock | wc -w)" 5 intervals
	between "($(counts counts.json cpu-clock | tr ' ' +)) / $(getconf _NPROCESSORS_ONLN)" \
		400 600 "each CPU's milliseconds"
}

# As the unit starts it. Its sessions run the daemon's own binary, whatever is in PATH.
job_daemon() {
	local daemon session

	printf '[daemon]\nbase = %s\n[session-one]\nrun = --snapshot-queue -e cpu-clock -p %s\n' \
		"$PWD/base" $$ >daemon.conf
	mkdir base
	"$PERF" daemon start -f --config daemon.conf >daemon.log 2>&1 &
	daemon=$!
	eventually grep -sq 'Queue of' base/session-one/output
	session=$(pgrep -P $daemon)
	expect "$(readlink "/proc/$session/exe")" "$PERF" "the session's binary"
	"$PERF" daemon stop --config daemon.conf
	wait $daemon
}

jobs_run() {
	local job

	for job in snapshot batch latency switch_in leader daemon; do
		"job_$job"
	done
}

# completes WORD... : what bash offers for the last word, sorted on one line
completes() {
	PATH=$(dirname "$PERF"):$PATH bash -c '. "$0"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		$(complete -p "$1" | grep -oP -- "-F \K\S+") 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]% }"' \
		"$(dirname "$PERF")/../share/bash-completion/completions/${PERF##*/}" \
		"${PERF##*/}" "$@" |
		sort | paste -sd' '
}

# What perf finds through the paths that are compiled in. PREFIX: where it is installed
own_files_are_found() {
	local name=${PERF##*/}

	"$PERF" help snapshot >page
	contains page "$name-snapshot - "
	"$PERF" help record >page
	contains page --snapshot-queue
	contains page "$name-stat\(1\)"
	MANPATH=$1/share/man man "$name-report" >page
	contains page --latency-scope
	MANPATH=$1/share/man man 3 libperfctl >page
	contains page perfctl_batch_begin

	expect "$(completes sna)" snapshot "completed command"
	expect "$(completes snapshot d)" "drop dump" "completed subcommands"
	expect "$(completes daemon st)" "start stop" "completed subcommands of the daemon"
	expect "$(completes record --snapshot-w)" --snapshot-window "completed option"
	expect "$(completes export --we)" --weight "completed option of perf export"
	expect "$(completes wall report --b)" --by "completed option of a subcommand"

	"$PERF" record -q -g -e cpu-clock -- "$ALPHA" spin 0.1 >/dev/null
	report
	contains out 'Tip: '
	"$PERF" export -i perf.data --format=pprof -o profile
	contains <(zcat profile | tr -c '[:print:]' '\n') spin_alpha
	"$PERF" script report stackcollapse >stacks
	contains stacks spin_alpha
}

# unit_starts FILE: the installed perf, and systemd finds no fault in it
unit_starts() {
	contains "$1" "^ExecStart=$PERF daemon start"
	! grep '@[A-Z]*@' "$1" || fail "$1 has a blank left"
	systemd-analyze verify --man=no "$1"
}
