// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "snapshot/history/files.h"
#include "snapshot/history/kernel-names.h"
#include "snapshot/recover/chunks.h"

/* Stands for a file whose entry is missing. */
static struct mapped_file unknown_file = { .name = "[unknown]" };

static size_t least_size(const struct record_layout *layout, u32 type)
{
	switch (type) {
	case PERF_RECORD_SAMPLE:
		return layout->sample_offset + sizeof(struct record_origin);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return sizeof(struct perf_record_fork) + layout->id_size;
	case PERF_RECORD_COMM:
		return offsetof(struct perf_record_comm, comm) + sizeof(u64) + layout->id_size;
	case PERF_RECORD_LOST:
		return sizeof(struct perf_record_lost) + layout->id_size;
	default:
		return sizeof(struct perf_event_header) + layout->id_size;
	}
}

/* A note that only helps another comes right before it, with no other record in between. */
static bool is_sound_map_note(const struct map_note *note, size_t left)
{
	const struct map_note *next = note + 1;

	if (note->header.size != sizeof(*note))
		return false;
	return !note->to_lead || (left >= 2 * sizeof(*note) &&
				  next->header.type == RECORD_MAP_NOTE &&
				  next->to_lead == note->to_lead - 1);
}

static bool is_sound(const struct record_layout *layout, const void *record, size_t left)
{
	const struct perf_event_header *header = record;
	const struct task_note *task = record;

	if (left < sizeof(*header) || header->size > left || header->size % sizeof(u64))
		return false;
	if (header->type == RECORD_MAP_NOTE)
		return is_sound_map_note(record, left);
	if (header->type == RECORD_RUN)
		return header->size == sizeof(*header) + PERF_ALIGN(header->misc, sizeof(u64));
	if (header->type == RECORD_TASK_NOTE)
		return header->size == sizeof(*task) && !task->comm[TASK_NAME_LEN - 1];
	return header->type < PERF_RECORD_USER_TYPE_START &&
	       header->size >= least_size(layout, header->type);
}

static bool is_whole(const struct record_layout *layout, const char *data,
		     const struct stored_chunk *stored)
{
	const union perf_event *event;
	struct checksum sum = {};

	for_each_record(event, data, stored->used) {
		struct map_note note;

		if (!is_sound(layout, event, data + stored->used - (const char *)event))
			return false;
		if (event->header.type != RECORD_MAP_NOTE) {
			checksum__add(&sum, event, event->header.size);
			continue;
		}
		memcpy(&note, event, sizeof(note));
		note.last_hit = note.first_hit;
		checksum__add(&sum, &note, sizeof(note));
	}
	return checksum__equal(&sum, &stored->sum);
}

/* The size of the records in its first @used bytes, once unpacked, or -1 if one is not sound. */
static s64 unpacked_size(struct chunk *chunk, size_t used)
{
	const struct view view = { .first = chunk, .last = chunk, .last_used = used };
	struct view_cursor cursor = VIEW_CURSOR(&view);
	const union perf_event *event;

	while ((event = view_cursor__next(&cursor))) {
		if (event->header.type < RECORD_TASK_NOTE &&
		    !is_sound(chunk->layout, event, event->header.size))
			return -1;
	}
	return cursor.has_failed ? -1 : (s64)cursor.bytes;
}

/* A chunk has a slot to itself, so that mending one's notes cannot spoil another. */
static bool takes_slot(const struct chunk_loader *loader, const struct stored_chunk *stored,
		       unsigned long *taken)
{
	return stored->offset < loader->size && stored->used <= loader->size - stored->offset &&
	       !(stored->offset % sizeof(u64)) &&
	       stored->offset % SLOT_SIZE + stored->used <= SLOT_SIZE &&
	       !__test_and_set_bit(stored->offset / SLOT_SIZE, taken);
}

static int load_file(struct store_entry *entry)
{
	const struct stored_file *stored = (const void *)entry->data;
	struct mapped_file *file;
	const char *name;

	if (!store_entry__strings(entry, sizeof(*stored), &name, 1) || strlen(name) >= PATH_MAX)
		return 0;
	file = malloc(sizeof(*file));
	if (!file)
		return -ENOMEM;
	*file = (struct mapped_file){
		.id = { stored->maj, stored->min, stored->ino, stored->ino_generation },
		.is_binary = stored->is_binary && *name == '/', .name = name,
	};
	entry->object = file;
	return 0;
}

static int load_names(struct store_entry *entry)
{
	size_t size = entry->header.size;
	const union perf_event *event;
	struct kernel_names *set;

	for_each_record(event, entry->data, size) {
		size_t left = entry->data + size - (const char *)event;

		if (left < sizeof(event->header) || event->header.size > left ||
		    !event->header.size || event->header.size % sizeof(u64) ||
		    (event->header.type != PERF_RECORD_KSYMBOL &&
		     event->header.type != PERF_RECORD_CGROUP))
			return 0;
	}
	set = calloc(1, sizeof(*set) + size);
	if (!set)
		return -ENOMEM;
	set->size = size;
	memcpy(set->records, entry->data, size);
	entry->object = set;
	return 0;
}

