// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sys/mman.h>
#include "common/hash.h"
#include "snapshot/binaries/cache.h"
#include "snapshot/dump/generated.h"
#include "snapshot/dump/replay.h"
#include "snapshot/jit/sampled-code.h"
#include "snapshot/jit/symbol-file.h"
#include "util/event.h"

/* perf inject --jit drops mappings whose names start with "//anon", and makes better ones. */
#define NAME_PREFIX	"//anon/jit-"
#define NAMED		NAME_PREFIX "%u"
#define UNNAMED		NAME_PREFIX "%u-unnamed"

/* What the file's reader has at one sampled address. */
struct shown {
	/* The offset in the symbol file, or 0 for no name; and the record that gave it. */
	u64	offset, time;
	u32	tid;
	/* Its mapping is of generated code. */
	bool	is_generated;
	/* It has had a name; a mapping has come since, which may sort before or after that. */
	bool	was_named, is_unsure;
};

struct named_process {
	struct sampled_code	code;
	struct symbol_file	file;
	/* Its size is 0 unless the file is in the cache. */
	struct build_id		build_id;
	/* For each of @code's addresses. */
	struct shown		*shown;
	/* A reader unties a process's threads from its maps when the leader exits. */
	bool			is_untied;
};

void generated_names__init(struct generated_names *names, struct dump_symbols *symbols,
			   int (*write)(void *ctx, const union perf_event *event), void *ctx)
{
	*names = (struct generated_names){ .symbols = symbols, .write = write, .ctx = ctx };
	idmap__init(&names->processes);
}

#define for_each_process(names, entry, bucket) \
	hashmap__for_each_entry((&(names)->processes), entry, bucket)

void generated_names__exit(struct generated_names *names)
{
	struct hashmap_entry *entry;
	size_t bucket;

	for_each_process(names, entry, bucket) {
		struct named_process *process = entry->pvalue;

		sampled_code__exit(&process->code);
		symbol_file__exit(&process->file);
		free(process->shown);
	}
	idmap__free(&names->processes);
	free(names->event);
}

static void take_log(void *ctx, int fd)
{
	struct generated_names *names = ctx;
	struct named_process *process;
	struct mapped_log *log = mapped_log__new(fd);

	if (!log) {
		dump_symbols__count_unsaved(names->symbols, "the names of generated code", -errno);
		return;
	}
	process = idmap__find_or_add(&names->processes, log->header.pid, sizeof(*process));
	if (!process) {
		mapped_log__delete(log);
		names->err = -ENOMEM;
		return;
	}
	if (!process->code.logs)
		symbol_file__init(&process->file);
	sampled_code__add_log(&process->code, log);
}

static const struct record_origin *origin_of(const struct generated_names *names,
					     const union perf_event *event)
{
	return layout__origin(names->symbols->config->layout, event);
}

/* The process of a sample, if it has a log. */
static struct named_process *sampled_process(const struct generated_names *names,
					     const union perf_event *event)
{
	if (event->header.type != PERF_RECORD_SAMPLE)
		return NULL;
	return idmap__find(&names->processes, origin_of(names, event)->pid);
}

static int find_addresses(struct generated_names *names, const struct view *view)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const union perf_event *event;
	int err = 0;

	while (!err && (event = view_cursor__next(&cursor))) {
		struct named_process *process = sampled_process(names, event);
		const struct map_note *note = (const void *)event;

		dump_pause__wait(names->symbols->config->pause);
		if (process)
			err = sampled_code__add_sample(&process->code, event,
						       origin_of(names, event));
		if (event->header.type != RECORD_MAP_NOTE || !mapping__is_generated(&note->map))
			continue;
		process = idmap__find(&names->processes, note->pid);
		if (process)
			err = sampled_code__add_range(&process->code, note->map.start,
						      note->map.end);
	}
	return err;
}

/* Where the address with that @index is in the symbol file at @time, or 0. */
static u64 offset_of(struct named_process *process, size_t index, u64 time,
		     const struct jit_function **function, bool *doubt)
{
	const struct jit_record *record;
	u64 offset;

	*function = sampled_code__find(&process->code, index, time, doubt);
	if (!*function)
		return 0;
	record = (*function)->record;
	offset = symbol_file__add(&process->file, (*function)->name, record->end - record->start);
	return offset ? offset + process->code.addresses.all[index] - record->start : 0;
}

