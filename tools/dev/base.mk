# SPDX-License-Identifier: GPL-2.0
# BASE= and LINUX_SRC=: which Linux we build on, and where. Included by the top Makefile.

export DEBIAN_SRC := /usr/src/linux-source-6.12.tar.xz
MAINLINE_PACKAGE  := linux-source-7.3
MAINLINE_SUITE    := trixie-backports
MAINLINE_SRC      := $(CURDIR)/build/mainline/source/usr/src/$(MAINLINE_PACKAGE).tar.xz

# The name is too common to take from the environment.
ifeq ($(origin BASE),environment)
BASE :=
endif
ifneq ($(filter-out 6.12 mainline,$(BASE))$(word 2,$(BASE)),)
$(error BASE is 6.12 or mainline, not '$(BASE)')
endif

ifeq ($(LINUX_SRC),$(DEBIAN_SRC))
FOUND_BASE := 6.12
else ifeq ($(LINUX_SRC),$(MAINLINE_SRC))
FOUND_BASE := mainline
else ifneq ($(LINUX_SRC),)
FOUND_BASE := $(shell $(PYTHON) -B tools/dev/bases.py "$(LINUX_SRC)" 2>&1)
$(if $(filter 0,$(.SHELLSTATUS)),,$(error $(FOUND_BASE)))
endif
ifneq ($(and $(BASE),$(filter-out $(BASE),$(FOUND_BASE))),)
$(error $(LINUX_SRC) is a source for BASE=$(FOUND_BASE), not BASE=$(BASE))
endif

override BASE := $(or $(strip $(BASE)),$(FOUND_BASE),6.12)
export BASE

ifeq ($(BASE),mainline)
override LINUX_SRC := $(or $(LINUX_SRC),$(MAINLINE_SRC))
B := $(CURDIR)/build/mainline
else
override LINUX_SRC := $(or $(LINUX_SRC),$(DEBIAN_SRC))
B := $(CURDIR)/build
endif
export LINUX_SRC

# Every architecture lists the package.
FETCH_MAINLINE := SUITE=$(MAINLINE_SUITE) ONLY='./usr/src/$(MAINLINE_PACKAGE).tar.xz' \
	tools/dev/foreign.sh amd64 build/mainline/source.apt build/mainline/source $(MAINLINE_PACKAGE)

ifeq ($(LINUX_SRC),$(MAINLINE_SRC))
upstream: $(MAINLINE_SRC)
endif

$(MAINLINE_SRC):
	@$(FETCH_MAINLINE) || { echo "Cannot fetch $(MAINLINE_PACKAGE) from Debian's" \
		"$(MAINLINE_SUITE). LINUX_SRC= takes a tree or tarball of that version." >&2; exit 1; }

# For CI. What Debian's archive offers is not in our hands, so its lack is no failure.
check-mainline:
	@if [ -e $(MAINLINE_SRC) ] || $(FETCH_MAINLINE); then \
		env -u LINUX_SRC $(MAKE) BASE=mainline deps-build-test stock check; \
	else \
		echo "Skipped the mainline base: needs $(MAINLINE_PACKAGE) in $(MAINLINE_SUITE)"; \
	fi

.PHONY: check-mainline
