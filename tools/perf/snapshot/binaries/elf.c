// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <gelf.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include "snapshot/binaries/elf.h"
#include "common/staged-file.h"
#include "util/build-id.h"

#define MAX_HEADERS	4096
/* The most bytes of all ELF notes and the sections' names together. */
#define MAX_TABLE	(4UL << 20)
/* Large relocation sections are for data. Small ones may name the stubs in .plt.got. */
#define MAX_RELOCATIONS	(64UL << 10)
#define MAX_SECTION	(1ULL << 40)

#define for_each_section(elf, section, header)					\
	for ((section) = elf_nextscn(elf, NULL);				\
	     (section) && gelf_getshdr(section, header); (section) = elf_nextscn(elf, section))

static bool has_sane_header(int fd)
{
	union { Elf32_Ehdr e32; Elf64_Ehdr e64; } file = {};
	bool wide;

	if (pread(fd, &file, sizeof(file), 0) != sizeof(file))
		return false;
	wide = file.e64.e_ident[EI_CLASS] == ELFCLASS64;
	if ((wide ? file.e64.e_phnum : file.e32.e_phnum) > MAX_HEADERS)
		return false;
	/* A count of 0 may stand for one that is too large for its field. */
	if (wide)
		return file.e64.e_shnum ? file.e64.e_shnum <= MAX_HEADERS : !file.e64.e_shoff;
	return file.e32.e_shnum ? file.e32.e_shnum <= MAX_HEADERS : !file.e32.e_shoff;
}

static bool has_sane_tables(Elf *elf)
{
	size_t names = 0;
	Elf_Scn *section;
	GElf_Phdr segment;
	GElf_Shdr header;
	u64 size = 0;

	elf_getshdrstrndx(elf, &names);
	for_each_section(elf, section, &header) {
		if (header.sh_type != SHT_NOTE && elf_ndxscn(section) != names)
			continue;
		if (header.sh_flags & SHF_COMPRESSED)
			return false;
		size += min_t(u64, header.sh_size, MAX_TABLE);
	}
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		size += segment.p_type == PT_NOTE ? min_t(u64, segment.p_filesz, MAX_TABLE) : 0;
	return size < MAX_TABLE;
}

bool elf__has_magic(int fd)
{
	char magic[SELFMAG];

	return pread(fd, magic, SELFMAG, 0) == SELFMAG && !memcmp(magic, ELFMAG, SELFMAG);
}

Elf *elf__open(int fd)
{
	Elf *elf = has_sane_header(fd) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;

	if (elf_kind(elf) == ELF_K_ELF && has_sane_tables(elf))
		return elf;
	elf_end(elf);
	return NULL;
}

static void find_build_id(Elf_Data *notes, struct build_id *build_id)
{
	size_t next = 0, name, contents;
	GElf_Nhdr note;

	while (notes && (next = gelf_getnote(notes, next, &note, &name, &contents))) {
		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(notes->d_buf + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			continue;
		build_id__init(build_id, notes->d_buf + contents,
			       min_t(size_t, note.n_descsz, BUILD_ID_SIZE));
		return;
	}
}

/* A module has no segments, and a stripped program may have no sections. */
void elf__build_id(Elf *elf, struct build_id *build_id)
{
	Elf_Scn *section;
	GElf_Phdr segment;
	GElf_Shdr header;

	memset(build_id, 0, sizeof(*build_id));
	for_each_section(elf, section, &header) {
		if (!build_id->size && header.sh_type == SHT_NOTE)
			find_build_id(elf_getdata(section, NULL), build_id);
	}
	for (int i = 0; !build_id->size && gelf_getphdr(elf, i, &segment); i++) {
		Elf_Type type = segment.p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR;

		if (segment.p_type == PT_NOTE)
			find_build_id(elf_getdata_rawchunk(elf, (s64)segment.p_offset,
							   segment.p_filesz, type), build_id);
	}
}

bool elf__has_build_id(int fd, const struct build_id *build_id)
{
	struct build_id found = {};
	Elf *elf = elf__open(fd);

	if (elf)
		elf__build_id(elf, &found);
	elf_end(elf);
	return found.size && found.size == build_id->size &&
	       !memcmp(found.data, build_id->data, found.size);
}

static bool is_needed(Elf *elf, const GElf_Shdr *header, bool unwind)
{
	static const char *const for_names[] = {
		".plt", ".rel.plt", ".rela.plt", ".gnu_debug", ".opd",
	};
	static const char *const for_unwinding[] = { ".eh_frame", ".debug_frame", ".ARM.ex" };
	u32 type = header->sh_type;
	const char *name;
	size_t names;

	if (type == SHT_SYMTAB || type == SHT_DYNSYM || type == SHT_STRTAB || type == SHT_NOTE ||
	    type == SHT_DYNAMIC)
		return true;
	if ((type == SHT_REL || type == SHT_RELA) && header->sh_size <= MAX_RELOCATIONS)
		return true;

	name = elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);
	if (!name || type == SHT_NOBITS)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(for_names); i++) {
		if (strstarts(name, for_names[i]))
			return true;
	}
	for (size_t i = 0; unwind && i < ARRAY_SIZE(for_unwinding); i++) {
		if (strstarts(name, for_unwinding[i]))
			return true;
	}
	return false;
}

