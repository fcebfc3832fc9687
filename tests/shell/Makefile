# SPDX-License-Identifier: GPL-2.0
# Runs these tests in a kernel tree, where they are in tools/perf/tests/extras. From its root:
#
#   make -f THIS_FILE O=DIR PERF=FILE STOCK=FILE [T=REGEX]
#
# PERF is the perf to test, and STOCK one without these patches. Most tests need root.

$(if $(and $(O),$(PERF),$(STOCK)),,$(error O=, PERF= and STOCK= are needed))

B      := $(abspath $(O))
TREE   := $(CURDIR)
TESTS  := tools/perf/tests
PYTHON ?= python3

check: test-programs
	@PERF=$(abspath $(PERF)) STOCK=$(abspath $(STOCK)) \
		$(PYTHON) -B $(TESTS)/run.py --no-upstream $(B) $(if $(T),"$(T)")

perfctl:
	@$(MAKE) -C tools/lib/perfctl O=$(B)

include $(TESTS)/tests.mk $(wildcard $(TESTS)/extras/*.mk)

.PHONY: check perfctl test-programs
