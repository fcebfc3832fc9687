// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <string.h>
#include <sys/mman.h>
#include "common/hash.h"
#include "snapshot/binaries/binary.h"
#include "snapshot/binaries/cache.h"
#include "snapshot/binaries/reader.h"
#include "snapshot/dump/symbols.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/symbol_conf.h"
#include "util/vdso.h"

#define INSPECTION_TIMEOUT (5ULL * NSEC_PER_SEC)

/* One version of the file at one path. Many inspections may have found it. */
struct used_binary {
	const char			*path;
	/* The error of struct binary_facts, or why there are no facts. */
	int				err;
	/* The latest of those inspections, unless @err is set. */
	const struct binary		*binary;
	bool				needed, counted, left_its_path;
	/* If its own path could mislead a reader, the snapshot names this cached copy. */
	char				*copy_path;
};

static size_t used__hash(long key, void *ctx __maybe_unused)
{
	const struct used_binary *used = (const void *)key;

	return str_hash(used->path);
}

static bool used__equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct used_binary *a = (const void *)key_a, *b = (const void *)key_b;

	if (a->err != b->err || strcmp(a->path, b->path) != 0)
		return false;
	return a->err || !memcmp(&a->binary->facts.version, &b->binary->facts.version,
				 sizeof(struct file_version));
}

void dump_symbols__init(struct dump_symbols *symbols, const struct dump_config *config,
			struct cache_refs *refs)
{
	*symbols = (struct dump_symbols){ .config = config, .refs = refs };
	strbuf_init(&symbols->build_ids, 0);
	idmap__init(&symbols->by_binary);
	hashmap__init(&symbols->distinct, used__hash, used__equal, NULL);
}

void dump_symbols__exit(struct dump_symbols *symbols)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&symbols->distinct), entry, bucket)
		free(((struct used_binary *)entry->pvalue)->copy_path);
	idmap__free(&symbols->distinct);
	hashmap__clear(&symbols->by_binary);
	strbuf_release(&symbols->build_ids);
}

static struct used_binary *findnew_distinct(struct dump_symbols *symbols,
					    const struct used_binary *key)
{
	struct used_binary *used = idmap__find(&symbols->distinct, (long)key);

	if (used) {
		if (!key->err && (key->binary->facts.image || !used->binary->facts.image))
			used->binary = key->binary;
		return used;
	}
	used = memdup(key, sizeof(*key));
	if (used && hashmap__add(&symbols->distinct, used, used)) {
		free(used);
		return NULL;
	}
	return used;
}

/* Waits for the mapping's inspection, and returns its result. NULL for want of memory. */
static struct used_binary *use_binary(struct dump_symbols *symbols, const struct mapping *map)
{
	struct used_binary key = { .path = map->file->name, .err = -ENOMEM };
	struct binary *binary = map->binary;
	struct used_binary *used;

	if (!binary)
		return findnew_distinct(symbols, &key);
	used = idmap__find(&symbols->by_binary, (long)binary);
	if (used)
		return used;

	key.path = binary->place.path;
	key.err = fs_workers__wait(&binary->job, INSPECTION_TIMEOUT) ? binary->facts.err :
								       -ETIMEDOUT;
	key.binary = binary;
	used = findnew_distinct(symbols, &key);
	return used && !hashmap__add(&symbols->by_binary, binary, used) ? used : NULL;
}

/* The note that has the binary: for a file's other segments, that of its code. */
static const struct map_note *subject_of(const struct map_note *note)
{
	return note[note->to_lead].map.file == note->map.file ? &note[note->to_lead] : note;
}

static bool is_binary(const struct map_note *note)
{
	return note->map.binary || (note->map.prot & PROT_EXEC && note->map.file->is_binary);
}

/* 0 if @used has the contents that the note's samples ran. */
static int mismatch(const struct used_binary *used, const struct map_note *note)
{
	const struct binary *binary = note->map.binary;

	if (used->err && used->err != -ENOEXEC)
		return used->err;
	if (binary__is_proven_for(binary, note->map.id))
		return 0;
	return binary_facts__hold_for(&binary->facts, note->map.time, note->first_hit,
				      map_note__last_hit(note)) ? 0 : -ESTALE;
}

