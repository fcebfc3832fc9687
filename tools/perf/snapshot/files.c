// SPDX-License-Identifier: GPL-2.0
/* One object for each mapped file, however many processes map it. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/event.h>
#include <string.h>
#include <sys/mman.h>
#include "snapshot/budget.h"
#include "snapshot/files.h"
#include "common/hash.h"

static size_t file__hash(long key, void *ctx __maybe_unused)
{
	const struct mapped_file *file = (const void *)key;

	return file->ino ?: str_hash(file->name);
}

static bool file__equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct mapped_file *a = (const void *)key_a, *b = (const void *)key_b;

	return a->ino == b->ino && a->ino_generation == b->ino_generation &&
	       a->maj == b->maj && a->min == b->min && !strcmp(a->name, b->name);
}

static size_t file__size(const char *name)
{
	return sizeof(struct mapped_file) + strlen(name) + 1;
}

void mapped_files__init(struct mapped_files *files, struct budget *budget,
			struct file_holder *holder)
{
	hashmap__init(&files->current, file__hash, file__equal, NULL);
	files->budget = budget;
	files->holder = holder;
}

void mapped_files__exit(struct mapped_files *files)
{
	hashmap__clear(&files->current);
}

static struct mapped_file *file__new(struct budget *budget, const struct perf_record_mmap2 *map)
{
	struct mapped_file *file = budget__zalloc(budget, file__size(map->filename));

	if (!file)
		return NULL;
	file->maj = map->maj;
	file->min = map->min;
	file->ino = map->ino;
	file->ino_generation = map->ino_generation;
	memcpy(file->name, map->filename, strlen(map->filename) + 1);
	return file;
}

/* A memfd is a process's memory, which a dump has no business putting on disk. */
static bool is_binary(const struct perf_record_mmap2 *map)
{
	static const char *const memory[] = { "/memfd:", "/SYSV", "/dev/zero", "/anon_hugepage" };

	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		if (strstarts(map->filename, memory[i]))
			return false;
	}
	return (map->prot & PROT_EXEC) && map->ino && map->filename[0] == '/';
}

struct mapped_file *mapped_files__get(struct mapped_files *files,
				      const struct perf_record_mmap2 *map, u64 time)
{
	struct mapped_file *file = file__new(files->budget, map), *known;
	struct file_holder *holder = files->holder;

	if (!file)
		return NULL;

	known = idmap__find(&files->current, (long)file);
	if (known && (!known->binary || holder->share(holder, known->binary, map, time))) {
		budget__free(files->budget, file, file__size(file->name));
		file = known;
	} else if (hashmap__set(&files->current, file, file, NULL, NULL)) {
		budget__free(files->budget, file, file__size(file->name));
		return NULL;
	}

	if (!file->binary && is_binary(map))
		__atomic_store_n(&file->binary, holder->hold(holder, map, time), __ATOMIC_RELEASE);
	file->refs++;
	return file;
}

void mapped_files__put(struct mapped_files *files, struct mapped_file *file)
{
	if (--file->refs)
		return;

	/* Newer contents may have taken its place. */
	if (idmap__find(&files->current, (long)file) == file)
		hashmap__delete(&files->current, file, NULL, NULL);
	if (file->binary)
		files->holder->release(files->holder, file->binary);
	budget__free(files->budget, file, file__size(file->name));
}