/* Calls @fn for each range that is kept, and stops at its error. */
static int visit_ranges(Elf *elf, bool unwind, int (*fn)(void *ctx, u64 offset, u64 size),
			void *ctx)
{
	Elf_Scn *section;
	GElf_Shdr header;
	GElf_Ehdr file;
	int err;

	if (!gelf_getehdr(elf, &file))
		return -ENOEXEC;
	err = fn(ctx, 0, gelf_fsize(elf, ELF_T_EHDR, 1, EV_CURRENT));
	err = err ?: fn(ctx, file.e_phoff, gelf_fsize(elf, ELF_T_PHDR, file.e_phnum, EV_CURRENT));
	err = err ?: fn(ctx, file.e_shoff, gelf_fsize(elf, ELF_T_SHDR, file.e_shnum, EV_CURRENT));
	for_each_section(elf, section, &header) {
		if (!err && is_needed(elf, &header, unwind))
			err = fn(ctx, header.sh_offset, min_t(u64, header.sh_size, MAX_SECTION));
	}
	return err;
}

struct page_count {
	u64	nr, last, file_size;
};

/* Ranges mostly come in order, so a page that two neighbours share is counted once. */
static int count_pages(void *ctx, u64 offset, u64 size)
{
	struct page_count *pages = ctx;
	u64 first = offset / page_size;
	u64 nr = (offset % page_size + size + page_size - 1) / page_size;

	if (!size)
		return 0;
	if (offset > pages->file_size || size > pages->file_size - offset)
		return -ENOEXEC;
	pages->nr += nr - (first == pages->last);
	pages->last = first + nr - 1;
	return 0;
}

u64 elf__extract_size(Elf *elf, u64 file_size, bool unwind)
{
	struct page_count pages = { .last = (u64)-1, .file_size = file_size };

	return visit_ranges(elf, unwind, count_pages, &pages) ? 0 : pages.nr * page_size;
}

static int copy_range(void *ctx, u64 offset, u64 size)
{
	const int *from_to = ctx;

	return fd__copy_range(from_to[0], from_to[1], offset, size);
}

/*
 * Marks the sections that were left out as NOBITS, or a disassembler would show the holes as
 * code.
 */
static int mark_left_out(Elf *elf, int to, bool unwind)
{
	const u32 type = SHT_NOBITS;
	Elf_Scn *section;
	GElf_Shdr header;
	GElf_Ehdr file;

	if (!gelf_getehdr(elf, &file))
		return -ENOEXEC;
	for_each_section(elf, section, &header) {
		/* The field is at the same place in both classes. */
		u64 at = file.e_shoff + offsetof(GElf_Shdr, sh_type) +
			 gelf_fsize(elf, ELF_T_SHDR, elf_ndxscn(section), EV_CURRENT);

		if (header.sh_type == SHT_PROGBITS && !is_needed(elf, &header, unwind) &&
		    pwrite(to, &type, sizeof(type), (off_t)at) < 0)
			return -errno;
	}
	return 0;
}

int elf__extract(Elf *elf, int from, int to, bool unwind)
{
	int from_to[] = { from, to };

	return visit_ranges(elf, unwind, copy_range, from_to) ?: mark_left_out(elf, to, unwind);
}
