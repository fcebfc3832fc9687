# SPDX-License-Identifier: GPL-2.0
# What the tests of batches need beyond tests/tests.mk.

$(T_OUT)/batch-races.so: $(TESTS)/workloads/batch-races.c
	$(WORK_CC) -shared -fPIC -ldl

test-programs: $(T_OUT)/batch-races.so

# Optimised, for its tail calls, and bound at once, so that no batch runs the dynamic linker.
$(T_OUT)/batch-calls: $(addprefix $(TESTS)/workloads/batch-calls,.c -throw.cc .h)
	@mkdir -p $(@D) && $(CXX) -g -O2 -Wall -Werror -c $(word 2,$^) -o $@-throw.o
	@$(CC) $(T_CFLAGS) -O2 -pthread $< $@-throw.o -lstdc++ -Wl,-z,now -o $@
	@$(CC) $(T_CFLAGS) -O2 -pthread -fno-plt $< $@-throw.o -lstdc++ -o $@-no-plt

$(T_OUT)/batch-probe-cost: $(addprefix $(TESTS)/workloads/batch-,probe-cost.c calls.h)
	$(WORK_CC) -fcf-protection=none

ifeq ($(shell $(CC) -dumpmachine | cut -d- -f1),x86_64)
test-programs: $(T_OUT)/batch-calls $(T_OUT)/batch-probe-cost
endif