static void find_functions(struct generated_names *names, const struct view *view)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const union perf_event *event;

	while ((event = view_cursor__next(&cursor))) {
		struct named_process *process = sampled_process(names, event);
		const struct jit_function *function;
		struct sample_words words;
		bool doubt = false;
		size_t index;

		dump_pause__wait(names->symbols->config->pause);
		if (!process || origin_of(names, event)->time < view->start)
			continue;
		words = SAMPLE_WORDS(event, origin_of(names, event));
		while (sampled_code__next(&process->code, &words, &index))
			offset_of(process, index, origin_of(names, event)->time, &function, &doubt);
		names->nr_in_doubt += doubt;
	}
}

static int save_file(struct generated_names *names, struct named_process *process, u32 pid,
		     const struct view *view)
{
	struct strbuf image = STRBUF_INIT;
	struct build_id build_id;
	char name[64];
	int err;

	if (!process->file.symbols.len)
		return 0;
	scnprintf(name, sizeof(name), NAMED, pid);
	err = symbol_file__render(&process->file, view->end ^ (u64)pid << 40, &image, &build_id);
	err = err ?: binary_cache__add_generated(&image, &build_id, names->symbols->refs,
						 names->symbols->reserve);
	strbuf_release(&image);
	dump_symbols__count_unsaved(names->symbols, name, err);
	if (err)
		return 0;
	process->build_id = build_id;
	process->shown = calloc(process->code.addresses.nr, sizeof(*process->shown));
	if (!process->shown)
		return -ENOMEM;
	return dump_symbols__list(names->symbols, name, &build_id, PERF_RECORD_MISC_USER);
}

int generated_names__save(struct generated_names *names, const struct view *view)
{
	const struct dump_config *config = names->symbols->config;
	struct hashmap_entry *entry;
	size_t bucket;
	int err;

	if (config->jit_logs)
		config->jit_logs->each(config->jit_logs, take_log, names);
	if (!hashmap__size(&names->processes))
		return names->err;
	names->event = malloc(sizeof(*names->event) + config->layout->id_size);
	err = names->err ?: names->event ? find_addresses(names, view) : -ENOMEM;
	if (err)
		return err;

	for_each_process(names, entry, bucket) {
		struct named_process *process = entry->pvalue;

		dump_symbols__count_unsaved(names->symbols, "the names of generated code",
					    sampled_code__read_logs(&process->code, view->start));
	}
	find_functions(names, view);
	for_each_process(names, entry, bucket)
		err = err ?: save_file(names, entry->pvalue, entry->key, view);
	return err;
}

static void make_unnamed(struct perf_record_mmap2 *record)
{
	/* A report then shows the addresses as they were. */
	record->pgoff = record->start;
	/* With this flag, a reader would go by a perf map whatever the name. */
	record->flags &= ~MAP_HUGETLB;
	record->maj = 0;
	record->min = 0;
	record->ino = 0;
	record->ino_generation = 0;
	scnprintf(record->filename, sizeof(record->filename), UNNAMED, record->pid);
}

void generated_names__describe(struct generated_names *names, const struct map_note *note,
			       struct perf_record_mmap2 *record)
{
	if (idmap__find(&names->processes, note->pid) && mapping__is_generated(&note->map))
		make_unnamed(record);
}

/* Maps the addresses from index @first to @last, to the symbols that @shown has for them. */
static int write_map(struct generated_names *names, const struct named_process *process,
		     const struct record_origin *from, size_t first, size_t last, u64 lowest)
{
	const u64 *addresses = process->code.addresses.all;
	struct perf_record_mmap2 *record = &names->event->mmap2;
	u64 offset = process->shown[first].offset;

	memset(record, 0, offsetof(struct perf_record_mmap2, filename));
	record->header.type = PERF_RECORD_MMAP2;
	record->header.misc = PERF_RECORD_MISC_USER;
	record->pid = from->pid;
	record->tid = from->tid;
	record->start = lowest;
	record->len = addresses[last] + 1 - lowest;
	record->prot = PROT_READ | PROT_EXEC;
	record->flags = MAP_PRIVATE;
	make_unnamed(record);
	if (offset) {
		record->pgoff = offset - (addresses[first] - lowest);
		scnprintf(record->filename, sizeof(record->filename), NAMED, from->pid);
		mmap2__set_build_id(record, &process->build_id);
	}
	record__finish(names->event, record->filename, names->symbols->config->layout, from);
	return names->write(names->ctx, names->event);
}

