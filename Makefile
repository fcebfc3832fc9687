# SPDX-License-Identifier: GPL-2.0
# Documentation/architecture.md describes the build.

.DEFAULT_GOAL := all
# The system's Python is the one whose headers and modules the packages provide.
export PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)

include tools/dev/base.mk

PRISTINE := $(B)/upstream
TREE     := $(B)/linux
# Editors look in the root, and get the default base's.
COMPILE_COMMANDS := $(if $(filter mainline,$(BASE)),$(B)/)compile_commands.json
DEPS     := tools/dev/deps.sh
TESTS    := tests

# libunwind loses frames after an exec, and libLLVM costs an idle recorder 45 MB.
# The rest is off so that the binary does not depend on what happens to be installed.
PERF_OPTIONS := NO_LIBUNWIND=1 NO_LIBLLVM=1 NO_LIBPERL=1 NO_JVMTI=1 NO_LIBBABELTRACE=1 \
		NO_CAPSTONE=1 NO_LIBPFM4=1 NO_LIBDEBUGINFOD=1 NO_LIBCRYPTO=1 NO_LIBAUDIT=1 \
		NO_SDT=1 NO_SHELLCHECK=1 NO_BABELTRACE2=1 NO_RUST=1 PYTHON=$(PYTHON)
# util/jitdump.c lacks an include, which shows with a glibc before 2.38.
PERF_OPTIONS += CFLAGS_jitdump.o=-includelinux/string.h
FEATURES     := libelf libdw-dwarf-unwind libtraceevent zstd libslang libpython bpf_skeletons

MAKEFLAGS += --no-print-directory
# Upstream's build must not see our variables.
UPSTREAM_MAKE := env -u MAKEFLAGS -u MAKELEVEL make --no-print-directory -j$(shell nproc)
# What it prints even when there is nothing to do.
QUIETER := sed -uE '/^$$|^\.\.\. |^Auto-detecting|INSTALL .*_headers|^ln -sf|Skipped check-headers|^make: .*(Nothing to be done|up to date)/d'
SHELL   := bash
.SHELLFLAGS := -o pipefail -c
.NOTPARALLEL:

# $(call build-perf,source tree,prefix,more options)
define build-perf
	@mkdir -p $2/obj $2/bin $2/libexec/perf-core
	@$(UPSTREAM_MAKE) -C $1/tools/perf -f Makefile.perf O=$2/obj prefix=$2 $(PERF_OPTIONS) $3 2>&1 | $(QUIETER)
	@for feature in $(FEATURES); do $(EMULATOR) $2/obj/perf check -q feature $$feature || { \
		echo "perf was built without $$feature: see $2/obj/feature/*.make.output" >&2; \
		exit 1; }; done
	@ln -f $2/obj/perf $2/bin/perf
	@ln -sf $(addprefix $1/tools/perf/,scripts tests) \
		$(addprefix $2/obj/,perf-archive perf-iostat) $2/libexec/perf-core
endef

all: overlay perfctl
	$(call build-perf,$(TREE),$(B))
	@$(if $(EMULATOR),,$(PYTHON) tools/dev/compile_commands.py $(TREE)/tools/perf $(B)/obj \
		>$(COMPILE_COMMANDS))

perfctl:
	@$(DEPS) check build
	@$(MAKE) -C tools/lib/perfctl O=$(B)

stock: upstream
	$(call build-perf,$(PRISTINE),$(B)/stock)

upstream:
	@$(DEPS) check build
	@$(PYTHON) -B tools/dev/unpack.py "$(LINUX_SRC)" $(PRISTINE)

overlay: upstream
	@$(PYTHON) -B tools/dev/overlay.py . $(PRISTINE) $(TREE)

# The whole of perf under ASan and UBSan. With gcc's shared runtimes, UBSan ignores log_path.
SANITIZED_OPTIONS := DEBUG=1 CFLAGS_builtin-version.o=-include$(B)/sanitized/options.h \
	EXTRA_CFLAGS="-fsanitize=address -fsanitize=undefined -fsanitize-recover=address \
		      -static-libasan -static-libubsan"