static void *object_of(const struct chunk_loader *loader, enum entry_type type, u64 key)
{
	const struct store_entry *entry = store_entries__find(loader->entries, type, key, 0);

	return entry ? entry->object : NULL;
}

/* For what must be there. */
static void *needed_object(struct chunk_loader *loader, enum entry_type type, u64 key)
{
	void *object = object_of(loader, type, key);

	loader->entries->damaged |= !object;
	return object;
}

static void mend_note(struct chunk_loader *loader, struct map_note *note)
{
	struct mapping *map = &note->map;
	u64 key = (unsigned long)map->binary;

	map->file = needed_object(loader, ENTRY__FILE, (unsigned long)map->file) ?: &unknown_file;
	map->binary = key && *map->file->name == '/' ? loader->bind(loader, key, note) : NULL;
}

static int load_chunk(struct chunk_loader *loader, struct store_entry *entry, unsigned long *taken,
		      u64 *bytes)
{
	const struct stored_chunk *stored = (const void *)entry->data;
	const union perf_event *event;
	struct chunk *chunk;
	s64 size;

	if (entry->header.size < sizeof(*stored) || !takes_slot(loader, stored, taken) ||
	    !is_whole(loader->layout, loader->file + stored->offset, stored)) {
		loader->entries->damaged = true;
		return 0;
	}
	chunk = malloc(sizeof(*chunk));
	if (!chunk)
		return -ENOMEM;
	*chunk = (struct chunk){
		.seq = entry->header.key, .data = loader->file + stored->offset,
		.used = stored->used, .before.bytes = *bytes, .layout = loader->layout,
	};
	size = unpacked_size(chunk, chunk->used);
	if (size < 0) {
		loader->entries->damaged = true;
		free(chunk);
		return 0;
	}
	*bytes += size;
	entry->object = chunk;
	list_add_tail(&chunk->node, &loader->chunks);

	if (stored->names)
		chunk->names = needed_object(loader, ENTRY__KERNEL_NAMES, stored->names);
	for_each_record(event, chunk->data, chunk->used) {
		if (event->header.type == RECORD_MAP_NOTE)
			mend_note(loader, (void *)event);
	}
	return 0;
}

int chunk_loader__load(struct chunk_loader *loader)
{
	size_t nr_slots = loader->size / SLOT_SIZE + 1;
	unsigned long *taken = calloc(BITS_TO_LONGS(nr_slots), sizeof(*taken));
	int err = taken ? 0 : -ENOMEM;
	struct store_entry *entry;
	u64 bytes = 0;

	INIT_LIST_HEAD(&loader->chunks);
	store_entries__for_each(loader->entries, entry, ENTRY__FILE)
		err = err ?: load_file(entry);
	store_entries__for_each(loader->entries, entry, ENTRY__KERNEL_NAMES)
		err = err ?: load_names(entry);
	store_entries__for_each(loader->entries, entry, ENTRY__CHUNK)
		err = err ?: load_chunk(loader, entry, taken, &bytes);
	free(taken);
	return err;
}

void chunk_loader__exit(struct chunk_loader *loader)
{
	static const enum entry_type ours[] = { ENTRY__FILE, ENTRY__KERNEL_NAMES, ENTRY__CHUNK };
	struct store_entry *entry;

	for (size_t i = 0; i < ARRAY_SIZE(ours); i++) {
		store_entries__for_each(loader->entries, entry, ours[i])
			zfree(&entry->object);
	}
}

/* The end of the last record that is within @size bytes. */
static size_t whole_records(const struct chunk *chunk, u64 size)
{
	const union perf_event *event;

	for_each_record(event, chunk->data, chunk->used) {
		size_t offset = (const char *)event - chunk->data;

		if (offset + event->header.size > size)
			return offset;
	}
	return chunk->used;
}

u64 chunk_loader__view(const struct chunk_loader *loader, const struct stored_view *stored,
		       struct view *view)
{
	u64 nr_missing = stored->first && stored->first <= stored->last ?
			 stored->last - stored->first + 1 : 0;
	struct chunk *chunk;

	*view = (struct view){
		.start = stored->start, .end = stored->end, .lost_at_end = stored->lost_at_end,
	};
	list_for_each_entry(chunk, &loader->chunks, node) {
		if (!nr_missing || chunk->seq < stored->first || chunk->seq > stored->last)
			continue;
		/* An empty one at the start would leave the view with no bytes to count. */
		view->first = view->first && view->first->used ? view->first : chunk;
		view->last = chunk;
		nr_missing--;
	}
	if (!view->last)
		return nr_missing;

	view->last_used = view->last->used;
	if (view->last->seq == stored->last) {
		view->last_used = whole_records(view->last, stored->last_used);
		nr_missing += view->last_used < stored->last_used;
	}
	view->after.bytes = view->last->before.bytes + unpacked_size(view->last, view->last_used);
	return nr_missing;
}
