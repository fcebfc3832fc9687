#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Recordings of another kernel that have no build id for it.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "$0")/lib.sh"

# Records a program that is in the kernel and in the vDSO, and puts another release into a copy.
two_releases() {
	cat >calls.c <<-'END'
		#include <time.h>
		#include <unistd.h>
		int main(void)
		{
			while (clock() < CLOCKS_PER_SEC / 10) {
				for (int i = 0; i < 200; i++)
					time(NULL);
				getppid();
			}
		}
	END
	cc calls.c -o calls
	"$PERF" record -B --no-buildid-mmap --no-bpf-event -e cpu-clock "$@" ./calls \
		>piped 2>recorder.log
	[ ! -s piped ] || mv piped perf.data
	LC_ALL=C sed "s/$(uname -r)/0$(uname -r | cut -c2-)/" perf.data >foreign.data
}

# named PERF FILE OPTION...: how many samples have a symbol, in the kernel and in the vDSO
named() {
	"$1" script -F ip,sym,dso -i "${@:2}" 2>err |
		awk '$2 != "[unknown]" { kernel += /kallsyms/; vdso += /vdso/ }
		     END { print kernel + 0, vdso + 0; exit !NR }' ||
			fail "no samples in $2: $(cat err)"
}

test_another_release() {
	local output truth

	need_root
	for output in perf.data -; do
		two_releases -o $output
		truth=$(named "$STOCK" perf.data)
		[ "${truth% *}" != 0 ] || skip "the kernel's symbols"
		expect "$(named "$PERF" perf.data)" "$truth" "of this release"
		expect "$(named "$PERF" foreign.data)" "0 0" "of another"
		contains err 'not of the running kernel'
		expect "$(named "$PERF" foreign.data --kallsyms /proc/kallsyms)" \
			"${truth% *} 0" "by --kallsyms"
	done
}

# Without its features, it is of this kernel if that starts at the same address.
test_no_release() {
	local start size truth

	need_root
	two_releases -o perf.data
	truth=$(named "$STOCK" perf.data)
	[ "${truth% *}" != 0 ] || skip "the kernel's symbols"
	read -r start size < <(od -An -tu8 -j 40 -N 16 perf.data)
	truncate -s $((start + size)) perf.data
	expect "$(named "$PERF" perf.data)" "$truth" "of this boot"

	need_shared corpus
	expect "$(named "$PERF" "$ROOT"/../shared/corpus/*piped* -f)" "0 0" "of Linux 3.4"
	contains err 'not of the running kernel'
}

main "$@"
