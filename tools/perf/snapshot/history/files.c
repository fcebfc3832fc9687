// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <string.h>
#include "common/hash.h"
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/store/crash-store.h"

static size_t file__hash(long key, void *ctx __maybe_unused)
{
	const struct mapped_file *file = (const void *)key;

	return file->id.ino ?: str_hash(file->name);
}

static bool file__equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct mapped_file *a = (const void *)key_a, *b = (const void *)key_b;

	return !memcmp(&a->id, &b->id, sizeof(a->id)) && !strcmp(a->name, b->name);
}

static size_t file__size(const char *name)
{
	return sizeof(struct mapped_file) + strlen(name) + 1;
}

void mapped_files__init(struct mapped_files *files, struct budget *budget,
			struct crash_store *crash, struct binary_binder *binder)
{
	*files = (struct mapped_files){ .budget = budget, .crash = crash, .binder = binder };
	hashmap__init(&files->current, file__hash, file__equal, NULL);
	INIT_LIST_HEAD(&files->crowded);
	binder->budget = budget;
	binder->crash = crash;
}

static struct mapped_file *add_file(struct mapped_files *files, const struct mapped_file *key)
{
	size_t size = file__size(key->name);
	struct mapped_file *file = budget__zalloc(files->budget, size);

	if (!file)
		return NULL;
	file->id = key->id;
	file->name = memcpy(file + 1, key->name, size - sizeof(*file));
	if (hashmap__add(&files->current, file, file)) {
		budget__free(files->budget, file, size);
		return NULL;
	}
	return file;
}

bool mapped_file__is_jit_dump(const struct mapped_file *file)
{
	const char *base = strrchr(file->name, '/');

	return base && strstarts(base, "/jit-") && strstr(base, ".dump");
}

/* These names stand for a process's own memory, which a dump must not copy to a disk. */
static bool is_on_disk(const struct mapped_file *file)
{
	static const char *const memory[] = { "/memfd:", "/SYSV", "/dev/zero", "/anon_hugepage" };

	for (size_t i = 0; i < ARRAY_SIZE(memory); i++) {
		if (strstarts(file->name, memory[i]))
			return false;
	}
	return file->id.ino && file->name[0] == '/';
}

struct mapped_file *mapped_files__get(struct mapped_files *files, const struct file_id *id,
				      const char *name, bool as_code)
{
	struct mapped_file key = { .id = *id, .name = name };
	struct mapped_file *file = idmap__find(&files->current, (long)&key);

	file = file ?: add_file(files, &key);
	if (!file)
		return NULL;
	if (as_code && !file->is_binary)
		file->is_binary = is_on_disk(file) && !mapped_file__is_jit_dump(file);
	file->refs++;
	return file;
}

void mapped_file__store(struct mapped_file *file, struct crash_store *crash)
{
	struct stored_file stored = {
		file->id.maj, file->id.min, file->id.ino, file->id.ino_generation, file->is_binary,
	};

	if (file->stored || !crash->is_open)
		return;
	crash_store__put(crash, &file->stored, &(struct new_entry){
		ENTRY__FILE, (unsigned long)file, ENTRY_FIXED(&stored),
		.rest = file->name, .rest_size = strlen(file->name) + 1,
	});
}

void mapped_files__put(struct mapped_files *files, struct mapped_file *file)
{
	if (--file->refs)
		return;
	crash_store__remove(files->crash, &file->stored);
	hashmap__delete(&files->current, file, NULL, NULL);
	budget__free(files->budget, file, file__size(file->name));
}
