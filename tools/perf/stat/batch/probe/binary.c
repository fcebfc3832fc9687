// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "stat/batch/probe/binary.h"
#include "util/debuginfo.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/namespaces.h"
#include "util/probe-event.h"
#include "util/symbol.h"

/* How linkers start .eh_frame_hdr: version 1, and 32-bit numbers throughout. */
#define FRAME_INDEX_MAGIC	0x3b031b01
#define FRAME_INDEX_HEADER	12

bool binary__load_symbols(struct binary *binary, pid_t pid)
{
	/* By its own name, in its own mount namespace, perf also finds its debug file. */
	bool by_name = pid && !strstr(binary->name, " (deleted)");
	struct nsinfo *namespaces = by_name ? nsinfo__new(pid) : NULL;
	bool demangle = symbol_conf.demangle, allow_aliases = symbol_conf.allow_aliases;

	symbol_conf.demangle = false;
	symbol_conf.allow_aliases = true;
	binary->map = get_target_map(by_name ? binary->name : binary->path, namespaces, true);
	if (binary->map)
		map__load(binary->map);
	symbol_conf.demangle = demangle;
	symbol_conf.allow_aliases = allow_aliases;
	nsinfo__put(namespaces);
	return binary->map;
}

bool binary__open(struct binary *binary, const char *path, const char *name)
{
	void *bytes = MAP_FAILED;
	struct stat file;

	*binary = (struct binary){ .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	strlcpy(binary->path, path, sizeof(binary->path));
	strlcpy(binary->name, name, sizeof(binary->name));
	elf_version(EV_CURRENT);
	binary->elf = elf_begin(binary->fd, ELF_C_READ_MMAP, NULL);
	/* A private mapping would have the breakpoints of whoever probes the file already. */
	if (elf_kind(binary->elf) == ELF_K_ELF && !fstat(binary->fd, &file))
		bytes = mmap(NULL, file.st_size, PROT_READ, MAP_SHARED, binary->fd, 0);
	if (bytes == MAP_FAILED) {
		binary__close(binary);
		return false;
	}
	binary->bytes = bytes;
	binary->size = file.st_size;
	binary->device = file.st_dev;
	binary->inode = file.st_ino;
	return true;
}

void binary__close(struct binary *binary)
{
	map__zput(binary->map);
	elf_end(binary->elf);
	if (binary->bytes)
		munmap((void *)binary->bytes, binary->size);
	if (binary->fd >= 0)
		close(binary->fd);
}

bool binary__section(const struct binary *binary, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unused;
	GElf_Ehdr file;

	return gelf_getehdr(binary->elf, &file) &&
	       elf_section_by_name(binary->elf, &file, header ?: &unused, name, NULL);
}

u64 binary__offset(const struct binary *binary, u64 address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
			return address - segment.p_vaddr + segment.p_offset;
	}
	return 0;
}

s32 binary__word(const struct binary *binary, u64 offset)
{
	s32 word = 0;

	if (offset < binary->size && binary->size - offset >= sizeof(word))
		memcpy(&word, binary->bytes + offset, sizeof(word));
	return word;
}

bool binary__code_segment(const struct binary *binary, u64 offset, struct code_range *range)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		range->start = segment.p_offset;
		range->end = segment.p_offset + segment.p_filesz;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
		    offset >= range->start && offset < range->end)
			return range->end <= binary->size;
	}
	return false;
}

u64 binary__callee(const struct binary *binary, const char *name)
{
	size_t len = strcspn(name, "@");
	struct symbol *symbol;
	struct rb_node *node;
	u64 found = 0;

	map__for_each_symbol(binary->map, symbol, node) {
		if (strncmp(symbol->name, name, len))
			continue;
		if (!strcmp(symbol->name + len, "@plt"))
			return symbol->start;
		if (!symbol->name[len] || symbol->name[len] == '@')
			found = symbol->start;
	}
	return found;
}

