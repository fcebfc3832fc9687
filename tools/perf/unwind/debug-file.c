// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <linux/zalloc.h>
#include "unwind/debug-file.h"
#include "unwind/elf-file.h"

/* Bounds the recursion in a damaged file. */
#define MAX_NESTING 1024

/* The code from @start up to @end belongs to @die, which is a unit or a function. */
struct range {
	u64 start, end;
	Dwarf_Die die;
	/* Of a unit, once one of its ranges has been searched. */
	struct unit *unit;
};

struct range_index {
	struct range *ranges;
	size_t count, capacity;
};

struct unit {
	/* With split DWARF, this is in another file than the unit's lines. */
	Dwarf_Die die;
	struct range_index functions;
	bool has_nested_functions;
	struct unit *next;
};

struct debug_file {
	struct elf_file file;
	struct stat opened;
	struct range_index units;
	struct unit *loaded_units;
};

/* The way from the innermost inlined call at @address out to the function. */
struct search {
	u64 address;
	Dwarf_Die *unit;
	/* Where the next frame is. */
	const char *source;
	int line;
	inline_frame_fn fn;
	void *arg;
};

static void range_index__add(struct range_index *index, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		/* The linker gives code that it has discarded the address 0. */
		if (!start || start >= end)
			continue;
		if (index->count == index->capacity) {
			size_t capacity = 2 * index->capacity + 16;
			struct range *ranges = realloc(index->ranges, capacity * sizeof(*ranges));

			if (!ranges)
				return;
			index->ranges = ranges;
			index->capacity = capacity;
		}
		index->ranges[index->count++] = (struct range){ start, end, *die, NULL };
	}
}

static int compare_starts(const void *a, const void *b)
{
	const struct range *x = a, *y = b;

	return (x->start > y->start) - (x->start < y->start);
}

static void range_index__sort(struct range_index *index)
{
	if (index->count)
		qsort(index->ranges, index->count, sizeof(struct range), compare_starts);
}

static int compare_address(const void *key, const void *element)
{
	const struct range *range = element;
	u64 address = *(const u64 *)key;

	return (address >= range->end) - (address < range->start);
}

static struct range *range_index__find(const struct range_index *index, u64 address)
{
	if (!index->count)
		return NULL;
	return bsearch(&address, index->ranges, index->count, sizeof(struct range),
		       compare_address);
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING limits the depth */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			range_index__add(&unit->functions, &die);
		if (tag == DW_TAG_namespace || unit->has_nested_functions)
			index_functions(unit, &die, depth + 1);
	} while (!dwarf_siblingof(&die, &die));
}

static void unit__index(struct unit *unit)
{
	unit->functions.count = 0;
	index_functions(unit, &unit->die, 0);
	range_index__sort(&unit->functions);
}

/* Few functions are described inside types or other functions, and those are slow to search. */
static struct range *unit__find_function(struct unit *unit, u64 address)
{
	struct range *function = range_index__find(&unit->functions, address);

	if (function || unit->has_nested_functions)
		return function;
	unit->has_nested_functions = true;
	unit__index(unit);
	return range_index__find(&unit->functions, address);
}

static struct unit *load_unit(struct debug_file *file, struct range *range)
{
	struct unit *unit = zalloc(sizeof(*unit));
	Dwarf_Die split;
	u8 type;

	if (!unit)
		return NULL;
	unit->next = file->loaded_units;
	file->loaded_units = unit;
	unit->die = range->die;
	if (!dwarf_cu_info(range->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
	    type == DW_UT_skeleton && split.cu)
		unit->die = split;
	unit__index(unit);

	for (size_t i = 0; i < file->units.count; i++) {
		if (file->units.ranges[i].die.cu == range->die.cu)
			file->units.ranges[i].unit = unit;
	}
	return unit;
}

static const char *string_attribute(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attr;

	return dwarf_formstring(dwarf_attr_integrate(die, name, &attr));
}

static void emit_frame(struct search *search, const char *function)
{
	const char *source = search->source;
	char path[PATH_MAX];

	if (source && source[0] != '/') {
		const char *folder = string_attribute(search->unit, DW_AT_comp_dir);

		if (folder && snprintf(path, sizeof(path), "%s/%s", folder, source) < PATH_MAX)
			source = path;
	}
	search->fn(search->arg, function, source, search->line);
}

static const char *function_name(Dwarf_Die *die)
{
	return string_attribute(die, DW_AT_linkage_name) ?:
	       string_attribute(die, DW_AT_MIPS_linkage_name) ?:
	       string_attribute(die, DW_AT_name) ?: "??";
}

static void move_to_call_site(struct search *search, Dwarf_Die *call)
{
	Dwarf_Attribute attr;
	Dwarf_Files *files;
	Dwarf_Word number;

	search->source = NULL;
	search->line = 0;
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attr), &number) &&
	    !dwarf_getsrcfiles(search->unit, &files, NULL))
		search->source = dwarf_filesrc(files, number, NULL, NULL);
	if (!dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attr), &number))
		search->line = number;
}