$(B)/sanitized/options.h: tests/sanitizer-options.h
	@mkdir -p $(@D) && sed 's|@REPORTS@|$(@D)/reports|' $< >$@

# Some tests run perf as nobody, who has to be able to report too.
sanitized: overlay $(B)/sanitized/options.h
	@install -d -m 1777 $(B)/sanitized/reports
	$(call build-perf,$(TREE),$(B)/sanitized,$(SANITIZED_OPTIONS))

# With OUTPUT=, upstream's Makefile does not see what a page includes.
EXTENDED_PAGES := $(basename $(notdir $(wildcard \
	$(addsuffix /*/Documentation/*.txt,tools/perf/patches tools/perf/patches/$(BASE)))))

# Debian's asciidoc runs whichever python3 comes first.
man: overlay
	@$(DEPS) check man
	@mkdir -p $(B)/obj/man $(B)/share/man/man{1,3}
	@PATH=$$(dirname "$$(command -v $(PYTHON))"):$$PATH $(UPSTREAM_MAKE) \
		-C $(TREE)/tools/perf/Documentation OUTPUT=$(B)/obj/man/ \
		--eval '$(sort $(EXTENDED_PAGES:%=$(B)/obj/man/%.xml)): $(abspath $(wildcard Documentation/*.txt))' \
		man1 $(B)/obj/man/libperfctl.xml 2>&1 | $(QUIETER)
	@xmlto -o $(B)/share/man/man3 --skip-validation --stringparam man.output.quietly=1 \
		-m $(TREE)/tools/perf/Documentation/manpage-normal.xsl man $(B)/obj/man/libperfctl.xml
	@cp $(B)/obj/man/*.1 $(B)/share/man/man1

include tests/tests.mk
include tools/dev/cross.mk tools/dev/ship.mk $(wildcard tests/*/*.mk)

# Or make would look for ways to make them, and remember that $(TREE) was not there yet.
$(T_OUT)/%.d: ;

deps-%:
	@$(DEPS) install $(subst -, ,$*)

deps: deps-build-man-test-bench-lint-deb-dist

demo: deps-build all $(T_OUT)/starve
	@tools/dev/demo.sh $(B)

test: deps-build-man-test all stock man test-programs
	@$(PYTHON) tests/run.py $(B) $(if $(T),"$(T)")

# It installs nothing, and has our perf read the recordings so as to need no stock build.
check: all $(WORKLOADS) $(T_OUT)/unit $(T_OUT)/faults.so
	@command -v jq >/dev/null || { echo "The tests need jq." >&2; exit 1; }
	@STOCK=$(B)/bin/perf $(PYTHON) tests/run.py --list tests/quick.list $(B) $(if $(T),"$(T)")

test-sanitized: deps-build-test all stock sanitized test-programs
	@$(PYTHON) tests/run.py --list tests/sanitized.list --sanitized $(B)/sanitized $(B) \
		$(if $(T),"$(T)")

# Exports in the real pprof and speedscope, which take too long to install for 'make test'.
test-readers: deps-build-test-readers all $(WORKLOADS) $(B)/readers/node_modules/speedscope
	@$(PYTHON) tests/run.py $(B) '^export-readers/'

$(B)/readers/node_modules/speedscope:
	@npm install --silent --ignore-scripts --prefix $(B)/readers speedscope@1.25.0

bench: deps-build-bench all stock $(WORKLOADS)
	@BUILD=$(B) $(PYTHON) tests/bench/run.py $(if $(T),"$(T)")

# It also covers the files that only mainline builds, once that base is built.
lint: deps-build-lint all
	$(if $(filter mainline,$(BASE)),$(error 'make lint' without BASE= checks both bases))
	@tools/dev/lint.sh $(PRISTINE) $(UNIT_CFLAGS)

clean:
	rm -rf $(B) $(COMPILE_COMMANDS)

.PHONY: all perfctl stock upstream overlay sanitized man deps demo
.PHONY: check test test-sanitized test-readers test-programs bench lint clean
