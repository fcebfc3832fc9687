#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# usage: lint.sh PRISTINE_TREE UNIT_TEST_CFLAGS...
set -u

pristine=$1
shift
status=0

# ours PATTERN...: our files with such names
ours() {
	local pattern

	for pattern; do
		find tools tests .ci -type f -name "$pattern"
	done | sort
}

# built FOLDER: our files in the compile_commands.json there
built() {
	comm -12 <(ours '*.c') \
		<(grep -oP "\"file\": \"\Q$(pwd -P)/\E\K[^\"]+" "$1/compile_commands.json" | sort -u)
}

check() {
	echo "  LINT    $1"
	"${@:2}" || status=1
}

# tidy COMPILER_OPTION...: checks the files on stdin
# shellcheck disable=SC2317 # called through check
tidy() {
	xargs -P "$(nproc)" -I{} clang-tidy --quiet {} "$@" 2>&1 | sed '/ generated\.$/d'
	return "${PIPESTATUS[0]}"
}

# spread COMMAND...: runs it on the files on stdin, on all CPUs
# shellcheck disable=SC2317 # called through check
spread() {
	xargs -P "$(nproc)" -n 20 "$@"
}

mapfile -t modules < <(ours '*.py')

check checkpatch spread tools/dev/checkpatch.sh "$pristine" --strict --file < <(ours '*.c' '*.h')
check "checkpatch, tests" tools/dev/checkpatch.sh "$pristine" --file tests/shell/*.{sh,bash}
# With --file, only --strict reports them, and its other checks are for C.
check "long lines of tests" tools/dev/checkpatch.sh "$pristine" --strict --file \
	--types LONG_LINE,LONG_LINE_COMMENT,LONG_LINE_STRING tests/shell/*.sh
check clang-tidy tidy -p . --extra-arg=-Wno-unknown-warning-option \
	< <(built .; ours no-libdw.c no-pprof.c)
if [ -e build/mainline/compile_commands.json ]; then
	check "clang-tidy, mainline" tidy -p build/mainline --extra-arg=-Wno-unknown-warning-option \
		< <(comm -23 <(built build/mainline) <(built .))
fi
check "clang-tidy, BPF" tidy -- --target=bpf -isystem build/obj/util/bpf_skel \
	-isystem build/obj/libbpf/include -isystem "$pristine/tools/include/uapi" \
	-idirafter "/usr/include/$(cc -print-multiarch)" < <(ours '*.bpf.c')
check "clang-tidy, library" tidy -- -D_GNU_SOURCE < <(ours '*.c' | grep ^tools/lib/)
check "clang-tidy, tests" tidy -- "$@" -Itools/lib/perfctl \
	< <(ours '*.c' | grep tests/ | grep -vE '/(faults|leader-pmu).c')
# These need the system's own list of system calls, which perf's headers hide.
check "clang-tidy, faults" tidy -- -D_GNU_SOURCE < <(ours faults.c leader-pmu.c)
check shellcheck spread shellcheck -x < <(ours '*.sh' '*.bash' run)
check flake8 "$PYTHON" -m flake8 --max-line-length 100 "${modules[@]}"
check mypy "$PYTHON" -m mypy --strict --no-error-summary --cache-dir build/mypy tools/dev/*.py
exit $status
