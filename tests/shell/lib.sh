# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A test file sources this, defines functions named test_*, and ends with main "$@".
# With no argument it lists them. With one it runs that test in a fresh folder, which
# is also its HOME, and exits with 0, 1, or 77 for a skip.
#
# pipefail is off, since 'head' and 'grep -q' would fail a pipeline at random. Send perf's output
# to a file where its exit status matters. 'set -e' ignores '! COMMAND', so add '|| fail'.
set -eEu

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${BUILD:-$ROOT/build}
# shellcheck disable=SC2034 # for the tests
[[ $BUILD = */mainline ]] && BASE=mainline || BASE=6.12
PERF=$(realpath "${PERF:-$BUILD/bin/perf}")
STOCK=${STOCK:-$BUILD/stock/bin/perf}
MAINLINE=${MAINLINE:-$ROOT/build/mainline/stock/bin/perf}
WORK=$BUILD/tests
# shellcheck disable=SC2034 # for the tests
ALPHA=$WORK/alpha BETA=$WORK/beta BATCHES=$WORK/batches
# A prefix for commands, such as one that changes the user.
AS=()

# In $(...) or a pipeline, exit ends only a subshell. The file $FAILURES then fails the test.
fail() {
	echo "FAILED: $*" >&2
	[ $BASHPID = $$ ] || echo "FAILED: $*" >>"$FAILURES"
	exit 1
}

skip() {
	echo "needs $*"
	exit 77
}

need_root() {
	[ "$(id -u)" = 0 ] || skip root
}

# offers COMMAND WORD: whether its usage has that word. Only a part of the patch series can lack it.
offers() {
	[ -d "$ROOT/tools/dev" ] || "$PERF" "$1" -h 2>&1 | grep -qe "$2"
}

# For what the patch series leaves out.
need_checkout() {
	[ -d "$ROOT/tools/dev" ] || skip "a checkout of perf-extras"
}

need_mainline() {
	[ -x "$MAINLINE" ] || skip "mainline's perf, which 'make BASE=mainline stock' builds"
}

# Whether rates are metrics that must be asked for. Otherwise each event comes with its rate.
has_rate_metrics() {
	"$STOCK" stat -M CPUs_utilized true 2>/dev/null
}

# rated CLOCK: sets RATED to the options that count it and duration_time, with the CPUs utilized
# shellcheck disable=SC2034 # for the tests
rated() {
	RATED=(-e "$1,duration_time")
	! has_rate_metrics || RATED=(-M CPUs_utilized)
}

need_tracepoints() {
	need_root
	"$STOCK" list tracepoint 2>/dev/null | grep -q sched:sched_switch || skip tracefs
}

# Starts the test again, with mounts of its own.
need_mounts() {
	need_root
	[ -z "${OWN_MOUNTS:-}" ] || return 0
	unshare -m true || skip "mount namespaces"
	local status=0
	OWN_MOUNTS=1 unshare -m "$SELF" "$TEST" || status=$?
	exit $status
}

# A recorder may have been reading a file there just then.
unmount() {
	umount "$1" 2>/dev/null || { sleep 1 && umount "$1"; }
}

need_no_sanitizer() {
	! grep -q __asan_init "$PERF" || skip "a build without ASan"
}

# Sets AS to run commands without privilege, on copies of the programs: for root, as nobody.
# A test of two different users also needs need_root.
need_nobody() {
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "perf_event_paranoid <= 2"
	cp "$PERF" "$ALPHA" .
	[ ! -e "$BATCHES" ] || cp "$BATCHES" .
	PERF=$PWD/perf ALPHA=$PWD/alpha BATCHES=$PWD/batches
	[ "$(id -u)" = 0 ] || return 0
	chown -R 65534 .
	AS=(setpriv --reuid 65534 --regid 65534 --clear-groups)
}

# So that '-u news' names only processes of the test's own.
need_idle_user() {
	need_root
	id -u news >/dev/null || skip "the user 'news'"
	! pgrep -u news || skip "the user 'news' to have no processes"
}

# expect GOT WANT WHAT
expect() {
	[[ $2 = *[![:space:]]* ]] || fail "$3: nothing to compare '$1' with; see expect_none"
	[ "$1" = "$2" ] || fail "$3: got '$1', not '$2'"
}

# expect_none GOT WHAT
expect_none() {
	[ -z "$1" ] || fail "$2: got '$1', not none"
}

# Whether it is a number, or arithmetic on numbers. A sign must touch its number, and an operator
# has blanks on both sides or none, so that "$missing - 1" and the list "2 -1" are neither.
is_arithmetic() {
	local number='([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?'
	local blank='[[:blank:]]' sign='[-+*/^]'
	local term="(-?\\($blank*)*-?$number($blank*\\))*"

	[[ $1 =~ ^$blank*$term(($blank+$sign$blank+|$sign)$term)*$blank*$ ]]
}

