# SPDX-License-Identifier: GPL-2.0
# What the tests of batches need beyond tests/tests.mk.

$(T_OUT)/batch-races.so: $(TESTS)/workloads/batch-races.c
	$(WORK_CC) -shared -fPIC -ldl

test-programs: $(T_OUT)/batch-races.so
