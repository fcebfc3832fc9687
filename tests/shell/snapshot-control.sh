#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The control fd and the socket.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

record_controlled() {
	open_control
	record_shell --control fifo:ctl,ack 5>&- 6>&-
}

test_commands() {
	record_controlled
	run "$ALPHA spin 0.3 >cpu"
	asks 'snapshot\n' ack
	asks ' Snapshot  "slow frame" \r\n' ack
	asks ping ack
	asks 'evlist\n\0' ack
	expect "$(listed label)|$(listed trigger)" " slow frame|control control" "labels|triggers"
	asks 'stopwatch\n' "error: unknown command"
	asks 'enable nope\n' "error: no such event"
	asks "snapshot $(printf %065d 0)\n" "error: a label has at most"
	asks 'dump 9\n' "error: no snapshot has the id"

	# The replies come in order, though the second is ready first.
	asks 'dump\nbogus\n' ack
	expect "$(files | wc -l)" 2 "files at the ack"
	answers error
	matches_cpu_time "$(samples "$(files | tail -n 1)" spin_alpha)" "$(cat cpu)" samples

	asks 'snapshot last\nstop' ack
	answers ack
	wait_for_recorder
	expect "$(files | cut -d. -f4- | paste -sd' ')" "1 2.slow_frame 3.last" files
}

test_disable_and_enable() {
	record_controlled
	asks 'disable\n' ack
	run "$ALPHA spin 0.3 >/dev/null; $BETA spin 1.5 >cpu & echo \$! >pid; sleep 0.2"
	asks 'enable\n' ack
	before=$(cpu_so_far "$(cat pid)")
	run wait
	capture
	expect "$(samples "$file" spin_alpha)" 0 "samples while disabled"
	matches_cpu_time "$(samples "$file" 'beta .* spin_beta')" "$(cat cpu) - $before" \
		"samples of one started meanwhile"
}

test_take_just_before_the_end() {
	record_controlled
	asks 'snapshot first\n' ack
	suspend_recorder
	echo 'snapshot second' >&5
	kill -TERM "$recorder"
	stop_with CONT
	expect "$(files | cut -d. -f4- | paste -sd' ')" "1.first 2.second" files
}

test_client_leaves() {
	mkfifo ctl ack
	printf 'snapshot a\nsnapshot b\nsnapshot c' >ctl &
	true <ack &
	record --control fd:5,6 -- sleep 60 5<ctl 6>ack
	eventually status_is queued 3
	expect "$(snapshot take)" 4 id
	stop
}

test_acks_left_unread() {
	record_controlled
	{ yes ping || true; } | head -n 30000 >&5
	echo snapshot >&5
	eventually status_is queued 1
	lost=$(status lost_replies)
	between "$lost" 1 20000 "replies not delivered"
	expect "$(timeout 30 head -c $(((30001 - lost) * 5)) <&6 | grep -ac ack)" \
		$((30001 - lost)) acks
	asks 'bogus\n' error
}

test_other_users_are_refused() {
	need_root
	record_shell
	need_nobody
	refused "permission denied" snapshot take
	# Past the client's own check.
	talk 'take\n' >answer
	contains answer "^Epermission denied"
	AS=()
	expect "$(status taken) $(status denied)" "0 1" "taken and denied"
}

test_root_may_ask_anyone() {
	need_root
	need_nobody
	record_shell
	AS=()
	expect "$(snapshot take)" 1 id
}

# talk BYTES [CONNECTIONS]: sends them to our recorder, with that many silent connections open
talk() {
	"${AS[@]}" "${PYTHON:-/usr/bin/python3}" - "$recorder" "$@" <<-'EOF'
	import re, socket, sys
	sockets = open("/proc/net/unix").read()
	name = re.search(rf"@(perf-snapshot/\d+/{sys.argv[1]}/\w+)", sockets)[1]
	peers = [socket.socket(socket.AF_UNIX) for _ in range(1 + int(*sys.argv[3:]))]
	[peer.connect("\0" + name) for peer in peers]
	peers[-1].settimeout(20)
	try: peers[-1].sendall(sys.argv[2].encode().decode("unicode_escape").encode("latin-1"))
	except BrokenPipeError: pass
	sys.stdout.buffer.write(peers[-1].recv(4096))
	EOF
}

test_bad_clients() {
	record_shell
	talk '\xff\x00junk\n' >answer
	contains answer "^E.*does not know"
	talk "$(printf %040000d 0)" >answer
	contains answer "^Ea request has at most"
	expect "$(talk 'take\n' 100 | head -n 1)" O1 "a take behind silent clients"
}

test_choosing_a_recorder() {
	need_root
	# Where nobody else's recorder shows.
	unshare -n true || skip "network namespaces"
	[ -n "${OWN_NET:-}" ] || { OWN_NET=1 unshare -n "$SELF" "$TEST"; return; }

	refused "no recorder is running" "$PERF" snapshot list
	record -- sleep 20
	expect "$("$PERF" snapshot take)" 1 id
	local first=$recorder

	record -o other -- sleep 20
	refused "several recorders.*$first" "$PERF" snapshot take
	refused "process 1 is not" "$PERF" snapshot take --pid 1
	stop
	recorder=$first
	stop
}

main "$@"
