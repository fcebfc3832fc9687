#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf annotate, on code whose branches lead out of its own map.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# addresses FILE: of each instruction in a listing, on one line
addresses() {
	grep -oP '^ *([\d.]+ +: +)?\K[0-9a-f]+(?=:\s)' "$1" | paste -sd' '
}

# Many more calls through a pointer than there are references to the program's map.
test_indirect_calls() {
	cat >calls.c <<-EOF
		static void nothing(void) {}
		void (*volatile pointer)(void) = nothing;

		int main(void)
		{
			for (int i = 0; i < 200000; i++) {
				$(printf 'if (pointer) pointer(); %.0s' {1..200})
			}
		}
	EOF
	cc -O1 calls.c -o calls
	"$PERF" record -q -e cpu-clock:u ./calls
	MALLOC_PERTURB_=165 "$PERF" annotate --stdio main >annotated

	objdump --disassemble=main --no-show-raw-insn calls >listing
	between "$(addresses listing | wc -w)" 600 5000 "instructions in main"
	expect "$(addresses annotated)" "$(addresses listing)" instructions
	between "$(awk '$2 == ":" { sum += $1 } END { print sum }' annotated)" 95 105 "their shares"
}

test_every_symbol_of_a_run() {
	"$PERF" record -q -F 10000 -e cpu-clock:u "$PERF" test -w noploop
	"$PERF" annotate --stdio >annotated
	contains annotated '<noploop>:'
}

main "$@"
