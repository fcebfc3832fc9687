# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For the tests of perf daemon: the config is 'conf' and the base is 'base'.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# shellcheck disable=SC2034 # for the tests
PLAIN='-e cpu-clock -m 4 --no-bpf-event -N' QUEUE='-e cpu-clock -F 1000 --snapshot-queue'

daemon() {
	"${AS[@]}" "$PERF" daemon --config conf "$@"
}

# config LINE...: writes them in place, after the base
config() {
	mkdir -p base
	printf '%s\n' '[daemon]' "base = $PWD/base" "$@" >conf
}

# The daemon leaves our process group, so nothing else would end it.
end_daemon() {
	local status=$? pid

	pid=$(cat "$HOME/base/lock" 2>/dev/null) || true
	if [ -n "$pid" ] && [ "$(readlink "/proc/$pid/cwd")" = "$HOME/base" ]; then
		kill "$pid"
		timeout 30 tail --pid="$pid" -s 0.05 -f /dev/null || kill -9 "$pid"
	fi
	[ $status = 0 ] || [ $status = 77 ] || tail -n 20 base/output base/*/output || true
	trap - ERR
	set +e
	(exit $status)
	clean_up
}

start() {
	trap end_daemon EXIT
	[ $# = 0 ] || config "$@"
	daemon start 2>start.err || fail "start: $(cat start.err)"
}

# pid_of NAME: of a session, or of "daemon"
pid_of() {
	daemon -x'|' | awk -F'|' -v name="$1" '$2 == name { print $1 }'
}

is_gone() {
	! grep -qsE '^State:\s+[^Z]' "/proc/$1/status"
}

is_up() {
	daemon ping --session "$1" >/dev/null
}

# has_replaced NAME PID
has_replaced() {
	[ "$(pid_of "$1")" != "$2" ] && is_up "$1"
}

shows() {
	daemon >listing
	grep -qE -- "$1" listing
}

# session NAME ARGUMENT...: perf snapshot
session() {
	"${AS[@]}" "$PERF" snapshot --config conf --session "$@"
}

# dumps NAME
dumps() {
	find "base/session-$1" -maxdepth 1 -name 'perf.data.2*' | sort
}

# words_of PID: what follows 'perf record --control=...', with a | between
words_of() {
	tr '\0' '\n' <"/proc/$1/cmdline" | tail -n +4 | paste -sd'|'
}
