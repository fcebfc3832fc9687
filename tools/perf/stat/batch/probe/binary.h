/* SPDX-License-Identifier: GPL-2.0 */
/* An executable or a library, as far as probes need it. Places in it are offsets in the file. */
#ifndef __PERF_STAT_BATCH_PROBE_BINARY_H
#define __PERF_STAT_BATCH_PROBE_BINARY_H

#include <gelf.h>
#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>

struct binary {
	/* Where perf can open it, and what its process calls it. */
	char		path[PATH_MAX], name[PATH_MAX];
	int		fd;
	dev_t		device;
	ino_t		inode;
	Elf		*elf;
	const u8	*bytes;
	size_t		size;
	/* The symbols, if they are loaded. */
	struct map	*map;
};

struct code_range {
	u64	start, end;
};

/* Returns false if @path is no ELF file. */
bool binary__open(struct binary *binary, const char *path, const char *name);
/* @pid is a process that maps it, or 0. Their names stay mangled. */
bool binary__load_symbols(struct binary *binary, pid_t pid);
void binary__close(struct binary *binary);

/* @header may be NULL. */
bool binary__section(const struct binary *binary, const char *name, GElf_Shdr *header);
/* Returns 0 if the file has nothing for this address. */
u64 binary__offset(const struct binary *binary, u64 address);
/* Returns 0 beyond the end of the file. */
s32 binary__word(const struct binary *binary, u64 offset);
/* Finds the executable segment that holds @offset. */
bool binary__code_segment(const struct binary *binary, u64 offset, struct code_range *range);
/* Where its direct calls of this symbol go: to a PLT entry, or to the function. 0 if nowhere. */
u64 binary__callee(const struct binary *binary, const char *name);
/* The address of the pointer by which code without a PLT calls this symbol, or 0. */
u64 binary__pointer(const struct binary *binary, const char *name);
/* Finds the function, or the part of one, that holds @offset. */
bool binary__range(const struct binary *binary, u64 offset, struct code_range *range);
bool binary__is_plt(const struct binary *binary, u64 offset);
/* Whether the code at @offset only chooses among the implementations of a function. */
bool binary__is_ifunc(const struct binary *binary, u64 offset);
bool binary__is_go(const struct binary *binary);
/* Whether its DWARF has a function of this name that was inlined somewhere. */
bool binary__inlines(const struct binary *binary, const char *name);

#endif /* __PERF_STAT_BATCH_PROBE_BINARY_H */
