#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The control fd of plain perf stat and perf record.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# start stat|record OPTION...: on a workload that spins until it is ended. Sets $perf.
start() {
	env --default-signal=INT "$PERF" "$@" -o out -e task-clock -- "$ALPHA" spin 100 \
		2>recorder.log >/dev/null &
	perf=$!
}

# ran stat|record: whether its results show that the events were enabled
ran() {
	recorder=$perf wait_for_recorder
	if [ "$1" = stat ]; then
		contains out task-clock
		[ "$(grep -c 'not counted' out)" = 0 ]
	else
		script out >samples.txt
		[ -s samples.txt ]
	fi
}

for_both() {
	for tool in stat record; do
		mkdir $tool
		(cd $tool && ln -sf $tool/recorder.log .. && "$1" $tool)
	done
}

typed_input() {
	open_control
	start "$1" -D -1 --control fifo:ctl,ack
	asks 'enable nope\n' "error: no such event"
	asks 'foo\n' "error: unknown command"
	asks 'stopwatch\n' "error: unknown command"
	asks "$(printf %063d 0)enable\n" "error: unknown command"
	asks "$(printf %0255d 0)enable\n" "error: a command has at most"
	[ "$1" = record ] || asks 'snapshot\n' "error: unknown command"
	[ "$1" = record ] || asks 'batch begin\n' "error: start perf stat with --batch"
	[ "$1" = stat ] || asks 'snapshot\n' ack
	! grep 'Events enabled' recorder.log || fail "enabled too soon"

	asks 'enable \n' ack
	asks 'disable\n\0' ack
	asks 'Enable\r\n' ack
	asks disable ack
	printf ena >&5
	sleep 0.1
	asks 'ble\n' ack
	expect "$(grep -c 'Events enabled' recorder.log)" 3 "times enabled"
	sleep 0.2
	asks 'stop\n' ack
	ran "$1" || fail "nothing was counted"
}

test_typed_input() {
	for_both typed_input
}

# perf reads PIPE_BUF bytes at a time, and here the first read ends with a whole word.
command_across_two_reads() {
	open_control
	printf '\n%.0s' $(seq $(($(getconf PIPE_BUF /) - 6))) >&5
	echo 'enable nope' >&5
	start "$1" -D -1 --control fifo:ctl,ack
	answers "error: no such event"
	asks 'stop\n' ack
	recorder=$perf wait_for_recorder
}

test_command_across_two_reads() {
	for_both command_across_two_reads
}

# The last of its commands enables; and nobody reads the acks.
client_leaves() {
	mkfifo ctl ack
	printf 'ping\ndisable\nenable' >ctl &
	true <ack &
	exec 5<ctl 6>ack
	wait
	"$PERF" "$1" -D -1 --control fd:5,6 -o out -e task-clock -- "$ALPHA" spin 0.5 \
		2>recorder.log >/dev/null &
	perf=$!
	wait "$perf"
	contains recorder.log "client did not take: 3"
	ran "$1" || fail "nothing was counted"
}

test_client_leaves() {
	for_both client_leaves
}

acks_left_unread() {
	open_control
	# Its own, as perf makes the one that it reads non-blocking.
	exec 7>ack 8<ctl
	start "$1" --control fd:8,7
	{ yes ping || true; } | head -n 15000 >&5
	echo disable >&5
	eventually grep -q 'Events disabled' recorder.log
	# More than the pipe holds, and yet none is lost.
	expect "$(timeout 30 head -c $((15001 * 5)) <&6 | grep -ac ack)" 15001 acks

	{ yes ping || true; } | head -n 30000 >&5
	echo stop >&5
	ran "$1" || fail "nothing was counted"
	contains recorder.log "client did not take: 1[0-9]{4}"
}

test_acks_left_unread() {
	for_both acks_left_unread
}

