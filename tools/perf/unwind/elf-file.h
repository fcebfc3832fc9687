/* SPDX-License-Identifier: GPL-2.0 */
/* Opens a file that belongs to a recorded binary, and only if it is of the recorded build. */
#ifndef __PERF_UNWIND_ELF_FILE_H
#define __PERF_UNWIND_ELF_FILE_H

#include <stdbool.h>
#include <elfutils/libdw.h>

struct dso;

struct elf_file {
	/* NULL if the file is not open. */
	Elf *elf;
	Dwarf *dwarf;
	int fd;
};

/*
 * Looks for @path in the mount namespace of the dso's process, and then in ours. Returns 0,
 * -ESTALE if only another build is there, or -ENOENT. With no @dso, it takes what is in ours.
 */
int elf_file__open(struct elf_file *file, struct dso *dso, const char *path, Elf_Cmd how);
/*
 * Sets @file->dwarf, if the file has any of @sections, whose names lack the ".debug_" and end
 * with NULL. libdw sees no others, because it would decompress them all.
 */
void elf_file__load_dwarf(struct elf_file *file, const char *const *sections);
/* Gives up the descriptor. What has been read or mapped stays valid. */
void elf_file__detach(struct elf_file *file);
void elf_file__close(struct elf_file *file);

#endif /* __PERF_UNWIND_ELF_FILE_H */
