# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of perf export share.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# exports OPTION...: perf.data, to 'out', with its messages in 'err'
exports() {
	"$PERF" export -f -i perf.data "$@" >out 2>err || fail "export $*: $(cat err)"
}

# weight [PATTERN]: the sum of the folded lines in 'out' that match
# shellcheck disable=SC2120 # it is optional
weight() {
	grep -E -- "${1:-.}" out | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

need_pprof() {
	"$PERF" export -i absent --format=pprof >/dev/null 2>err || true
	! grep -q 'with nanopb' err || skip "a perf that is built with nanopb"
}

# pprof OPTION...: exports that format, and decodes it to 'decoded'
# shellcheck disable=SC2120 # they are optional
pprof() {
	need_pprof
	exports --format=pprof "$@"
	"${PYTHON:-python3}" -B "$ROOT/tests/sim/pprof.py" out >decoded
}

# timeline OPTION...: exports that format, with an event on each line of 'events'
timeline() {
	exports --format=trace-json "$@"
	jq -c '.traceEvents[]' out >events
}

# The area under the track of busy CPUs in 'events', in microseconds.
busy_time() {
	jq -s 'map(select(.name == "busy CPUs")) |
		[range(1; length) as $i | (.[$i].ts - .[$i - 1].ts) * .[$i - 1].args.value] |
		add' events
}

# slice_time NAME: in 'events', in microseconds
slice_time() {
	jq -s --arg name "$1" 'map(select(.name == $name) | if .ph == "E" then .ts else -.ts end) |
		add' events
}

# near GOT WANT SHARE WHAT
near() {
	between "$1" "($2) * (1 - $3)" "($2) * (1 + $3)" "$4"
}

# summed: folded lines on stdin, with one line for each stack, in order
summed() {
	awk '{ weight = $NF; sub(/ [^ ]*$/, ""); sums[$0] += weight }
		END { for (stack in sums) printf "%s %.0f\n", stack, sums[stack] }' | sort
}

plain_record() {
	"$PERF" record -q -N --no-bpf-event -o perf.data "$@"
}
