# SPDX-License-Identifier: GPL-2.0
# What the snapshot queue's tests need beyond tests/tests.mk.

UNIT_MORE += $(patsubst %,tools/perf/snapshot/%.c,request values)