test_acks_left_unread_with_no_descriptor_free() {
	open_control
	exec 7>ack 8<ctl
	start stat --control fd:8,7
	asks ping ack
	prlimit --pid "$perf" --nofile=3:3
	{ yes ping || true; } | head -n 15000 >&5
	echo disable >&5
	eventually grep -q 'Events disabled' recorder.log
	expect "$(timeout 10 head -c $((15001 * 5)) <&6 | grep -ac ack)" 15001 acks
	asks 'stop\n' ack
	ran stat || fail "nothing was counted"
}

chatter() {
	"${PYTHON:-python3}" -c 'import os, time
while os.write(5, b"ping\n") and os.read(6, 5): time.sleep(0.0004)' &
}

test_timers_hold() {
	open_control
	chatter
	"$PERF" stat -j -o out -I 100 --interval-count 10 -e task-clock --control fd:5,6 \
		-- "$ALPHA" spin 1.6 >/dev/null
	between "$(pick out .interval | cut -d' ' -f10)" 0.95 1.35 "the time of the tenth row"

	local start=$SECONDS status=0 usual=0
	"$PERF" stat -o out --timeout 300 -e task-clock --control fd:5,6 -- sleep 20 2>/dev/null ||
		status=$?
	between $((SECONDS - start)) 0 5 "seconds to time out"
	"$STOCK" stat --timeout 100 -e task-clock -- sleep 20 2>/dev/null || usual=$?
	expect $status $usual "the exit status, to stock's"
}

test_rate_of_an_interval_cut_short() {
	open_control
	rated task-clock
	start stat -j -I 10000 "${RATED[@]}" --control fd:5,6
	asks ping ack
	sleep 0.3
	asks 'disable\nstop\n' ack
	wait "$perf"
	between "$(jq -s 'map(select(."metric-value"))[0] | (."counter-value" | tonumber) / 1000 /
		.interval / (."metric-value" | tonumber)' out)" 0.99 1.01 \
			"CPU time over time, to CPUs utilized"
}

test_stop_ends_repeats() {
	open_control
	timeout 20 "$PERF" stat -r 0 -o out -e page-faults --control fd:5,6 \
		-- "$BATCHES" 5,6 touch=1000 say=stop sleep=30000 >/dev/null
	expect "$(grep -c ' page-faults' out)" 1 "runs"
}

# The signal comes after perf's look at its flags and before its wait, which is made endless.
test_a_signal_just_before_the_wait() {
	cc -shared -fPIC -x c - -o late.so <<-'EOF'
		#define _GNU_SOURCE
		#include <stdlib.h>
		#include <sys/stat.h>
		#include <sys/syscall.h>
		#include <sys/wait.h>
		#include <unistd.h>

		int epoll_wait(int fd, void *events, int nr, int timeout)
		{
			static int nr_waits;
			int signo = atoi(getenv("SIGNAL"));
			siginfo_t info;

			if (nr_waits++)
				return syscall(SYS_epoll_pwait, fd, events, nr, timeout, NULL, 0);
			if (signo)
				raise(signo);
			else if (!mkdir("go", 0700))
				waitid(P_ALL, 0, &info, WEXITED | WNOWAIT);
			return syscall(SYS_epoll_pwait, fd, events, nr, -1, NULL, 0);
		}
	EOF
	open_control
	local late=(timeout -s KILL 20 env --default-signal=INT "LD_PRELOAD=$PWD/late.so") status=0

	"${late[@]}" SIGNAL=0 "$PERF" stat -o out -e cs --control fd:5,6 -- \
		sh -c 'until [ -e go ]; do sleep 0.05; done; exit 7' || status=$?
	expect $status 7 "the status after the workload's end"
	"${late[@]}" SIGNAL=2 "$PERF" stat -o out -e cs --control fd:5,6 -p $$ || status=$?
	expect $status 130 "the status after SIGINT"
}

test_a_closed_output_still_ends_perf() {
	open_control
	{ timeout 20 "$PERF" stat -I 10 -e task-clock --control fd:5,6 -p $$ 2>&1 ||
		echo $? >rc; } |
		head -n 1 >/dev/null
	expect "$(cat rc)" 141 "exit status"
}

main "$@"
