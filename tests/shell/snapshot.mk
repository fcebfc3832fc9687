# SPDX-License-Identifier: GPL-2.0
# What the snapshot queue's tests and benchmarks need beyond tests/tests.mk.

WORKLOADS += $(T_OUT)/periodic $(T_OUT)/maps $(T_OUT)/generate

$(addprefix $(T_OUT)/,generate maps marks periodic): $(T_OUT)/%: $(TESTS)/workloads/%.c
	$(WORK_CC)

$(T_OUT)/faults.so: $(TESTS)/workloads/faults.c
	$(WORK_CC) -shared -fPIC -ldl

$(T_OUT)/lib%.so: $(TESTS)/workloads/maps.c
	$(WORK_CC) -shared -fPIC -DSPIN=spin_$* -Wl,--build-id

# Only unpacked: installing these packages would start a server. Without one, its test skips.
# $(call unpack,package,path)
unpack = mkdir -p $@.tmp; cp $2 $@ 2>/dev/null || \
	(cd $@.tmp && apt-get download -qq $1 2>/dev/null && \
	dpkg-deb --fsys-tarfile $1_*.deb | tar -x .$2 && mv .$2 $@); rm -rf $@.tmp

$(T_OUT)/nginx:
	@$(call unpack,nginx,/usr/sbin/nginx)

$(T_OUT)/promtool:
	@$(call unpack,prometheus,/usr/bin/promtool)

test-programs: $(addprefix $(T_OUT)/,generate maps marks faults.so libalpha.so libbeta.so)
test-programs: $(T_OUT)/nginx $(T_OUT)/promtool

MINUTES := 15

soak: deps-build-bench all $(T_OUT)/alpha
	@BUILD=$(B) $(PYTHON) tests/bench/soak.py $(MINUTES)

.PHONY: soak
