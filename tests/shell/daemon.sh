#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf daemon's clients, and the lives of its sessions.
# shellcheck source=tests/shell/daemon-lib.sh
. "$(dirname "$0")/daemon-lib.sh"

IDLE="$PLAIN sleep 100"

test_owner_only() {
	need_root
	cp "$PERF" perf
	chmod 755 .
	umask 022
	start '[session-a]' "run = $PLAIN sh -c 'touch made; exec sleep 100'"
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups
		./perf daemon --config conf)

	expect "$(stat -c %a base/control)" 600 "the socket's mode"
	refused 'permission denied' "${nobody[@]}" stop
	chmod 777 base/control
	refused 'permission denied' "${nobody[@]}" stop
	refused 'permission denied' "${nobody[@]}" signal
	is_up a
	eventually test -e base/session-a/made
	expect_none "$(find base -perm -o+w ! -name control)" 'what anyone may write'
}

test_bad_clients() {
	start '[session-a]' "run = $IDLE"
	"${PYTHON:-python3}" - "$PERF" <<-'END'
		import socket, subprocess, sys
		def connect(data):
		    client = socket.socket(socket.AF_UNIX)
		    client.connect("base/control")
		    client.sendall(data)
		    return client
		for data in b"", b"\2\0", b"\xff" * 500, bytes(72):
		    connect(data).close()
		assert connect(b"\x7f" * 72).recv(99) == b"failed: unknown request\n"
		silent = [connect(b"\0" * (i % 2)) for i in range(300)]
		ping = [sys.argv[1], "daemon", "ping", "--config", "conf"]
		assert subprocess.check_output(ping, timeout=60) == b"OK   a\n"
		silent[-1].settimeout(60)
		assert silent[-1].recv(1) == b""
	END
	is_up a
}

test_clients_at_once() {
	start '[session-a]' "run = $QUEUE=64 sleep 100"
	seq 20 | xargs -P0 -I{} "$PERF" daemon ping --config conf >pings
	expect "$(grep -c '^OK   a$' pings)" 20 pings
	seq 20 | xargs -P0 -I{} "$PERF" daemon signal --config conf >/dev/null
	shows 'queue: +20 of 64 queued, 20 taken' || fail "$(cat listing)"
}

test_stock_client() {
	start '[session-a]' "run = $IDLE"
	expect "$("$STOCK" daemon --config conf -v)" "$(daemon -v)" listing
	expect "$("$STOCK" daemon ping --config conf)" 'OK   a' ping
	"$STOCK" daemon stop --config conf
	refused 'no perf daemon is running' daemon ping
}

test_second_daemon() {
	start '[session-a]' "run = $IDLE"
	refused "another perf daemon .pid $(pid_of daemon). owns" daemon start
	refused 'another perf daemon' daemon start -f
	is_up a
	daemon stop
	start
	is_up a
}

test_killed_session_is_restarted() {
	local pid workload

	start '[session-a]' "run = $PLAIN sh -c 'echo \$\$ >pid; echo words; exec sleep 100'"
	pid=$(pid_of a)
	eventually grep -q words base/session-a/output
	workload=$(cat base/session-a/pid)
	kill -9 "$pid"
	eventually has_replaced a "$pid"
	eventually is_gone "$workload"
	shows 'failures: 1, the last: killed by signal 9' || fail "$(cat listing)"
	contains base/session-a/output.old words
}

test_failure_names_the_event() {
	start '[session-bad]' "run = -e software/config=999,name=absent/ sleep 100"
	eventually shows 'state: +failed'
	shows 'state: +failed: .*absent event is not supported' || fail "$(cat listing)"
}

test_failing_session_backs_off() {
	start '[session-good]' "run = $IDLE" '[session-bad]' 'run = --no-such-option'
	contains start.err "warning: session bad .failed: exit status 129: .*no-such-option"
	eventually shows 'state: +failed: .*no-such-option.*next start in [5-8] s'
	expect "$(daemon -x'|' | cut -d'|' -f1,2,9 | tail -n 1)" '-1|bad|failed' 'the -x line'
	! daemon ping >pings || fail 'ping succeeded'
	expect "$(cut -c1-8 pings | paste -sd,)" 'OK   goo,FAIL bad' ping
	refused "session 'bad' .failed" daemon signal
	refused "session 'bad' is not running" session bad take
	refused 'not found' daemon signal --session none
	! is_up none || fail 'ping found a session that is not there'

	# By the log, the third start came 4 s after the second failure.
	grep "session 'bad'" base/output | sed -n '4p;5p' | cut -c2-27 | date -f - +%s.%N >when
	between "$(tail -n 1 when) - $(head -n 1 when)" 3.5 30 'the second pause'
	config '[session-bad]' "run = $IDLE"
	eventually is_up bad
}

test_finished_session_stays_so() {
	start '[session-on]' "run = $IDLE" '[session-once]' "run = $PLAIN sh -c 'echo >>runs'"
	eventually shows 'state: +finished'
	sleep 3
	expect "$(wc -l <base/session-once/runs)" 1 runs
	expect "$(daemon ping)" 'OK   on' ping
	! is_up once || fail 'it answers'
}

test_session_whose_target_ends() {
	sleep 60 &
	start '[session-on]' "run = $IDLE" '[session-pid]' "run = $QUEUE -p $!"
	session pid take >/dev/null
	kill -9 $!
	eventually shows 'state: +finished: the target has ended'
	expect "$(dumps pid | wc -l)" 2 files
	! daemon ping >answers || fail 'the health check passes'
	contains answers 'pid .finished: the target has ended'
}

