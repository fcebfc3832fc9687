/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes from a binary what a report needs to name and unwind its code. The result is an ELF
 * file with holes, in which every section keeps its offset. Any thread may call these.
 *
 * The file is anybody's, and may be cut short at any moment. So it is read, and not mapped as
 * perf's own readers would, and libelf gets no table of unbounded size.
 */
#ifndef __PERF_SNAPSHOT_ELF_H
#define __PERF_SNAPSHOT_ELF_H

#include <libelf.h>
#include <linux/types.h>

struct build_id;

bool elf__has_magic(int fd);
/* NULL unless it is an ELF file whose tables have a sane size. Close it with elf_end(). */
Elf *elf__open(int fd);
/* @build_id gets the size 0 if the file has none. */
void elf__build_id(Elf *elf, struct build_id *build_id);
bool elf__has_build_id(int fd, const struct build_id *build_id);

/* The space that elf__extract() would take, or 0 if the file is damaged. */
u64 elf__extract_size(Elf *elf, u64 file_size, bool unwind);
/* Copies the symbols, and with @unwind the unwinding tables. Returns 0 or a negative errno. */
int elf__extract(Elf *elf, int from, int to, bool unwind);

#endif /* __PERF_SNAPSHOT_ELF_H */
