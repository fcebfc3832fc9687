# SPDX-License-Identifier: GPL-2.0
# make ARCH=arm64|arm: static cross builds into build/ARCH. Documentation/arm.md describes them.

ifneq ($(filter-out x86 x86_64,$(ARCH)),)

TRIPLET_arm64 := aarch64-linux-gnu
TRIPLET_arm   := arm-linux-gnueabihf
DEBIAN_arm64  := arm64
DEBIAN_arm    := armhf
TRIPLET       := $(or $(TRIPLET_$(ARCH)),$(error ARCH is arm64 or arm, not '$(ARCH)'))

B           := $(B)/$(ARCH)
SYSROOT     := $(B)/sysroot
SYSROOT_LIB := $(SYSROOT)/usr/lib/$(TRIPLET)
FOREIGN     := tools/dev/foreign.sh $(DEBIAN_$(ARCH)) $(B)/apt
# libc comes with the cross compiler.
SYSROOT_PACKAGES := libelf-dev libdw-dev libtraceevent-dev libzstd-dev zlib1g-dev liblzma-dev \
		    libbz2-dev libcap-dev libtracefs-dev libnanopb-dev
# Mainline builds no BPF skeletons without it, though only the host's bpftool uses it.
SYSROOT_PACKAGES += $(if $(filter mainline,$(BASE)),libssl-dev)

# A device has no Python, and the libraries of the TUI and of C++ names are large.
# dlfilters are shared objects. The same flags link the host's bpftool, which passes over the sysroot.
PERF_OPTIONS += ARCH=$(ARCH) CROSS_COMPILE=$(TRIPLET)- NO_LIBPYTHON=1 NO_SLANG=1 NO_LIBNUMA=1 \
		NO_DEMANGLE=1 DLFILTERS= \
		LDFLAGS="-static -L$(SYSROOT_LIB) -Wl,-z,noexecstack,--no-warn-search-mismatch" \
		EXTRA_CFLAGS="-isystem $(SYSROOT)/usr/include -isystem $(SYSROOT)/usr/include/$(TRIPLET)"
UPSTREAM_MAKE := PKG_CONFIG_LIBDIR=$(SYSROOT_LIB)/pkgconfig PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
		 $(UPSTREAM_MAKE)
FEATURES      := $(filter-out libslang libpython,$(FEATURES))
# Runs a program of that architecture.
EMULATOR      := qemu-$(firstword $(subst -, ,$(TRIPLET)))

perfctl: export CC := $(TRIPLET)-gcc
perfctl: export AR := $(TRIPLET)-ar
perfctl upstream: toolchain

toolchain: deps-build-$(ARCH) $(SYSROOT)

$(SYSROOT): tools/dev/cross.mk
	@$(FOREIGN) $@ $(SYSROOT_PACKAGES)

size: all stock
	@for perf in $(B) $(B)/stock; do \
		$(TRIPLET)-strip -o $$perf/bin/perf.stripped $$perf/bin/perf || exit; done
	@stat -c %s $(B)/{,stock/}bin/perf.stripped | xargs | awk '{ \
		printf "Stripped, perf is %d bytes and stock %d: %+.1f%%, of at most +10%%\n", \
			$$1, $$2, 100 * $$1 / $$2 - 100; exit $$1 > 1.1 * $$2 }'

.PHONY: toolchain size

endif
