// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <link.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include "snapshot/idle-code.h"

#define Elf_Phdr	ElfW(Phdr)

/* Of an entry in /proc/self/pagemap. */
#define PAGE_PRESENT	(1ULL << 63)
#define PAGE_SWAPPED	(1ULL << 62)
#define PAGE_OF_FILE	(1ULL << 61)

/* Relocations, breakpoints and unpackers leave pages that no file can bring back. */
static bool is_as_in_file(int pagemap, uintptr_t first, uintptr_t end)
{
	u64 entries[512];

	while (first < end) {
		size_t nr = min_t(size_t, end - first, ARRAY_SIZE(entries));
		ssize_t size = (ssize_t)(nr * sizeof(*entries));

		if (pread(pagemap, entries, size, (off_t)(first * sizeof(*entries))) != size)
			return false;
		for (size_t i = 0; i < nr; i++) {
			if (entries[i] & (PAGE_PRESENT | PAGE_SWAPPED) &&
			    !(entries[i] & PAGE_OF_FILE))
				return false;
		}
		first += nr;
	}
	return true;
}

static int release(struct dl_phdr_info *object, size_t size __maybe_unused, void *pagemap)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr, page = page_size;
		uintptr_t end = round_down(start + segment->p_filesz, page);

		start = round_up(start, page);
		if (segment->p_type != PT_LOAD || segment->p_flags & PF_W || start >= end ||
		    !is_as_in_file(*(int *)pagemap, start / page, end / page))
			continue;
		/* Or the next fault may map 2 MB again. */
		madvise((void *)start, end - start, MADV_NOHUGEPAGE);
		madvise((void *)start, end - start, MADV_DONTNEED);
	}
	return 0;
}

void idle_code__release(void)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);

	if (pagemap < 0)
		return;
	dl_iterate_phdr(release, &pagemap);
	close(pagemap);
}
