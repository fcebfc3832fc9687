// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/kernel.h>
#include "common/hash.h"
#include "snapshot/jit/symbol-file.h"

#define Elf_Segment	ElfW(Phdr)
#define Elf_Section	ElfW(Shdr)
#define Elf_Note	ElfW(Nhdr)
#define Elf_Symbol	ElfW(Sym)

/* Beyond the file's end, so that no tool takes its tables for code. libelf would fill the gap. */
#define TEXT_START	0x40000000UL
#define ID_SIZE		20

enum { SECTION_TEXT = 1, SECTION_NOTE, SECTION_SYMBOLS, SECTION_NAMES, NR_SECTIONS };

/* The sections' names come first in the one table of strings. */
struct section_names {
	char	none[1], text[6], note[19], symbols[8], names[8];
};

/* The file up to its first function's symbol. */
struct file_head {
	Elf_File_Header	elf;
	Elf_Segment	text;
	Elf_Section	sections[NR_SECTIONS];
	struct {
		Elf_Note	header;
		char		owner[4];
		u8		id[ID_SIZE];
	} note;
	Elf_Symbol	no_symbol;
};

struct jit_symbol {
	const char	*name;
	u64		size, offset;
};

static size_t symbol__hash(long key, void *ctx __maybe_unused)
{
	const struct jit_symbol *symbol = (const void *)key;

	return str_hash(symbol->name) + symbol->size;
}

static bool symbol__equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct jit_symbol *a = (const void *)key_a, *b = (const void *)key_b;

	return a->size == b->size && !strcmp(a->name, b->name);
}

void symbol_file__init(struct symbol_file *file)
{
	*file = (struct symbol_file){
		.symbols = STRBUF_INIT, .names = STRBUF_INIT, .end = TEXT_START,
	};
	hashmap__init(&file->distinct, symbol__hash, symbol__equal, NULL);
}

void symbol_file__exit(struct symbol_file *file)
{
	idmap__free(&file->distinct);
	strbuf_release(&file->symbols);
	strbuf_release(&file->names);
}

u64 symbol_file__add(struct symbol_file *file, const char *name, u64 size)
{
	struct jit_symbol key = { name, size, file->end };
	struct jit_symbol *symbol = idmap__find(&file->distinct, (long)&key);
	const Elf_Symbol entry = {
		.st_name = sizeof(struct section_names) + file->names.len,
		.st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = SECTION_TEXT,
		.st_value = file->end, .st_size = size,
	};

	if (symbol)
		return symbol->offset;
	symbol = size < ULONG_MAX / 2 - min_t(u64, file->end, ULONG_MAX / 2) ?
		 malloc(sizeof(*symbol)) : NULL;
	if (!symbol)
		return 0;
	*symbol = key;
	/* On ARM, an odd value would stand for Thumb code. */
	file->end += PERF_ALIGN(size, 16);
	if (strbuf_add(&file->names, name, strlen(name) + 1) ||
	    strbuf_add(&file->symbols, &entry, sizeof(entry)) ||
	    hashmap__add(&file->distinct, symbol, symbol)) {
		free(symbol);
		return 0;
	}
	return symbol->offset;
}

static void describe_sections(const struct symbol_file *file, Elf_Section *sections)
{
	sections[SECTION_TEXT] = (Elf_Section){
		.sh_name = offsetof(struct section_names, text), .sh_type = SHT_NOBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR, .sh_addr = TEXT_START,
		.sh_offset = TEXT_START, .sh_size = file->end - TEXT_START,
	};
	sections[SECTION_NOTE] = (Elf_Section){
		.sh_name = offsetof(struct section_names, note), .sh_type = SHT_NOTE,
		.sh_offset = offsetof(struct file_head, note), .sh_addralign = 4,
		.sh_size = sizeof(((struct file_head *)NULL)->note),
	};
	sections[SECTION_SYMBOLS] = (Elf_Section){
		.sh_name = offsetof(struct section_names, symbols), .sh_type = SHT_SYMTAB,
		.sh_offset = offsetof(struct file_head, no_symbol), .sh_addralign = sizeof(long),
		.sh_size = sizeof(Elf_Symbol) + file->symbols.len,
		.sh_entsize = sizeof(Elf_Symbol), .sh_link = SECTION_NAMES, .sh_info = 1,
	};
	sections[SECTION_NAMES] = (Elf_Section){
		.sh_name = offsetof(struct section_names, names), .sh_type = SHT_STRTAB,
		.sh_offset = sizeof(struct file_head) + file->symbols.len,
		.sh_size = sizeof(struct section_names) + file->names.len,
	};
}

static void describe_file(const struct symbol_file *file, struct file_head *head)
{
	memset(head, 0, sizeof(*head));
	head->elf = __ehdr_start;
	head->elf.e_type = ET_DYN;
	head->elf.e_entry = 0;
	head->elf.e_phoff = offsetof(struct file_head, text);
	head->elf.e_phnum = 1;
	head->elf.e_shoff = offsetof(struct file_head, sections);
	head->elf.e_shentsize = sizeof(Elf_Section);
	head->elf.e_shnum = NR_SECTIONS;
	head->elf.e_shstrndx = SECTION_NAMES;
	head->text = (Elf_Segment){
		.p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_offset = TEXT_START,
		.p_vaddr = TEXT_START, .p_memsz = file->end - TEXT_START, .p_align = 1,
	};
	describe_sections(file, head->sections);
	head->note.header = (Elf_Note){ sizeof(head->note.owner), ID_SIZE, NT_GNU_BUILD_ID };
	memcpy(head->note.owner, ELF_NOTE_GNU, sizeof(head->note.owner));
}

static u64 mix(u64 hash, const struct strbuf *text)
{
	for (size_t i = 0; i < text->len; i++) {
		hash = (hash ^ (u8)text->buf[i]) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 29;
	}
	return hash;
}

int symbol_file__render(const struct symbol_file *file, u64 seed, struct strbuf *out,
			struct build_id *build_id)
{
	static const struct section_names names = {
		"", ".text", ".note.gnu.build-id", ".symtab", ".strtab",
	};
	struct file_head head;
	u64 id[3];

	for (size_t i = 0; i < ARRAY_SIZE(id); i++) {
		seed = mix(mix(seed, &file->names), &file->symbols);
		id[i] = seed;
	}
	describe_file(file, &head);
	memcpy(head.note.id, id, ID_SIZE);
	*build_id = (struct build_id){ .size = ID_SIZE };
	memcpy(build_id->data, id, ID_SIZE);

	if (strbuf_add(out, &head, sizeof(head)) ||
	    strbuf_add(out, file->symbols.buf, file->symbols.len) ||
	    strbuf_add(out, &names, sizeof(names)) ||
	    strbuf_add(out, file->names.buf, file->names.len))
		return -ENOMEM;
	return 0;
}
