/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_ELF_H
#define __PERF_SNAPSHOT_ELF_H

#include <libelf.h>
#include <linux/types.h>
#include <stdbool.h>

struct build_id;

bool elf__has_magic(int fd);
/* NULL unless it is an ELF file whose tables have a sane size. Close it with elf_end(). */
Elf *elf__open(int fd);
/* Its size is 0 if there is none. */
void elf__build_id(Elf *elf, struct build_id *build_id);
bool elf__has_build_id(int fd, const struct build_id *build_id);

/* The space that elf__extract() would take, or 0 if the file is damaged. */
u64 elf__extract_size(Elf *elf, u64 file_size, bool unwind);
/* With @unwind, also the tables for unwinding. */
int elf__extract(Elf *elf, int from, int to, bool unwind);

#endif /* __PERF_SNAPSHOT_ELF_H */
