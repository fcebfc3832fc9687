# SPDX-License-Identifier: GPL-2.0
# The programs that tests, benchmarks and the demo run. TESTS is this folder. A workload or
# module whose source is absent is left out, so that this holds after each patch of the series.

T_OUT    := $(B)/tests
T_CFLAGS := -g -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call workloads,names)
workloads = $(patsubst $(TESTS)/workloads/%.c,$(T_OUT)/%,$(wildcard $(1:%=$(TESTS)/workloads/%.c)))

# Unoptimised, so that each function has its own frame.
WORK_CC   = @mkdir -p $(@D) && $(CC) $(T_CFLAGS) -O0 -fno-omit-frame-pointer -pthread $< -o $@
WORKLOADS := $(addprefix $(T_OUT)/,alpha beta alpha-no-id beta-no-id)
WORKLOADS += $(call workloads,starve forge phases switches waits batches batch-cost batch-regions)
WORKLOADS += $(call workloads,slow-batch)
WORKLOADS += $(addsuffix .so,$(call workloads,leader-pmu))
WORKLOADS += $(call workloads,bursts stalls align-cost wall-scenes explain-scenes)

$(T_OUT)/alpha $(T_OUT)/beta: $(TESTS)/workloads/work.c
	$(WORK_CC) -DSPIN=spin_$(@F) -Wl,--build-id

$(T_OUT)/%-no-id: $(TESTS)/workloads/work.c
	$(WORK_CC) -DSPIN=spin_$* -Wl,--build-id=none

$(addprefix $(T_OUT)/,starve forge phases switches waits bursts explain-scenes): $(T_OUT)/%: \
		$(TESTS)/workloads/%.c tools/lib/perfctl/abi.h
	$(WORK_CC) -Itools/lib/perfctl

WORKLOADS += $(call workloads,sweep-load)

$(T_OUT)/sweep-load: $(TESTS)/workloads/sweep-load.c
	$(WORK_CC)

# Like Debian's binaries, it has no frame pointers.
$(T_OUT)/wall-scenes: $(TESTS)/workloads/wall-scenes.c
	$(WORK_CC) -fomit-frame-pointer

$(B)/lib/libperfctl.a: perfctl ;

# Static, so that no page of libc is first touched in a batch, or after a change of user.
$(T_OUT)/batches $(T_OUT)/batch-regions: $(T_OUT)/%: $(TESTS)/workloads/%.c \
		$(B)/lib/libperfctl.a
	@mkdir -p $(@D) && $(CC) $(T_CFLAGS) -O2 -static -pthread -I$(B)/include $^ -o $@

$(T_OUT)/slow-batch: $(TESTS)/workloads/slow-batch.c $(B)/lib/libperfctl.a
	$(WORK_CC) -I$(B)/include $(B)/lib/libperfctl.a

$(T_OUT)/batch-cost: $(TESTS)/workloads/batch-cost.c $(B)/lib/libperfctl.a
	@mkdir -p $(@D) && $(CC) $(T_CFLAGS) -O2 -I$(B)/include $< -L$(B)/lib -lperfctl \
		-Wl,-rpath,$(B)/lib -o $@

# The unit tests link the parts that make no system calls, and what those use of upstream.
# $(call sources,folder of tools/perf,modules)
sources = $(wildcard $(patsubst %,tools/perf/$1/%.c,$2))

