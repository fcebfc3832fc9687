# SPDX-License-Identifier: GPL-2.0
# What the snapshot queue's tests and benchmarks need beyond tests/tests.mk.

WORKLOADS += $(T_OUT)/periodic $(T_OUT)/maps

$(T_OUT)/maps $(T_OUT)/marks $(T_OUT)/periodic: $(T_OUT)/%: $(TESTS)/workloads/%.c
	$(WORK_CC)

$(T_OUT)/faults.so: $(TESTS)/workloads/faults.c
	$(WORK_CC) -shared -fPIC -ldl

$(T_OUT)/lib%.so: $(TESTS)/workloads/maps.c
	$(WORK_CC) -shared -fPIC -DSPIN=spin_$* -Wl,--build-id

# Only unpacked: installing the package would start a web server. Without it, its test skips.
$(T_OUT)/nginx:
	@mkdir -p $@.tmp
	@cp /usr/sbin/nginx $@ 2>/dev/null || (cd $@.tmp && apt-get download -qq nginx 2>/dev/null && \
		dpkg-deb -x nginx_*.deb . && mv usr/sbin/nginx $@) || true
	@rm -rf $@.tmp

test-programs: $(addprefix $(T_OUT)/,maps marks faults.so libalpha.so libbeta.so nginx)

MINUTES := 15

soak: deps-build-bench all $(T_OUT)/alpha
	@BUILD=$(B) $(PYTHON) tests/bench/soak.py $(MINUTES)

.PHONY: soak
