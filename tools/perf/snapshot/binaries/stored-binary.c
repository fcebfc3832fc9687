// SPDX-License-Identifier: GPL-2.0
#include <linux/err.h>
#include <linux/kernel.h>
#include <string.h>
#include "snapshot/binaries/inspect.h"
#include "snapshot/binaries/stored-binary.h"
#include "snapshot/binaries/symbol-image.h"

struct stored_build_id build_id__to_stored(const struct build_id *build_id)
{
	struct stored_build_id stored = { .size = build_id->size };

	memcpy(stored.data, build_id->data, sizeof(stored.data));
	return stored;
}

struct build_id build_id__from_stored(const struct stored_build_id *stored)
{
	struct build_id build_id = { .size = min_t(u32, stored->size, sizeof(stored->data)) };

	memcpy(build_id.data, stored->data, sizeof(stored->data));
	return build_id;
}

void binary__store(struct binary *binary, struct crash_store *crash)
{
	const struct binary_facts *facts = &binary->facts;
	const struct file_version *version = &facts->version;
	const struct binary_user *user = &binary->place.user;
	struct stored_binary stored = {
		.error = -facts->err,
		.flags = (binary->place.unique ? BINARY__UNIQUE : 0) |
			 (facts->copies_on_write ? BINARY__COPIES_ON_WRITE : 0) |
			 (facts->remote ? BINARY__REMOTE : 0),
		.build_id = build_id__to_stored(&facts->build_id),
		.dev = version->dev, .ino = version->ino, .size = version->size,
		.mtime = version->mtime, .ctime = version->ctime,
		.changed = facts->changed, .margin = facts->margin,
		.pid = user->pid, .ancestor = user->ancestor,
		.start = user->start, .end = user->end,
	};
	u64 proven[BINARY_MAX_USERS];

	if (facts->image)
		stored.symbols = facts->image->stored;
	for (unsigned int i = 0; i < binary->nr_users; i++)
		proven[i] = binary->users[i].mapping_id;
	crash_store__put(crash, &binary->stored, &(struct new_entry){
		ENTRY__BINARY, (unsigned long)binary, ENTRY_FIXED(&stored),
		.rest = proven, .rest_size = binary->nr_users * sizeof(*proven),
	});
}

bool binary__restore(struct binary *binary, const struct store_entry *entry, int dir_fd)
{
	const struct stored_binary *stored = (const void *)entry->data;
	const u64 *proven = (const u64 *)(stored + 1);
	struct binary_facts *facts = &binary->facts;

	*facts = (struct binary_facts){
		.err = -(int)min_t(u32, stored->error, MAX_ERRNO),
		.build_id = build_id__from_stored(&stored->build_id),
		.version = { stored->dev, stored->ino, stored->size, stored->mtime, stored->ctime },
		.changed = stored->changed, .margin = stored->margin,
		.copies_on_write = stored->flags & BINARY__COPIES_ON_WRITE,
		.remote = stored->flags & BINARY__REMOTE,
	};
	binary->place.unique = stored->flags & BINARY__UNIQUE;
	binary->place.user = (struct binary_user){
		.pid = stored->pid, .ancestor = stored->ancestor,
		.start = stored->start, .end = stored->end,
	};
	for (size_t i = 0; i < (entry->header.size - sizeof(*stored)) / sizeof(*proven); i++)
		binary__add_user(binary, &(struct binary_user){ .mapping_id = proven[i] });
	binary->job.done = true;

	if (stored->symbols.number)
		facts->image = symbol_image__recover(dir_fd, &stored->symbols, facts);
	return facts->image || !stored->symbols.number;
}