UNIT_OURS := $(wildcard tools/perf/tests/unit/*.c)
UNIT_OURS += $(call sources,common,json label loop snapshot-header text units)

UNIT_OURS += $(call sources,control,line socket-server)
UNIT_OURS += $(call sources,daemon,config run-line server session supervisor)

UNIT_OURS += $(call sources,snapshot,children exec-script)
UNIT_OURS += $(call sources,snapshot,trigger/values ipc/request dump/replay dump/idle)
UNIT_OURS += $(call sources,snapshot/explain,series slots verdict)
UNIT_OURS += $(call sources,snapshot,jit/log jit/log-writer jit/names jit/parser store/side-files)
UNIT_OURS += $(call sources,snapshot/history,chunk files history kernel-names layout mappings)
UNIT_OURS += $(call sources,snapshot/history,memory-store needed-maps packing queue rings tasks)
UNIT_OURS += $(call sources,snapshot,store/crash-store store/entries recover/chunks recover/contents)

UNIT_OURS += $(call sources,stat,formula)
UNIT_OURS += $(call sources,stat/batch,file/reader file/writer record/ring)
UNIT_OURS += $(call sources,stat/batch/explain,causes excess windows)
UNIT_OURS += $(call sources,stat/batch/report,dataset regions run-statistics statistics)

UNIT_OURS += $(call sources,sched,busy-cpus gaps payload)
UNIT_OURS += $(call sources,sched/switch-in,members memlock picker)
UNIT_OURS += $(call sources,latency,lost-time parallelism tracker)
UNIT_OURS += $(call sources,wall,condense cpu-history lost-records packet paths roles rows sums)
UNIT_OURS += $(call sources,wall,timeline waits)
UNIT_OURS += $(call sources,unwind,expression)
UNIT_OURS += $(call sources,export,flame-chart folded profile table trace-json)
UNIT_OURS += $(call sources,stat/leader,aligner packing) $(wildcard tools/lib/perfctl/shm.c)

UNIT_THEIRS := $(addprefix $(TREE)/tools/,perf/util/hashmap.c perf/util/synthetic-events.c \
		perf/util/strbuf.c lib/ctype.c lib/find_bit.c lib/hweight.c lib/rbtree.c lib/string.c lib/zalloc.c \
		lib/vsprintf.c lib/perf/lib.c)
UNIT_CFLAGS  = $(T_CFLAGS) -O2 -Wno-psabi -fno-strict-aliasing -ffunction-sections \
	-fdata-sections -Wno-unused-parameter -Itools/perf $(addprefix -isystem $(TREE)/tools/,perf perf/util/include \
	perf/util perf/arch/$(SRCARCH)/include include arch/$(SRCARCH)/include/uapi include/uapi \
	arch/$(SRCARCH)/include lib/perf/include lib)
SRCARCH      = $(shell uname -m | sed 's/x86_64\|i.86/x86/;s/aarch64/arm64/;s/armv.*/arm/')

UNIT_OBJECTS := $(patsubst %.c,%.o,$(UNIT_OURS) $(UNIT_THEIRS:$(CURDIR)/%=%))

# $(call unit-program,name,more options)
define unit-program
$(T_OUT)/$1.d/%.o: %.c $(TESTS)/tests.mk
	@mkdir -p $$(@D) && $$(CC) $$(UNIT_CFLAGS) $2 -MD -MP -MT $$@ -c $$< -o $$@

$(T_OUT)/$1: $(addprefix $(T_OUT)/$1.d/,$(UNIT_OBJECTS))
	@echo "  LINK    $$@"
	@$$(CC) $2 $$^ -Wl,--gc-sections -lm -lz -o $$@

-include $(addprefix $(T_OUT)/$1.d/,$(UNIT_OBJECTS:.o=.d))
endef

$(eval $(call unit-program,unit))
$(eval $(call unit-program,unit-sanitized,$$(SANITIZE)))

$(T_OUT)/align-cost: tools/perf/stat/leader/aligner.c tools/perf/stat/leader/aligner.h tools/perf/tests/unit/ticks.h
$(T_OUT)/align-cost $(T_OUT)/stalls: $(T_OUT)/%: $(TESTS)/workloads/%.c
	@mkdir -p $(@D) && $(CC) $(UNIT_CFLAGS) $(filter %.c,$^) -o $@

$(T_OUT)/leader-pmu.so: $(TESTS)/workloads/leader-pmu.c
	$(WORK_CC) -shared -fPIC -ldl

test-programs: $(WORKLOADS) $(T_OUT)/unit $(T_OUT)/unit-sanitized
