# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A test boots a guest, has it run a script, and judges the files that come back.
# The test file sets GUEST_ARCH and KERNEL before it sources this.
# shellcheck source=tests/shell/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../shell/lib.sh"

# shellcheck disable=SC2034 # for lib.sh: the host records nothing
NO_RECORDING=1
GUEST=$BUILD/$GUEST_ARCH/guest
SYMFS=--symfs=$GUEST/root

case $GUEST_ARCH in
arm64)	QEMU=(qemu-system-aarch64 -M 'virt,gic-version=3' -cpu cortex-a72 -m 1024) CPUS=32 ;;
# With -icount, this kernel all but stalls on two CPUs.
arm)	QEMU=(qemu-system-arm -M virt -cpu cortex-a15 -m 256) CPUS=1 ;;
esac

# Makes 'initrd' of the guest's root, the script on stdin, and the drivers of the disk.
make_initrd() {
	local module

	mkdir job
	cat >job/script
	while read -r module; do
		xz -dcf "$module" >"job/$(basename "$module" .xz)"
	done < <(find "$GUEST/linux-$KERNEL" -name 'virtio_blk.ko*' -o -name 'virtio_mmio.ko*')
	# Under another name, so that a test can load it when it likes.
	xz -dcf "$(find "$GUEST/linux-$KERNEL" -name 'overlay.ko*')" >job/overlay
	{ cat "$GUEST/root.cpio"; find job | cpio --quiet -o -H newc; } >initrd
	rm -r job
}

# guest <SCRIPT: its files come to this folder. Any command that fails there fails the test.
#
# With -icount the guest's clock is its count of instructions, so the host's load changes nothing.
guest() {
	make_initrd
	truncate -s 256M disk
	timeout --foreground 1200 "${QEMU[@]}" -accel tcg -smp "$CPUS" -icount shift=0,sleep=off \
		-nic none -display none -monitor none -serial file:console.log -no-reboot \
		-kernel "$GUEST/linux-$KERNEL"/boot/vmlinuz* -initrd initrd \
		-append "console=ttyAMA0 quiet panic=-1 cryptomgr.notests" \
		-drive file=disk,format=raw,if=none,id=disk -device virtio-blk-device,drive=disk ||
		fail "QEMU failed or timed out: $(tail -n 30 console.log)"
	tar -xf disk --no-same-owner --warning=no-timestamp
	rm disk initrd
	[ -z "${KEEP:-}" ] || cp -a . "$KEEP"
	[ -e guest.status ] || fail "the guest did not finish: $(tail -n 30 console.log)"
	[ "$(cat guest.status)" = 0 ] || fail "in the guest: $(tail -n 30 guest.log; find . -name '*.err' -exec cat {} +)"
	! grep -E -A20 'WARNING: CPU|BUG:|Oops' console.log >&2 || fail "the guest's kernel complains"
}

# Stock perf, on the host, lists a guest's samples.
guest_script() {
	ALL_TASKS=1 script "$@" "$SYMFS"
}

# switches_agree FILE TRUTH THREADS: with the kernel's counts, as the workload 'switches' printed them
switches_agree() {
	expect "$(wc -l <"$2")" "$3" threads
	guest_script "$1" --ns -G -F trace:time,trace |
		sed -nE 's/^ *([0-9.]+): .*prev_pid=([0-9]+) .* next_pid=([0-9]+) .*/\1 \2 \3/p' >switches
	awk 'NR == FNR { want[$1] = $2; until[$1] = $3; next }
	     $2 in want && $1 < until[$2] { outs[$2]++ }
	     $3 in want && $1 < until[$3] { ins[$3]++ }
	     END { for (tid in want) if (outs[tid] != want[tid] || ins[tid] != want[tid] + 1) {
			print tid ": " ins[tid] " in and " outs[tid] " out, not " want[tid]; bad = 1 }
		   exit bad }' "$2" switches >&2 || fail "switches in $1"
	guest_script "$1" -G -F trace:trace >all
	! grep -v 'comm=switches' all >&2 || fail "other tasks' switches are in $1"
}

# near GOT WANT PERCENT WHAT
near() {
	between "$2" 1 1e18 "$4: the value to compare with"
	between "$1" "($2) * (1 - $3 / 100)" "($2) * (1 + $3 / 100)" "$4"
}
