#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Only a Python script makes perf load libpython.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# The script calls perf's own module, and one of Python's that is a shared object.
record_with_script() {
	"$PERF" check -q feature libpython || skip "needs a perf with Python"
	"$PERF" record -q -N --no-bpf-event -g -e page-faults -c 1 -o perf.data -- true
	cat >faults.py <<-EOF
	import ctypes, perf_trace_context
	def process_event(event):
	    context = perf_script_context
	    print(sorted(event), event["sample"]["ip"], len(event["callchain"]),
	          perf_trace_context.perf_sample_insn(context), ctypes.sizeof(ctypes.c_char))
	EOF
}

test_a_script_prints_what_it_does_with_stock() {
	record_with_script
	"$PERF" script -i perf.data -s faults.py >ours
	"$STOCK" script -i perf.data -s faults.py >theirs
	between "$(wc -l <ours)" 5 5000 samples
	expect_none "$(diff theirs ours)" differences
}

test_only_scripts_need_the_library() {
	record_with_script
	library=$(ldd "$STOCK" | grep -om1 'libpython\S*' | head -1)
	[ -n "$library" ] || skip "needs a shared libpython"
	mkdir broken
	: >"broken/$library"
	LD_LIBRARY_PATH=broken "$PERF" script -i perf.data -G >samples
	between "$(wc -l <samples)" 5 5000 samples
	refused "cannot run Python scripts: .*$library" \
		env LD_LIBRARY_PATH=broken "$PERF" script -i perf.data -s faults.py
}

main "$@"
