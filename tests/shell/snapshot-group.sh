#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --snapshot-group: what its members may do, and what everyone else may not.
# shellcheck source=tests/shell/snapshot-lib.bash
. "$(dirname "$0")/snapshot-lib.bash"

GID=54321
MEMBER=(setpriv --reuid 65534 --regid 65534 --groups "7,$GID")
OUTSIDER=(setpriv --reuid 65534 --regid 65534 --groups 7)

record_for_group() {
	need_root
	[ -e perf ] || cp "$PERF" "$BATCHES" .
	PERF=$PWD/perf BATCHES=$PWD/batches
	chmod 755 .
	record_shell_again --snapshot-group=$GID "$@"
}

as_member() {
	local AS=("${MEMBER[@]}")

	"$@"
}

as_outsider() {
	local AS=("${OUTSIDER[@]}")

	"$@"
}

library() {
	PERFCTL_RECORDER=$recorder "${AS[@]}" "$BATCHES" lib "$@"
}

member_takes() {
	as_member clients 'print(ask(b"take\n"))' >answer
	grep -q ^O answer
}

test_member_takes_by_command() {
	record_for_group
	run "$ALPHA spin 0.3 >cpu"
	expect "$(as_member snapshot take slow)" 1 id
	refused "one every 60s; try again in" as_member snapshot take
	refused "may only take" as_member snapshot list
	refused "permission denied" as_outsider snapshot take
	expect "$(snapshot take) $(status too_soon)" "2 1" "the owner's id, and takes too soon"

	file=$(snapshot dump 1)
	header "$file" >note
	contains note 'trigger = command, cause = uid 65534 pid [0-9]+, label = slow$'
	matches_cpu_time "$(samples "$file" spin_alpha)" "$(cat cpu)" samples
	refused "Permission denied" "${MEMBER[@]}" cat "$file"
}

test_member_takes_by_library() {
	record_for_group
	expect "$(as_outsider library snapshot=no)" EACCES "an outsider's result"
	expect_none "$(as_member library repeat=500 snapshot=yes)" "a member's errors"
	eventually status_is too_soon 499
	expect "$(listed label) $(listed trigger)" "yes perfctl" "label and trigger"
}

test_primary_group_by_name() {
	record_for_group --snapshot-group=" $(id -gn 65534) "
	expect_none "$(setpriv --reuid 65534 --regid "$(id -g 65534)" --clear-groups \
		  env PERFCTL_RECORDER="$recorder" "$BATCHES" lib snapshot)" errors
	eventually status_is taken 1
}

test_library_finds_only_roots_recorder() {
	need_root
	# Where nobody else's recorder shows.
	unshare -n true || skip "network namespaces"
	[ -n "${OWN_NET:-}" ] || { OWN_NET=1 unshare -n "$SELF" "$TEST"; return; }

	record_for_group
	expect_none "$("${MEMBER[@]}" "$BATCHES" lib snapshot)" errors
	eventually status_is taken 1
	stop
	chown 65534 .
	AS=("${OUTSIDER[@]}")
	record --snapshot-group=$GID -- sleep 60
	expect "$(setpriv --reuid 1234 --regid $GID --clear-groups \
		"$BATCHES" lib snapshot=secret)" EACCES "the result with another user's recorder"
}

test_member_may_do_nothing_else() {
	record_for_group
	snapshot take private >/dev/null
	as_member clients \
		'for verb in b"list", b"list -j", b"status", b"dump", b"drop 1", b"drop 9", b"stop":
		print(ask(verb + b"\n"), end="")' | sort -u >answers
	expect "$(paste -sd'|' answers)" \
		".|Epermission denied: the recorder's group may only take" answers
	as_outsider clients 'print(ask(b"take\n"))' >answer
	contains answer "^Epermission denied"
	expect "$(listed id)|$(files)|$(status denied)" "1||8" "queued|on disk|denied"
}

test_members_push_nothing_out() {
	for policy in dump drop-oldest refuse; do
		record_for_group --snapshot-queue=1 --snapshot-full=$policy \
			--snapshot-min-interval=0
		member_takes
		expect "$(snapshot take)" 2 "the owner's id with $policy"
		sleep 1.1
		! member_takes || fail "a second take with $policy"
		contains answer "queue is full"
		expect "$(listed id)|$(files)" "1 2|" "queued|on disk with $policy"
		stop
		rm perf.data.*
	done
}

test_members_rotate_only_their_own_files() {
	record_for_group --switch-max-files=1 --snapshot-min-interval=0
	capture
	for _ in 2 3; do
		eventually member_takes
		snapshot dump >/dev/null
	done
	expect "$(files | cut -d. -f4 | paste -sd' ')" "1 3" files
}

test_members_have_a_quarter_of_the_disk() {
	record_for_group -N --snapshot-disk=4K --snapshot-min-interval=0
	capture 2>dump.err
	contains dump.err "its share of --snapshot-disk is 3K"
	eventually member_takes
	snapshot dump >/dev/null 2>dump.err
	contains dump.err "its share of --snapshot-disk is 1K"
	expect "$(files | cut -d. -f4 | paste -sd' ')" "1 2" files
}

test_members_hold_off_no_trigger() {
	need_tracepoints
	record_for_group --snapshot-on-event=sched:sched_process_fork
	member_takes
	run /bin/true
	eventually listed_are trigger "command event"
}

test_silent_members_leave_room() {
	record_for_group
	as_member clients 'peers = [connect() for _ in range(100)]
print(ask(b"take\n"), flush=True)
time.sleep(20)' >answer &
	eventually grep -q "too many connections" answer
	expect "$(snapshot take)" 1 "the owner's id"
	eventually member_takes
}

test_outsiders_are_turned_away_at_a_limited_rate() {
	record_for_group
	as_outsider clients 'start = time.monotonic()
for _ in range(3000):
	assert ask(b"take\n").startswith("Epermission denied")
print(time.monotonic() - start)' >seconds &
	eventually status_at_least denied 500
	expect "$(snapshot take)" 1 "the owner's id meanwhile"
	wait $!
	# A thousand a second, after a burst.
	between "$(cat seconds)" 2.4 1000 "seconds for 3000"
	expect "$(status denied)" 3000 denied
}

main "$@"
