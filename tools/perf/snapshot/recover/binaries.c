// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "common/hash.h"
#include "snapshot/binaries/inspect.h"
#include "snapshot/binaries/locate.h"
#include "snapshot/binaries/stored-binary.h"
#include "snapshot/recover/binaries.h"

static struct binary *add_binary(struct found_binaries *binaries, u64 key, struct mapped_file *file)
{
	struct store_entries *entries = binaries->loader.entries;
	const struct store_entry *entry = store_entries__find(entries, ENTRY__BINARY, key,
							      sizeof(struct stored_binary));
	struct binary *binary = binary__new(file, binaries->clock, false);

	if (!binary)
		return NULL;
	if (hashmap__add(&binaries->by_key, (long)key, binary)) {
		binary->job.destroy(&binary->job);
		return NULL;
	}
	if (entry && !binary__restore(binary, entry, binaries->dir_fd))
		entries->damaged = true;
	return binary;
}

static struct binary *bind_note(struct chunk_loader *loader, u64 key, const struct map_note *note)
{
	struct found_binaries *binaries = container_of(loader, struct found_binaries, loader);
	const struct mapping *map = &note->map;
	struct binary *binary = idmap__find(&binaries->by_key, (long)key) ?:
				add_binary(binaries, key, map->file);

	if (binary && !binary->job.done && !binary__is_proven_for(binary, map->id))
		binary__add_user(binary, &(struct binary_user){
			.pid = note->pid, .mapping_id = map->id, .start = map->start,
			.end = map->end, .mapped = map->time, .needed = note->first_hit,
		});
	return binary;
}

void found_binaries__init(struct found_binaries *binaries)
{
	binaries->loader.bind = bind_note;
	idmap__init(&binaries->by_key);
}

void found_binaries__inspect(struct found_binaries *binaries, bool may_inspect)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&binaries->by_key), entry, bucket) {
		struct binary *binary = entry->pvalue;

		if (binary->job.done)
			continue;
		if (may_inspect) {
			fs_workers__add(&binary->job, binary_place__dev(&binary->place));
		} else {
			binary->facts.err = -ESTALE;
			binary->job.done = true;
		}
	}
}

void found_binaries__exit(struct found_binaries *binaries)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&binaries->by_key), entry, bucket)
		fs_workers__drop(&((struct binary *)entry->pvalue)->job);
	hashmap__clear(&binaries->by_key);
}