# between GOT LOW HIGH WHAT: each of the three is a number, or arithmetic on numbers
between() {
	local operand

	for operand in "$1" "$2" "$3"; do
		is_arithmetic "$operand" || fail "$4: '$operand' is not a number"
	done
	# mawk divides by zero, and takes the NaN for equal to anything.
	awk "BEGIN { got = $1; low = $2; high = $3
		     exit (got \" \" low \" \" high) ~ /nan|inf/ || got < low || got > high }" ||
		fail "$4: got $1, not $2 to $3"
}

# Samples at 1000 Hz against milliseconds of CPU. Time stolen from a VM is in only one of them.
matches_cpu_time() {
	between "$1" 1 1e9 "$3"
	between "$1" "($2) * 0.8 - 10" "($2) * 1.25 + 10" "$3"
}

# contains FILE PATTERN
contains() {
	[ -n "$2" ] || fail "no pattern to look for in $1"
	grep -qE -- "$2" "$1" || fail "$1 lacks '$2': $(cat "$1")"
}

# Whether an exit status is that of SIGILL, SIGABRT, SIGBUS, SIGFPE or SIGSEGV.
is_crash() {
	[[ $1 = 13[24569] ]]
}

# refused PATTERN COMMAND...: it fails without crashing, and says that on stderr
refused() {
	local pattern=$1 status=0

	shift
	"$@" >refused.out 2>refused.err || status=$?
	[ $status != 0 ] || fail "accepted: $*"
	! is_crash $status || fail "crashed with status $status: $*: $(cat refused.err)"
	contains refused.err "$pattern"
}

eventually() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "never true: $*"
		sleep 0.05
	done
}

# blocks FILE LANGUAGE: a guide's code
blocks() {
	awk -v start="\`\`\`$2" '/^```/ { inside = $0 == start; next } inside' "$1" | grep '' ||
		fail "$1 has no block of $2"
}

need_shared() {
	[ -d "$ROOT/../shared/$1" ] || skip "../shared/$1"
}

# simulate SCRIPT OPTION...: makes perf.data with a script from tests/sim
simulate() {
	"${PYTHON:-python3}" -B "$ROOT/tests/sim/$1.py" perf.data "${@:2}"
}

# report OPTION...: its rows go to 'rows', with single spaces, and all that it prints to 'out'
report() {
	"$PERF" report -f --stdio "$@" >out 2>err || fail "report $*: $(cat err)"
	awk 'NF && !/^#/ { gsub("%", ""); $1 = $1; print }' out >rows
}

rows_are() {
	expect "$(paste -sd'|' rows)" "$1" "${2:-rows}"
}

# Two FIFOs for --control, which are also the fds 5 and 6.
open_control() {
	mkfifo ctl ack
	exec 5<>ctl 6<>ack
}

# answers ANSWER: the next reply, where an ack is five bytes
answers() {
	local reply

	read -r -t 30 reply <&6 || fail "no reply"
	[[ $reply == "$1"* ]] || fail "got '$reply', not '$1'"
	[ "$reply" != ack ] || read -r -t 30 -d '' reply <&6 || fail "no NUL after the ack"
}

asks() {
	printf '%b' "$1" >&5
	answers "$2"
}

# pick FILE FILTER: jq's results, on one line. There must be one that is not null.
pick() {
	local results

	results=$(jq -r "$2" "$1" && echo .) || fail "jq cannot apply '$2' to $1"
	results=${results%.}
	[ -n "${results//null$'\n'/}" ] || fail "$1 has no '$2': $(head -c 2000 "$1")"
	printf %s "$results" | paste -sd' '
}

# counts FILE EVENT: from perf stat -j, each row's count, on one line
counts() {
	pick "$1" "select(.event | test(\"^$2\\\\b\")) | .\"counter-value\" | tonumber? // \"-\""
}

# Starts a recorder at 1000 Hz, and sets $recorder.
record() {
	offers record --snapshot-queue || skip --snapshot-queue
	: >recorder.log
	[[ ${1:-} != -[aC] ]] || ALL_TASKS=1
	# Unlike a shell's background jobs, it should see SIGINT.
	env --default-signal=INT "${AS[@]}" "$PERF" record -F 1000 --snapshot-queue "$@" \
		2>recorder.log &
	recorder=$!
	eventually has_started
}

has_started() {
	grep -q 'Queue of' recorder.log && return
	kill -0 "$recorder" || grep -q 'Queue of' recorder.log || fail "$(cat recorder.log)"
	return 1
}

# Records a shell that runs what 'run' gives it, so that nothing else is sampled.
record_shell() {
	mkfifo -m 666 shell.in shell.done
	exec 7<>shell.in 8<>shell.done
	record "$@" -- bash shell.in 7>&- 8>&-
}

run() {
	local status

	echo "$*; echo \$? >shell.done" >&7
	read -r -t 60 status <&8 || fail "timed out: $*"
	[ "$status" = 0 ] || fail "exit status $status: $*"
}

# cpu_so_far TID: in milliseconds
cpu_so_far() {
	awk '{ print int($1 / 1e6) }' "/proc/$1/schedstat"
}

