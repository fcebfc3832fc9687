// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/chunk.h"
#include "snapshot/history/files.h"
#include "snapshot/history/kernel-names.h"

/* Chunks are stored as they are, so their notes are a part of the store's format. */
#define NOTE_FIELD(field, offset) \
	_Static_assert(offsetof(struct map_note, field) == (offset), "needs a new STORE_VERSION")

NOTE_FIELD(last_hit, 24);
NOTE_FIELD(map.binary, 32 + sizeof(long));
NOTE_FIELD(map.id, 64 + 2 * sizeof(long));
NOTE_FIELD(map.misc, 70 + 3 * sizeof(long));
_Static_assert(sizeof(struct task_note) == 40 && sizeof(struct map_note) == 88 + 2 * sizeof(long),
	       "needs a new STORE_VERSION");

/* A chunk that the store has no room for works as well, but does not outlive the recorder. */
struct chunk *chunk__new(struct mapped_files *files)
{
	struct chunk *chunk;

	if (!budget__has_room(files->budget, CHUNK_SIZE))
		return NULL;
	chunk = crash_store__take_slot(files->crash) ?: malloc(CHUNK_SIZE);
	if (chunk)
		files->budget->chunks += CHUNK_SIZE;
	return chunk;
}

void chunk__free(struct chunk *chunk, struct mapped_files *files)
{
	files->budget->chunks -= CHUNK_SIZE;
	if (crash_store__offset(files->crash, chunk))
		crash_store__free_slot(files->crash, chunk);
	else
		free(chunk);
}

void chunk__store(struct chunk *chunk, struct crash_store *crash)
{
	struct kernel_names *names = chunk->names;
	struct stored_chunk stored = {
		.offset = crash_store__offset(crash, chunk->data), .used = chunk->used,
		.names = (unsigned long)names, .sum = chunk->sum,
	};

	if (!stored.offset || (chunk->stored && chunk->stored_used == chunk->used))
		return;
	if (names && !names->stored)
		crash_store__put(crash, &names->stored, &(struct new_entry){
			ENTRY__KERNEL_NAMES, stored.names,
			.rest = names->records, .rest_size = names->size,
		});
	if (crash_store__put(crash, &chunk->stored,
			     &(struct new_entry){ ENTRY__CHUNK, chunk->seq, ENTRY_FIXED(&stored) }))
		chunk->stored_used = chunk->used;
}
