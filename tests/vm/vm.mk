# SPDX-License-Identifier: GPL-2.0
# make test-vm: our tests under QEMU. Documentation/arm.md describes the rig.

ifeq ($(TRIPLET),)

RUN_VM = @$(PYTHON) tests/run.py --vm $(B)

test-vm: deps-build-vm all stock
	@$(MAKE) ARCH=arm64 guest
	@$(MAKE) ARCH=arm guest
	$(RUN_VM) $(if $(T),"$(T)")
	@$(MAKE) ARCH=arm size
	@$(MAKE) ARCH=arm64 size

test-vm-short: deps-build-vm all stock
	@$(MAKE) ARCH=arm64 guest
	$(RUN_VM) '^arm64-6.12/(snapshot|batch|leader_totals|switch_in)|^arm64-6.1/wall_has_bpf'

else

GUEST          := $(B)/guest
GUEST_PROGRAMS := $(addprefix $(GUEST)/root/bin/,alpha beta phases switches loop ticker)
GUEST_CC        = @mkdir -p $(@D) && $(TRIPLET)-gcc -static -pthread -o $@
KERNELS_arm64  := 6.12 6.1
KERNELS_arm    := 6.12
FLAVOUR_arm64  := arm64
FLAVOUR_arm    := armmp

guest: $(GUEST)/root.cpio $(KERNELS_$(ARCH):%=$(GUEST)/linux-%)

$(GUEST)/linux-%: | toolchain
	@ONLY='./boot/vmlinuz* ./boot/config* */virtio_[bm]* */overlay.ko*' $(FOREIGN) $@ \
		'^linux-image-$(subst .,\.,$*)\.[0-9]+[-+][a-z0-9.]+-$(FLAVOUR_$(ARCH))$$'

$(GUEST)/busybox: | toolchain
	@$(FOREIGN) $@ busybox-static

$(GUEST)/root.cpio: all $(GUEST_PROGRAMS) $(GUEST)/busybox
	@$(TRIPLET)-strip -o $(GUEST)/root/bin/perf $(B)/bin/perf
	@cp $$(find $(GUEST)/busybox -type f -path '*/bin/busybox') $(GUEST)/root/bin
	@install tests/vm/init Documentation/examples/small-device.conf $(GUEST)/root
	@cd $(GUEST)/root && find . | cpio --quiet -o -H newc -R 0:0 >$@

$(GUEST)/root/bin/alpha $(GUEST)/root/bin/beta: tests/workloads/work.c | toolchain
	$(GUEST_CC) $(T_CFLAGS) -O0 -fno-omit-frame-pointer -DSPIN=spin_$(@F) $<

$(GUEST)/root/bin/loop: tests/workloads/loop.c perfctl
	$(GUEST_CC) $(T_CFLAGS) -O2 -I$(B)/include $< $(B)/lib/libperfctl.a

$(GUEST)/root/bin/%: tests/workloads/%.c | toolchain
	$(GUEST_CC) $(T_CFLAGS) -O0 -fno-omit-frame-pointer $<

endif

.PHONY: test-vm test-vm-short guest