snapshot() {
	"${AS[@]}" "$PERF" snapshot --pid "$recorder" "$@"
}

# field NAME <JSON: of each object, on one line
field() {
	local values

	values=$(jq -r ".$1 | if . == null then error(\"null\") else . end" && echo .) ||
		fail "the answer has no '$1'"
	printf %s "${values%.}" | paste -sd' '
}

# status FIELD: of the recorder
status() {
	local answer

	answer=$(snapshot status -j | grep .) || fail "no status, for '$1'"
	field "$1" <<<"$answer"
}

# status_is FIELD VALUE: false also while the recorder does not answer
status_is() {
	local answer

	answer=$(snapshot status -j) && [ "$(field "$1" <<<"$answer")" = "$2" ]
}

# listed FIELD: that field of each queued snapshot, on one line
listed() {
	local answer

	answer=$(snapshot list -j) || fail "no list, for '$1'"
	field "$1" <<<"$answer"
}

# Takes and dumps a snapshot, and sets $file.
capture() {
	local id

	id=$(snapshot take)
	# shellcheck disable=SC2034 # for the tests
	file=$(snapshot dump "$id")
}

suspend_recorder() {
	kill -STOP "$recorder"
	eventually grep -q 'T (stopped)' "/proc/$recorder/status"
}

stop() {
	stop_with TERM
}

stop_with() {
	kill "-$1" "$recorder"
	wait_for_recorder
}

# Its exit status is that of the signal or the workload that ended it.
wait_for_recorder() {
	local status=0

	wait "$recorder" || status=$?
	! is_crash $status || fail "the recorder crashed"
}

files() {
	find . -maxdepth 1 -name 'perf.data.*' -printf '%f\n' | sort -t. -k4n
}

# Stock perf reads the file, and has no complaint. Only where other people's processes are
# in it, or records were lost on purpose, may it say what is not about the file itself.
script() {
	"$STOCK" script -f -i "$@" 2>script.err || fail "stock perf: $(cat script.err)"
	[ -n "${ALL_TASKS:-}${LOSSY:-}" ] || [ ! -s script.err ] ||
		fail "stock perf: $(cat script.err)"
	! grep -iE 'out of order|unknown events|process type|unprocessable|invalid|problem' \
		script.err >&2 || fail "stock perf complains"
	[ -n "${LOSSY:-}" ] || ! grep -E 'and lost' script.err >&2 || fail "stock perf sees a loss"
}

# samples FILE [PATTERN]: how many match, as "COMM ADDRESS SYMBOL (PATH)"
samples() {
	script "$1" -G -F comm,ip,sym,dso >samples.txt
	grep -cE -- "${2:-.}" samples.txt || true
}

# on_error STATUS LINE COMMAND: 'set -e' ends the test, except in $(...), where it is off.
on_error() {
	if [[ $- = *e* ]]; then
		echo "FAILED: line $2: $3" >&2
	elif [[ $1 != 141 && ! ($1 = 1 && $3 = grep\ *) ]]; then
		# That is, neither SIGPIPE nor a grep that finds nothing.
		fail "line $2: $3"
	fi
}

# at_exit COMMAND: a trap of the test's own would hide its status from clean_up.
at_exit() {
	AT_EXIT=$1
}

clean_up() {
	local status=$? job

	trap - ERR
	eval "${AT_EXIT:-}" || true
	for job in $(jobs -p); do
		kill -9 "$job" 2>/dev/null || true
	done
	wait 2>/dev/null
	if [ -s "$FAILURES" ] && [ $status != 1 ]; then
		cat "$FAILURES" >&2
		status=1
	fi
	[ $status = 0 ] || [ $status = 77 ] || tail -n 60 recorder.log 2>/dev/null || true
	cd /
	[ -z "${OWN_MOUNTS:-}" ] || umount -ql "$HOME/view" "$HOME/disk" 2>/dev/null || true
	rm -rf "$HOME" "$FAILURES" "$STORES"
	exit $status
}

main() {
	if [ $# = 0 ]; then
		compgen -A function test_ | sed 's/^test_//'
		return
	fi
	SELF=$(realpath "$0") TEST=$1
	export BUILD PERF
	HOME=$(mktemp -d)
	export HOME
	FAILURES=$HOME.failures
	# So that what killed recorders leave goes with the test.
	STORES=$(mktemp -d /dev/shm/perf-test.XXXXXX 2>/dev/null || mktemp -d)
	chmod 1777 "$STORES"
	export PERF_SNAPSHOT_STORE=$STORES
	cd "$HOME"
	trap clean_up EXIT
	trap 'on_error $? $LINENO "$BASH_COMMAND"' ERR
	if [ -z "${NO_RECORDING:-}" ] && [ "$(id -u)" != 0 ] &&
	   [ "$(cat /proc/sys/kernel/perf_event_paranoid)" -gt 2 ]; then
		skip "root, or perf_event_paranoid <= 2"
	fi
	"test_$1"
}
