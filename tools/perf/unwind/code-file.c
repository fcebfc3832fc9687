// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/build-id.h"
#include "util/dso.h"
#include "util/symbol.h"
#include "unwind/code-file.h"
#include "unwind/elf-file.h"
#include "unwind/rule.h"

struct code_file {
	struct elf_file binary;
	/* Open only if the .debug_frame is there, and not in the binary. */
	struct elf_file separate;
	Dwarf_CFI *eh_frame, *debug_frame;
	size_t nr_segments;
};

/* Tries the recorded path, the build-id cache, and the path under the process's chroot. */
static int open_binary(struct elf_file *file, struct dso *dso)
{
	char recorded[PATH_MAX], cached[PATH_MAX];
	char *chrooted = NULL;
	int err;

	symbol__join_symfs(recorded, dso__long_name(dso));
	err = elf_file__open(file, dso, recorded, ELF_C_READ);
	if (!err)
		return 0;
	if (dso__build_id_filename(dso, cached, sizeof(cached), false) &&
	    !elf_file__open(file, dso, cached, ELF_C_READ))
		return 0;
	if (dso__nsinfo(dso))
		chrooted = dso__filename_with_chroot(dso, recorded);
	if (chrooted && !elf_file__open(file, dso, chrooted, ELF_C_READ))
		err = 0;
	free(chrooted);
	return err;
}

static void load_debug_frame(struct code_file *file, struct dso *dso)
{
	static const char *const sections[] = { "frame", NULL };
	const char *path = dso ? dso__symsrc_filename(dso) : NULL;

	elf_file__load_dwarf(&file->binary, sections);
	if (file->binary.dwarf || !path || elf_file__open(&file->separate, dso, path, ELF_C_READ))
		return;
	elf_file__load_dwarf(&file->separate, sections);
	if (file->separate.dwarf)
		elf_file__detach(&file->separate);
	else
		elf_file__close(&file->separate);
}

/* It takes either @dso or @path. */
static int open_tables(struct dso *dso, const char *path, struct code_file **result)
{
	struct code_file *file = zalloc(sizeof(*file));
	GElf_Phdr segment;
	int err;

	if (!file)
		return -ENOMEM;
	err = dso ? open_binary(&file->binary, dso) :
		    elf_file__open(&file->binary, NULL, path, ELF_C_READ);
	if (err) {
		free(file);
		return err;
	}
	/* Asking for one segment makes libelf read them all, while it has the descriptor. */
	if (gelf_getphdr(file->binary.elf, 0, &segment))
		elf_getphdrnum(file->binary.elf, &file->nr_segments);
	file->eh_frame = dwarf_getcfi_elf(file->binary.elf);
	load_debug_frame(file, dso);
	file->debug_frame = dwarf_getcfi(file->binary.dwarf ?: file->separate.dwarf);
	elf_file__detach(&file->binary);
	*result = file;
	return 0;
}

int code_file__open(struct dso *dso, struct code_file **result)
{
	return open_tables(dso, NULL, result);
}

int code_file__open_path(const char *path, struct code_file **result)
{
	return open_tables(NULL, path, result);
}

void code_file__close(struct code_file *file)
{
	if (!file)
		return;
	dwarf_cfi_end(file->eh_frame);
	elf_file__close(&file->separate);
	elf_file__close(&file->binary);
	free(file);
}

/* Segments differ in how far their addresses are from their offsets, as with LLVM's linker. */
static bool find_address(struct code_file *file, u64 offset, u64 *address)
{
	GElf_Phdr segment;

	for (size_t i = 0; i < file->nr_segments; i++) {
		if (gelf_getphdr(file->binary.elf, i, &segment) && segment.p_type == PT_LOAD &&
		    (segment.p_flags & PF_X) && offset - segment.p_offset < segment.p_memsz) {
			*address = offset - segment.p_offset + segment.p_vaddr;
			return true;
		}
	}
	return false;
}

bool code_file__find_rule(struct code_file *file, u64 offset, struct rule **rule)
{
	u64 address;

	if (!find_address(file, offset, &address))
		return false;
	*rule = rule__new(file->eh_frame, address);
	if (!*rule)
		*rule = rule__new(file->debug_frame, address);
	return true;
}
