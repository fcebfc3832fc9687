# SPDX-License-Identifier: GPL-2.0
# What the snapshot queue's tests and benchmarks need beyond tests/tests.mk.

UNIT_MORE += $(patsubst %,tools/perf/snapshot/%.c,idle request values)
WORKLOADS += $(T_OUT)/periodic

$(T_OUT)/marks $(T_OUT)/periodic: $(T_OUT)/%: tests/workloads/%.c
	$(WORK_CC)

$(T_OUT)/faults.so: tests/workloads/faults.c
	$(WORK_CC) -shared -fPIC -ldl

test-programs: $(T_OUT)/marks $(T_OUT)/faults.so

MINUTES := 15

soak: deps-build-bench all $(T_OUT)/alpha
	@BUILD=$(B) $(PYTHON) tests/bench/soak.py $(MINUTES)

.PHONY: soak