/* Returns whether there were any inlined calls at the address below @parent. */
/* NOLINTNEXTLINE(misc-no-recursion): MAX_NESTING limits the depth */
static bool emit_inlined_calls(struct search *search, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > MAX_NESTING || dwarf_child(parent, &die))
		return false;
	do {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, search->address) > 0) {
			emit_inlined_calls(search, &die, depth + 1);
			emit_frame(search, function_name(&die));
			move_to_call_site(search, &die);
			return true;
		}
		/* A block's own addresses need not cover those of the calls in it. */
		if (tag == DW_TAG_lexical_block && emit_inlined_calls(search, &die, depth + 1))
			return true;
	} while (!dwarf_siblingof(&die, &die));
	return false;
}

void debug_file__visit_frames(struct debug_file *file, u64 address, inline_frame_fn fn,
			      void *arg)
{
	struct search search = { .address = address, .fn = fn, .arg = arg };
	struct range *range = range_index__find(&file->units, address), *function;
	Dwarf_Line *line;

	if (!range || (!range->unit && !load_unit(file, range)))
		return;
	search.unit = &range->unit->die;
	line = dwarf_getsrc_die(&range->die, address);
	if (line && !dwarf_lineno(line, &search.line))
		search.source = dwarf_linesrc(line, NULL, NULL);

	function = unit__find_function(range->unit, address);
	if (function)
		emit_inlined_calls(&search, &function->die, 0);
	emit_frame(&search, NULL);
}

/* .debug_aranges would serve, but clang does not write it. */
static void index_units(struct debug_file *file)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(file->file.dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		if (die.cu)
			range_index__add(&file->units, &die);
	}
	range_index__sort(&file->units);
}

static int load(struct debug_file *file)
{
	static const char *const sections[] = {
		"info", "abbrev", "addr", "line", "line_str", "ranges", "rnglists", "str",
		"str_offsets", NULL
	};
	GElf_Ehdr header;

	if (!gelf_getehdr(file->file.elf, &header) || header.e_type == ET_REL)
		return -ENOTSUP;
	elf_file__load_dwarf(&file->file, sections);
	if (!file->file.dwarf || fstat(file->file.fd, &file->opened))
		return -ENOENT;
	index_units(file);
	return 0;
}

int debug_file__open(struct dso *dso, const char *path, struct debug_file **result)
{
	struct debug_file *file = zalloc(sizeof(*file));
	int err = file ? elf_file__open(&file->file, dso, path, ELF_C_READ_MMAP) : -ENOMEM;

	if (!err)
		err = load(file);
	if (err)
		debug_file__close(file);
	else
		*result = file;
	return err;
}

void debug_file__close(struct debug_file *file)
{
	if (!file)
		return;
	while (file->loaded_units) {
		struct unit *unit = file->loaded_units;

		file->loaded_units = unit->next;
		free(unit->functions.ranges);
		free(unit);
	}
	free(file->units.ranges);
	elf_file__close(&file->file);
	free(file);
}

bool debug_file__was_overwritten(const struct debug_file *file)
{
	struct stat now;

	return fstat(file->file.fd, &now) || now.st_size != file->opened.st_size ||
	       now.st_mtim.tv_sec != file->opened.st_mtim.tv_sec ||
	       now.st_mtim.tv_nsec != file->opened.st_mtim.tv_nsec;
}
