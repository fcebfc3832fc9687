# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# lib.sh, and what the tests of an unattended recorder need besides.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# own_cgroup CONTROLLER: its folder in a version 1 hierarchy, or with '' in version 2
own_cgroup() {
	local mount path

	mount=$(awk -v name="$1" \
		'name ? $3 == "cgroup" && $4 ~ "(^|,)" name "(,|$)" : $3 == "cgroup2" {
		print $2; exit }' /proc/mounts)
	path=$(grep -oP "^\d+:$1:\K.*" /proc/self/cgroup) && [ -d "$mount$path" ] &&
		echo "$mount$path"
}

# need_cgroup CONTROLLER FILE: starts the test again with mounts of its own, and with
# $CGROUP, an empty cgroup below the present one that has that file.
need_cgroup() {
	local parent status=0

	need_root
	[ -z "${CGROUP:-}" ] || return 0
	unshare -m true || skip "mount namespaces"
	parent=$(own_cgroup "$1" || own_cgroup '') || skip cgroups
	CGROUP=$(mktemp -d "$parent/perf-test.XXXXXX") || skip "a writable cgroup"
	if compgen -G "$CGROUP/$2" >/dev/null; then
		CGROUP=$CGROUP OWN_MOUNTS=1 unshare -m "$SELF" "$TEST" || status=$?
	else
		echo "needs $2 in a new cgroup"
		status=77
	fi
	eventually find "$CGROUP" -type d -delete 2>/dev/null
	exit $status
}

# Sets IN_CGROUP, a prefix that runs a command there.
# shellcheck disable=SC2016,SC2034
IN_CGROUP=(sh -c 'echo $$ >"$CGROUP/cgroup.procs" && exec "$@"' -)

# For a second recorder in one test.
record_shell_again() {
	rm -f shell.in shell.done
	record_shell "$@"
}

# With tests/workloads/faults.c.
record_faulty() {
	LD_PRELOAD=$WORK/faults.so record_shell_again "$@"
}

# has_its_own FUNCTION OTHER CPU_FILE: $file has that many samples of one, and none of the other
has_its_own() {
	matches_cpu_time "$(samples "$file" "$1")" "$(cat "$3")" "samples of $1"
	expect "$(samples "$file" "$2")" 0 "samples of $2"
}

# thread_named PID NAME: its id
thread_named() {
	grep -lsx "$2" "/proc/$1/task"/*/comm | cut -d/ -f5 | grep .
}

# has_thread_samples NAME [MS]: $file has that thread of 'threads >cpu', but for its first MS
has_thread_samples() {
	matches_cpu_time "$(samples "$file" "$1 .* spin_alpha")" \
		"$(sed -n "s/^$1 //p" cpu) - ${2:-0}" "samples of $1"
}

# header FILE: what stock perf prints about the take
header() {
	"$STOCK" report -f --header-only -i "$1" | sed -n 's/^# snapshot : \(.*[^ ]\) *$/\1/p'
}

status_at_least() {
	[ "$(status "$1")" -ge "$2" ]
}

listed_are() {
	[ "$(listed "$1")" = "$2" ]
}

# clients SCRIPT: Python, in which connect() gives a socket to our recorder, and
# ask(BYTES) its whole answer
clients() {
	# shellcheck disable=SC2154 # from lib.sh's record
	"${AS[@]}" /usr/bin/python3 -c '
import re, socket, sys, time
name = re.search(rf"@(perf-snapshot/\d+/{sys.argv[1]}/\S+)", open("/proc/net/unix").read())[1]
def connect():
    peer = socket.socket(socket.AF_UNIX)
    peer.connect("\0" + name)
    return peer
def ask(request):
    with connect() as peer:
        answer = b""
        try:
            peer.sendall(request)
        except OSError:
            pass
        while not answer.endswith(b"\n.\n") and answer != b".\n" and (more := peer.recv(65536)):
            answer += more
        return answer.decode()
'"$1" "$recorder"
}
