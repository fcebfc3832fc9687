/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes an ELF file that has only symbols and a build id, through which any perf finds the names
 * of generated code. Each function gets a place of its own in the file, whatever its address
 * was, so one file serves however often a process has used an address. It makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_JIT_SYMBOL_FILE_H
#define __PERF_SNAPSHOT_JIT_SYMBOL_FILE_H

#include <link.h>
#include "util/build-id.h"
#include "util/hashmap.h"
#include "util/strbuf.h"

#define Elf_File_Header ElfW(Ehdr)

/* The linker's name for our own ELF header, which has the machine and the word size. */
extern const Elf_File_Header __ehdr_start;

struct symbol_file {
	/* The set of struct jit_symbol, and the contents of .symtab and .strtab. */
	struct hashmap	distinct;
	struct strbuf	symbols, names;
	/* The offset after the last function. */
	u64		end;
};

void symbol_file__init(struct symbol_file *file);
void symbol_file__exit(struct symbol_file *file);
/*
 * Returns the offset of a function, which an MMAP2 record can map, or 0 if there is no room.
 * Functions of one name and size share it. @name must stay valid.
 */
u64 symbol_file__add(struct symbol_file *file, const char *name, u64 size);
/*
 * Appends the file to @out. Its build id follows from its contents and from @seed, which the
 * authors of the names should not know. Returns 0 or -ENOMEM.
 */
int symbol_file__render(const struct symbol_file *file, u64 seed, struct strbuf *out,
			struct build_id *build_id);

#endif /* __PERF_SNAPSHOT_JIT_SYMBOL_FILE_H */