static bool is_shown(const struct named_process *process, const struct shown *shown, u64 offset,
		     const struct record_origin *from)
{
	if (!shown->was_named)
		return !offset;
	return shown->offset == offset && !shown->is_unsure && shown->time <= from->time &&
	       (!process->is_untied || shown->tid == from->tid);
}

static bool is_part_of(const struct named_process *process, size_t index,
		       const struct jit_function *function)
{
	u64 address = process->code.addresses.all[index];

	return function && process->shown[index].is_generated &&
	       address >= function->record->start && address < function->record->end;
}

/* Makes the reader have the right name, or none, for the address with that @index. */
static int show(struct generated_names *names, struct named_process *process, size_t index,
		const struct record_origin *from)
{
	const struct jit_addresses *addresses = &process->code.addresses;
	const struct jit_function *function;
	size_t first = index, last = index;
	bool doubt = false;
	u64 offset = offset_of(process, index, from->time, &function, &doubt), lowest;

	if (is_shown(process, &process->shown[index], offset, from))
		return 0;
	function = offset ? function : NULL;
	/* One record serves all of a function's sampled addresses. */
	while (first && is_part_of(process, first - 1, function))
		first--;
	while (last + 1 < addresses->nr && is_part_of(process, last + 1, function))
		last++;
	for (size_t i = first; i <= last; i++) {
		process->shown[i] = (struct shown){
			.offset = offset ? offset + addresses->all[i] - addresses->all[index] : 0,
			.time = from->time, .tid = from->tid,
			.is_generated = true, .was_named = true,
		};
	}
	/* An unwinder looks up the byte before a return address. */
	lowest = addresses->all[first];
	if (function && lowest > function->record->start &&
	    (!first || addresses->all[first - 1] < lowest - 1))
		lowest--;
	return write_map(names, process, from, first, last, lowest);
}

static int show_sample(struct generated_names *names, struct named_process *process,
		       const union perf_event *sample)
{
	const struct record_origin *from = origin_of(names, sample);
	struct sample_words words = SAMPLE_WORDS(sample, from);
	size_t index;
	int err = 0;

	while (!err && sampled_code__next(&process->code, &words, &index)) {
		if (process->shown[index].is_generated)
			err = show(names, process, index, from);
	}
	return err;
}

static void follow_map(struct named_process *process, const struct perf_record_mmap2 *record)
{
	const struct jit_addresses *addresses = &process->code.addresses;
	size_t i = jit_addresses__from(addresses, record->start);

	for (; i < addresses->nr && addresses->all[i] - record->start < record->len; i++) {
		process->shown[i].is_generated = strstarts(record->filename, NAME_PREFIX);
		process->shown[i].is_unsure = true;
	}
}

/* Follows how the replay's own records change what the reader has. */
static void follow(struct generated_names *names, const union perf_event *event)
{
	u32 type = event->header.type;
	struct named_process *process;

	if (type != PERF_RECORD_MMAP2 && type != PERF_RECORD_FORK && type != PERF_RECORD_EXIT)
		return;
	process = idmap__find(&names->processes,
			      type == PERF_RECORD_MMAP2 ? event->mmap2.pid : event->fork.tid);
	if (!process || !process->shown)
		return;
	if (type == PERF_RECORD_MMAP2)
		follow_map(process, &event->mmap2);
	else
		process->is_untied = type == PERF_RECORD_EXIT;
}

int generated_names__write(struct generated_names *names, const union perf_event *event)
{
	struct named_process *process;
	int err = 0;

	if (hashmap__size(&names->processes)) {
		follow(names, event);
		process = sampled_process(names, event);
		if (process && process->shown)
			err = show_sample(names, process, event);
	}
	return err ?: names->write(names->ctx, event);
}
