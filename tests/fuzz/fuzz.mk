# SPDX-License-Identifier: GPL-2.0
# A libFuzzer program for each parser. 'make fuzz' runs each for FUZZ_SECONDS.

FUZZERS := $(patsubst tests/fuzz/%.c,$(T_OUT)/fuzz-%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 60

$(T_OUT)/fuzz-control-line: tools/perf/control/line.c
$(T_OUT)/fuzz-request: $(addprefix tools/perf/,snapshot/ipc/request.c common/label.c common/text.c)
$(T_OUT)/fuzz-run-line: tools/perf/daemon/run-line.c tools/perf/common/text.c
$(T_OUT)/fuzz-values: $(addprefix tools/perf/,snapshot/trigger/values.c common/text.c common/units.c)
$(T_OUT)/fuzz-jit-file: $(addprefix tools/perf/,snapshot/jit/parser.c common/text.c)
$(T_OUT)/fuzz-jit-log: $(addprefix tools/perf/snapshot/jit/,log.c names.c)
$(T_OUT)/fuzz-snapshot-store: $(filter $(addprefix tools/perf/snapshot/,history/% store/% recover/%),$(UNIT_OURS)) \
	$(call sources,snapshot,dump/replay dump/stored-config dump/template binaries/stored-binary) \
	$(addprefix tools/perf/,tests/unit/rig.c common/label.c common/text.c) \
	$(filter-out %/ctype.c %/rbtree.c %/string.c,$(UNIT_THEIRS))
$(T_OUT)/fuzz-wall-packet: tools/perf/wall/packet.c
$(T_OUT)/fuzz-batch-file: $(addprefix tools/perf/,stat/batch/file/reader.c common/text.c)
$(T_OUT)/fuzz-batch-memory: $(addprefix tools/perf/,stat/batch/record/ring.c common/label.c common/text.c)

$(FUZZERS): $(T_OUT)/fuzz-%: tests/fuzz/%.c tests/fuzz/fuzz.h $(wildcard tools/*/*/*.h)
	@mkdir -p $(@D)
	@echo "  CC      $@"
	@clang $(UNIT_CFLAGS) -O1 -Wno-missing-field-initializers -fsanitize=fuzzer $(SANITIZE) \
		-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
		$(filter %.c,$^) $(addprefix $(TREE)/tools/lib/,ctype.c rbtree.c string.c) \
		-Wl,--gc-sections,-z,start-stop-gc -lm -lz -o $@

test-programs: $(FUZZERS)

fuzz: deps-build-test overlay $(FUZZERS)
	@for name in $$(tests/shell/fuzz.sh); do echo "  FUZZ    $$name"; \
		BUILD=$(B) FUZZ_SECONDS=$(FUZZ_SECONDS) tests/shell/fuzz.sh $$name || exit; done

.PHONY: fuzz
