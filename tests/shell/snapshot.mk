# SPDX-License-Identifier: GPL-2.0
# What the snapshot queue's tests need beyond tests/tests.mk.

UNIT_MORE += $(patsubst %,tools/perf/snapshot/%.c,idle request values)

$(T_OUT)/marks: tests/workloads/marks.c
	$(WORK_CC)

$(T_OUT)/faults.so: tests/workloads/faults.c
	$(WORK_CC) -shared -fPIC -ldl

test-programs: $(T_OUT)/marks $(T_OUT)/faults.so