u64 binary__pointer(const struct binary *binary, const char *name)
{
	size_t len = strcspn(name, "@");
	Elf_Data *relocations, *symbols;
	GElf_Shdr header, table;
	GElf_Rela relocation;
	Elf_Scn *section;
	GElf_Ehdr file;
	GElf_Sym symbol;

	if (!gelf_getehdr(binary->elf, &file))
		return 0;
	section = elf_section_by_name(binary->elf, &file, &header, ".rela.dyn", NULL);
	relocations = elf_getdata(section, NULL);
	section = relocations ? elf_getscn(binary->elf, header.sh_link) : NULL;
	if (!gelf_getshdr(section, &table))
		return 0;
	symbols = elf_getdata(section, NULL);
	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
		const char *own;

		if (GELF_R_TYPE(relocation.r_info) != R_X86_64_GLOB_DAT ||
		    !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		own = elf_strptr(binary->elf, table.sh_link, symbol.st_name);
		if (own && !strncmp(own, name, len) && !own[len])
			return relocation.r_offset;
	}
	return 0;
}

/* The sorted index of the unwinder has the bounds of all functions, even in a stripped file. */
static bool frame_range(const struct binary *binary, u64 offset, struct code_range *range)
{
	u64 low = 0, high, table;
	GElf_Shdr index;

	if (!binary__section(binary, ".eh_frame_hdr", &index) ||
	    binary__word(binary, index.sh_offset) != FRAME_INDEX_MAGIC)
		return false;
	table = index.sh_offset + FRAME_INDEX_HEADER;
	high = (u32)binary__word(binary, table - 4);
	while (low < high) {
		u64 middle = (low + high) / 2, at = table + 8 * middle;
		u64 start = index.sh_addr + binary__word(binary, at);
		u64 entry = index.sh_addr + binary__word(binary, at + 4);
		u64 fields = binary__offset(binary, entry) + 8;

		/* An entry has its start, relative to that field, and then its length. */
		if (entry + 8 + binary__word(binary, fields) != start)
			return false;
		range->start = binary__offset(binary, start);
		range->end = range->start + (u32)binary__word(binary, fields + 4);
		if (offset < range->start)
			high = middle;
		else if (offset >= range->end)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

bool binary__range(const struct binary *binary, u64 offset, struct code_range *range)
{
	if (!frame_range(binary, offset, range)) {
		struct symbol *symbol = map__find_symbol(binary->map, offset);

		if (!symbol)
			return false;
		*range = (struct code_range){ symbol->start, symbol->end };
	}
	return range->end <= binary->size;
}

bool binary__is_plt(const struct binary *binary, u64 offset)
{
	static const char * const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	GElf_Shdr section;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (binary__section(binary, names[i], &section) &&
		    offset - section.sh_offset < section.sh_size)
			return true;
	}
	return false;
}

bool binary__is_ifunc(const struct binary *binary, u64 offset)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	while ((section = elf_nextscn(binary->elf, section)) && gelf_getshdr(section, &header)) {
		if (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)
			continue;
		for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
			if (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC &&
			    binary__offset(binary, symbol.st_value) == offset)
				return true;
		}
	}
	return false;
}

bool binary__is_go(const struct binary *binary)
{
	return binary__section(binary, ".go.buildinfo", NULL) ||
	       binary__section(binary, ".gopclntab", NULL);
}

/* util/debuginfo.h includes libdw's headers if perf has that library. */
#ifdef _LIBDW_H
static int match_inlined(Dwarf_Die *function, void *name)
{
	return !strcmp(dwarf_diename(function) ?: "", name) && dwarf_func_inline(function) > 0 ?
	       DWARF_CB_ABORT : DWARF_CB_OK;
}

bool binary__inlines(const struct binary *binary, const char *name)
{
	struct debuginfo *info = debuginfo__new(binary->path);
	const char *colon = strrchr(name, ':'), *last = colon ? colon + 1 : name;
	Dwarf_CU *unit = NULL;
	bool found = false;
	Dwarf_Die die;

	while (info && !found && !dwarf_get_units(info->dbg, unit, &unit, NULL, NULL, &die, NULL))
		found = dwarf_getfuncs(&die, match_inlined, (void *)last, 0) > 0;
	debuginfo__delete(info);
	return found;
}
#else
bool binary__inlines(const struct binary *binary __maybe_unused, const char *name __maybe_unused)
{
	return false;
}
#endif
