# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# usage: make O=PREFIX

O      ?= out
CFLAGS ?= -O2 -g
FLAGS  := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -fPIC -pthread -Wall -Wextra -Werror
SONAME := libperfctl.so.1
OBJ    := $(O)/obj/perfctl
OBJS   := $(patsubst %.c,$(OBJ)/%.o,$(wildcard *.c))

all: $(addprefix $(O)/,include/perfctl.h lib/libperfctl.a lib/libperfctl.so \
		       lib/pkgconfig/libperfctl.pc)
	@:

$(OBJ)/%.o: %.c $(wildcard *.h) Makefile
	@mkdir -p $(@D)
	@echo "  CC      $@"
	@$(CC) $(FLAGS) $(CFLAGS) -c $< -o $@

$(O)/lib/libperfctl.a: $(OBJS)
	@mkdir -p $(@D) && rm -f $@
	@$(AR) rcs $@ $^

# Threads run its destructor, so it must outlive dlclose(). And binding a symbol
# late would happen in a batch, or in a signal handler.
$(O)/lib/libperfctl.so: $(OBJS) libperfctl.map
	@mkdir -p $(@D)
	@$(CC) -shared -pthread $(LDFLAGS) -Wl,-soname,$(SONAME),--version-script=libperfctl.map \
		-Wl,-z,nodelete,-z,now,-z,defs $(OBJS) -o $(@D)/$(SONAME)
	@ln -sf $(SONAME) $@

$(O)/include/%: %
	@install -D -m 644 $< $@

$(O)/lib/pkgconfig/%: %
	@install -D -m 644 $< $@

.PHONY: all
