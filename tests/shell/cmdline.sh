#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A file's header has the command line that recorded it.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

arguments_in() {
	"$STOCK" report -i "$1" --header-only | sed -n 's/^# cmdline : [^ ]*//p' | xargs
}

test_record_stores_its_arguments() {
	local arguments=(record -N --no-bpf-event -e cpu-clock -o perf.data -- true -x)

	"$PERF" "${arguments[@]}" 2>recorder.log
	expect "$(arguments_in perf.data)" "${arguments[*]}" "the command line"
	"$STOCK" inject -i perf.data -o injected.data
	mv injected.data stock.data
	"$PERF" inject -i perf.data -o injected.data
	expect "$(arguments_in injected.data)" "$(arguments_in stock.data)" "after perf inject"
}

main "$@"
