// SPDX-License-Identifier: GPL-2.0
#include <link.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "snapshot/idle-code.h"

#define Elf_Dyn		ElfW(Dyn)
#define Elf_Phdr	ElfW(Phdr)

/* Then the loader has written to read-only segments, and the file cannot restore them. */
static bool has_text_relocations(const struct dl_phdr_info *object)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf_Dyn *entry = (void *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);

		if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
			continue;
		for (; entry->d_tag != DT_NULL; entry++) {
			if (entry->d_tag == DT_TEXTREL ||
			    (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_TEXTREL))
				return true;
		}
	}
	return false;
}

static int release(struct dl_phdr_info *object, size_t size __maybe_unused,
		   void *data __maybe_unused)
{
	if (has_text_relocations(object))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr, page = page_size;
		uintptr_t end = round_down(start + segment->p_filesz, page);

		start = round_up(start, page);
		if (segment->p_type != PT_LOAD || segment->p_flags & PF_W || start >= end)
			continue;
		/* Or the next fault may map 2 MB again. */
		madvise((void *)start, end - start, MADV_NOHUGEPAGE);
		madvise((void *)start, end - start, MADV_DONTNEED);
	}
	return 0;
}

void idle_code__release(void)
{
	dl_iterate_phdr(release, NULL);
}