# Only the recorder's exit status can tell, when it is not the daemon that stops it.
test_signalled_recorder_tells_what_it_lost() {
	mkdir out
	start '[session-lost]' "run = $QUEUE -o $PWD/out/perf.data sleep 60" \
		'[session-kept]' "run = $QUEUE sleep 60"
	daemon signal >/dev/null
	rmdir out && touch out
	kill -TERM "$(pid_of lost)"
	pkill -KILL -P "$(pid_of kept)"
	eventually grep -q "'lost' failed: exit status 199: .*snapshots left for" base/output
	eventually grep -q "'kept' failed: killed by signal 9$" base/output
	expect "$(dumps kept | wc -l)" 2 "files of the session whose workload was killed"
}

# The workload takes its time to go, and so does its recorder.
test_killed_daemon() {
	local old new

	start '[session-a]' \
		"run = $QUEUE sh -c 'trap \"sleep 2; exit\" TERM; while sleep 0.1; do :; done'"
	old=$(pid_of a)
	session a take precious
	new=$(pid_of daemon)
	kill -9 "$new"
	eventually is_gone "$new"
	start
	eventually is_up a
	new=$(pid_of a)
	is_gone "$old" || fail "both $old and $new record"
	expect "$(dumps a | grep -c '1\.precious$')" 1 'the queued snapshot'
}

test_daemon_killed_while_stopping() {
	local linger='trap "touch ending" TERM; while [ ! -e go ]; do sleep 0.1; done' pid recorder

	start '[session-a]' "run = $QUEUE sh -c '$linger'"
	pid=$(pid_of daemon)
	recorder=$(pid_of a)
	refused 'went away' daemon stop &
	eventually test -e base/session-a/ending
	shows 'state: +stopping' || fail "$(cat listing)"
	kill -9 "$pid"
	touch base/session-a/go
	wait $!
	eventually is_gone "$recorder"
}

test_stopped_orphan() {
	local old

	start '[session-a]' "run = $QUEUE sleep 100"
	old=$(pid_of a)
	# An ack that an earlier ping has left behind is no answer.
	exec 6<>base/session-a/ack
	echo ping >base/session-a/control
	eventually read -rt 0 <&6
	kill -STOP "$old"
	refused 'FAIL a .no answer' eval 'daemon ping >&2'
	shows 'queue: +no answer' || fail "$(cat listing)"
	kill -9 "$(pid_of daemon)"
	eventually eval '! daemon >/dev/null 2>&1'
	start
	eventually has_replaced a "$old"
	is_gone "$old" || fail 'two recorders'
}

# The first recorder writes for 25 s more, and the second has hung.
test_stop_waits_for_progress_only() {
	local slow hung

	cat >perf <<-END
		#!/bin/sh
		case \$3 in
		slow)	trap '' TERM; read -r _ <control
			for i in \$(seq 25); do sleep 1; echo \$i >>progress; done ;;
		hung)	trap '' TERM; exec sleep 200 ;;
		esac
	END
	chmod +x perf
	# The daemon runs what is at its own path, and that is now the script.
	mv perf mock && cp "$PERF" perf && config
	trap end_daemon EXIT
	./perf daemon start --config conf
	mv mock perf
	config '[session-slow]' 'run = slow' '[session-hung]' 'run = hung'
	eventually shows :hung
	slow=$(pid_of slow) hung=$(pid_of hung)
	eventually grep -qE '^SigIgn:.*[4-7c-f]...$' "/proc/$slow/status"
	eventually grep -q sleep "/proc/$hung/comm"

	refused "session 'hung': killed, as it made no progress" daemon stop
	expect "$(wc -l <base/session-slow/progress)" 25 'what the slow one wrote'
	expect "$(wc -l <refused.err)" 1 complaints
	is_gone "$slow" || fail 'the slow one is left'
	is_gone "$hung" || fail 'the hung one is left'
}

test_own_control_option() {
	mkfifo ctl
	start '[session-a]' "run = --control fifo:$PWD/ctl $IDLE"
	daemon stop
	script base/session-a/perf.data >/dev/null
}

test_runs_its_own_binary() {
	mkdir 'odd dir'
	cp "$PERF" 'odd dir/perf-extras'
	PERF="$PWD/odd dir/perf-extras"
	start '[session-a]' "run = $QUEUE sleep 100"
	expect "$(readlink "/proc/$(pid_of a)/exe")" "$PERF" "the recorder's binary"
	expect "$(session a take)" 1 id
}

test_foreground() {
	config '[session-a]' "run = $QUEUE sleep 100"
	"$PERF" daemon start -f --config conf >log &
	eventually eval 'is_up a 2>/dev/null'
	daemon signal
	kill $!
	wait $!
	expect "$(dumps a | wc -l)" 1 files
	contains log "session 'a' stopped"
}

# A service manager learns of the loss from this.
test_foreground_fails_if_snapshots_are_lost() {
	mkdir out
	config '[session-a]' "run = $QUEUE -o $PWD/out/perf.data sleep 100"
	"$PERF" daemon start -f --config conf >log &
	eventually eval 'is_up a 2>/dev/null'
	daemon signal
	rmdir out && touch out
	kill $!
	! wait $! || fail 'exit status 0'
	contains log "session 'a' failed: .*snapshots left for"
}

test_a_workload_s_own_status_at_a_stop_is_no_failure() {
	local workload='trap "exit 3" TERM; touch ready; while sleep 0.05; do :; done'

	config '[session-a]' "run = $PLAIN sh -c '$workload'"
	"$PERF" daemon start -f --config conf >log &
	eventually test -e base/session-a/ready
	daemon stop
	wait $!
	contains log "session 'a' stopped"
}

main "$@"
