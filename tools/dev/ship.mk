# SPDX-License-Identifier: GPL-2.0
# make install, deb and series; see Documentation/installing.md. Included by the top Makefile.

PREFIX ?= /usr/local
DIST   := $(B)/dist
STAGE  := $(B)/stage

# Not every shell expands the tilde in PREFIX=~/.local.
from-user = $(patsubst ~/%,$(HOME)/%,$(patsubst ~,$(HOME),$1))
prefix   := $(abspath $(call from-user,$(PREFIX)))

ifneq ($(filter install,$(MAKECMDGOALS)),)
ifneq ($(words $(PREFIX))$(shell tr -d '[:alnum:]/._+~@\200-\377-' <<<'$(subst ',",$(prefix))'),1)
$(error PREFIX must be one path of letters, digits and ._+~@-, which is all that perf's build can quote)
endif
endif

ifneq ($(and $(EMULATOR),$(filter deb test-dist,$(MAKECMDGOALS))),)
$(error the package is for the machine that builds it; for a device, use 'make install DESTDIR=')
endif

# perf has its paths compiled in. Only the few objects that hold them are built again.
# $(call stage,upstream's targets and paths)
define stage
	@rm -rf $(STAGE)
	@umask 022 && $(UPSTREAM_MAKE) -C $(TREE)/tools/perf -f Makefile.perf O=$(B)/obj \
		$(PERF_OPTIONS) DESTDIR=$(STAGE) $1 2>&1 | $(QUIETER)
endef

stage-install: deps-build-man all man
	$(call stage,install-bin prefix=$(prefix))
	@tools/dev/stage.sh perf $(B) $(STAGE) $(prefix)

# Under sudo the user still builds, so that nothing in build/ comes to belong to root.
AS_OWNER := $(if $(SUDO_UID),$(if $(filter 0:$(SUDO_UID),$(shell id -u):$(shell stat -c %u .)),\
	setpriv --reuid $(SUDO_UID) --regid $(SUDO_GID) --init-groups env HOME=~$(SUDO_USER)))

install: export TARGET = $(if $(DESTDIR),$(call from-user,$(DESTDIR)))$(prefix)
install: deps-build-man
	@umask 022 && mkdir -p "$$TARGET" && [ -w "$$TARGET" ] || { \
		echo "Cannot write to $$TARGET: use sudo, or another PREFIX=." >&2; exit 1; }
	@$(AS_OWNER) $(MAKE) stage-install PREFIX=$(prefix)
	@tar -c -C $(STAGE)$(prefix) . | \
		tar -xp -C "$$TARGET" --no-same-owner --no-overwrite-dir --keep-directory-symlink
	@echo "Installed $$TARGET/bin/perf"

deb: deps-build-man-deb all man
	$(call stage,install-tools prefix=/usr perfexecdir=lib/perf-extras \
		mandir=share/perf-extras/man tipdir=share/perf-extras)
	@tools/dev/stage.sh perf-extras $(B) $(STAGE) /usr
	@tools/dev/deb.sh $(B) $(STAGE) $(DIST)

series: deps-build-series overlay
	@$(PYTHON) -B tools/dev/series.py . $(PRISTINE) $(TREE) $(DIST)/series

test-dist: deps-build-man-test-deb-series-dist all stock test-programs deb series
	@PERF_OPTIONS='$(PERF_OPTIONS)' $(PYTHON) tests/run.py --dist $(B) $(if $(T),"$(T)")

.PHONY: stage-install install deb series test-dist