static int find_needs(struct dump_symbols *symbols, const struct view *view)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const union perf_event *event;

	while ((event = view_cursor__next(&cursor))) {
		const struct map_note *note = (const void *)event;
		struct used_binary *used;

		dump_pause__wait(symbols->config->pause);
		if (event->header.type == PERF_RECORD_SAMPLE &&
		    (event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
			symbols->kernel_hit = true;
		if (event->header.type != RECORD_MAP_NOTE || !view__needs(view, note))
			continue;
		symbols->vdso_hit |= is_vdso_map(note->map.file->name);
		if (!is_binary(note) || subject_of(note) != note)
			continue;
		used = use_binary(symbols, &note->map);
		if (!used)
			return -ENOMEM;
		used->needed |= !used->err && !mismatch(used, note);
	}
	return 0;
}

void dump_symbols__count_unsaved(struct dump_symbols *symbols, const char *name, int err)
{
	char buf[STRERR_BUFSIZE];

	if (err && !symbols->unsaved.nr++)
		scnprintf(symbols->unsaved.example, sizeof(symbols->unsaved.example), "%.160s: %s",
			  name,
			  err == -ESTALE ? "changed or deleted before its symbols could be read" :
			  err == -ENOBUFS ? "it is gone, and its symbols could not be kept" :
			  err == -ETIMEDOUT ? "its file system does not answer" :
					      str_error_r(-err, buf, sizeof(buf)));
}

static void count_once(struct dump_symbols *symbols, struct used_binary *used, int err)
{
	if (!used->counted)
		dump_symbols__count_unsaved(symbols, used->path, err);
	used->counted |= !!err;
}

int dump_symbols__list(struct dump_symbols *symbols, const char *name,
		       const struct build_id *build_id, u16 cpumode)
{
	static const char padding[sizeof(u64)];
	size_t len = strlen(name), padded = PERF_ALIGN(len + 1, sizeof(u64));
	struct perf_record_header_build_id entry = {
		.header.misc = cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
		.header.size = sizeof(entry) + padded,
		.pid = HOST_KERNEL_ID,
		.size = build_id->size,
	};
	struct strbuf *list = &symbols->build_ids;

	if (!build_id->size)
		return 0;
	memcpy(entry.data, build_id->data, build_id->size);
	if (strbuf_add(list, &entry, sizeof(entry)) || strbuf_add(list, name, len) ||
	    strbuf_add(list, padding, padded - len))
		return -ENOMEM;
	return 0;
}

static int save_binary(struct dump_symbols *symbols, struct used_binary *used, u64 reserve)
{
	const struct binary_facts *facts = &used->binary->facts;
	struct cached_binary entry = {
		.path = used->path, .facts = facts, .reserve = reserve, .refs = symbols->refs,
	};
	struct binary_reader *reader = NULL;
	int err = -ESTALE;

	dump_pause__wait(symbols->config->pause);
	/*
	 * From a file server, take only the symbols: a worker that hangs would keep the mount
	 * busy.
	 */
	if (!facts->remote || !facts->image)
		err = binary_reader__open(&reader, used->binary, &entry.at_its_path);
	used->left_its_path = !entry.at_its_path;

	if (symbols->config->cache_binaries) {
		/* libdw unwinds with whatever file has the name, build id or not. */
		bool by_path = !facts->build_id.size ||
			       (used->left_its_path && symbols->config->user_stacks);

		entry.reader = err ? NULL : reader;
		entry.why_no_reader = err;
		err = binary_cache__add_binary(&entry, by_path ? &used->copy_path : NULL);
		err = err == -ESTALE ? -ENOBUFS : err;
	} else if (used->left_its_path) {
		err = err ?: -ESTALE;
	}
	binary_reader__close(reader);
	count_once(symbols, used, err);
	return dump_symbols__list(symbols, used->copy_path ?: used->path, &facts->build_id,
				  PERF_RECORD_MISC_USER);
}

/* @name is DSO__NAME_KALLSYMS or DSO__NAME_VDSO. */
static int save_kernel_code(struct dump_symbols *symbols, const char *name,
			    const struct build_id *build_id, u64 reserve)
{
	bool is_vdso = is_vdso_map(name);

	dump_pause__wait(symbols->config->pause);
	if (build_id->size && symbols->config->cache_binaries &&
	    (is_vdso || !symbol_conf.kptr_restrict))
		dump_symbols__count_unsaved(symbols, name,
					    symbols->config->is_other_kernel ? -ESTALE :
					    binary_cache__add_kernel(name, build_id, reserve,
								     symbols->refs));
	return dump_symbols__list(symbols, name, build_id,
				  is_vdso ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL);
}

int dump_symbols__save(struct dump_symbols *symbols, const struct view *view)
{
	const struct file_template *template = &symbols->config->template;
	u64 reserve = symbols->reserve;
	int err = find_needs(symbols, view);
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&symbols->distinct), entry, bucket) {
		struct used_binary *used = entry->pvalue;

		if (!err && used->needed)
			err = save_binary(symbols, used, reserve);
	}

	if (!err && symbols->kernel_hit)
		err = save_kernel_code(symbols, DSO__NAME_KALLSYMS, &template->kernel_id, reserve);
	if (!err && symbols->vdso_hit)
		err = save_kernel_code(symbols, DSO__NAME_VDSO, &template->vdso_id, reserve);
	return err;
}

void mmap2__set_build_id(struct perf_record_mmap2 *record, const struct build_id *build_id)
{
	record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->__reserved_1 = 0;
	record->__reserved_2 = 0;
	memset(record->build_id, 0, sizeof(record->build_id));
	memcpy(record->build_id, build_id->data, build_id->size);
	record->build_id_size = build_id->size;
}

/* Returns 0 if a reader will find the contents that the note's samples ran, or no file at all. */
static int check_contents(const struct used_binary *used, const struct map_note *note)
{
	int err = mismatch(used, note);

	if (err || used->err || used->binary->facts.build_id.size || used->copy_path)
		return err;
	return used->left_its_path || !used->needed ? -ESTALE : 0;
}

bool dump_symbols__describe(struct dump_symbols *symbols, const struct map_note *note,
			    struct perf_record_mmap2 *record)
{
	struct used_binary *used;
	int err;

	note = subject_of(note);
	if (!is_binary(note))
		return true;
	used = use_binary(symbols, &note->map);
	err = used ? check_contents(used, note) : -ENOMEM;
	if (err) {
		if (used)
			count_once(symbols, used, err);
		scnprintf(record->filename, sizeof(record->filename), "%s" DELETED_SUFFIX,
			  used ? used->path : note->map.file->name);
		return false;
	}
	if (used->err)
		return true;

	strlcpy(record->filename, used->copy_path ?: used->path, sizeof(record->filename));
	if (used->binary->facts.build_id.size)
		mmap2__set_build_id(record, &used->binary->facts.build_id);
	return true;
}
