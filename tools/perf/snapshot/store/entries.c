// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "common/array.h"
#include "snapshot/store/entries.h"

struct cell_area {
	const struct cell	*cells;
	size_t			nr;
	/* Entries share no cells. This bounds the work that a file which has them do can cause. */
	size_t			unread;
};

static bool is_guarded(u64 number)
{
	return number == GUARDED(number);
}

static int find_cells(struct store_entries *entries, struct cell_area *area, size_t size)
{
	const struct store_header *header = (const void *)area->cells;
	size_t most = size / sizeof(struct cell);

	if (!most) {
		entries->damaged = true;
		return 0;
	}
	if ((is_guarded(header->version) && (u32)header->version != STORE_VERSION) ||
	    (is_guarded(header->pointer_size) && (u32)header->pointer_size != sizeof(void *)))
		return -EPROTO;

	area->nr = min_t(u64, (u32)header->nr_cells, most);
	entries->damaged = memcmp(header->magic, STORE_MAGIC, sizeof(header->magic)) ||
			   !is_guarded(header->version) || !is_guarded(header->pointer_size) ||
			   header->nr_cells != GUARDED(area->nr);
	/* The cells that were never used are all zeroes. */
	if (!is_guarded(header->nr_cells)) {
		for (area->nr = 1; area->nr < most && area->cells[area->nr].tag; area->nr++)
			;
	}
	area->unread = area->nr;
	return 0;
}

static bool copy_chain(struct cell_area *area, const struct cell *cell, char *to, size_t size)
{
	while (area->unread) {
		size_t part = min_t(size_t, size, sizeof(cell->data));

		area->unread--;
		memcpy(to, cell->data, part);
		to += part;
		size -= part;
		if (!size)
			return true;
		if (!cell->next || cell->next >= area->nr)
			return false;
		cell = &area->cells[cell->next];
		if (cell->tag != CELL_TAIL)
			return false;
	}
	return false;
}

/* Returns 0, -EINVAL if it is not whole, or -ENOMEM. */
static int read_entry(struct store_entries *entries, struct cell_area *area,
		      const struct cell *head)
{
	struct entry_header header;
	struct store_entry *entry;
	struct checksum sum = {};
	size_t size;

	memcpy(&header, head->data, sizeof(header));
	if (header.size / sizeof(head->data) >= area->unread)
		return -EINVAL;
	if (!array__make_room(&entries->all, &entries->capacity, entries->nr))
		return -ENOMEM;
	entry = calloc(1, sizeof(*entry) + header.size + 1);
	if (!entry)
		return -ENOMEM;

	size = sizeof(header) + header.size;
	if (copy_chain(area, head, (char *)entry + offsetof(struct store_entry, header), size)) {
		checksum__add(&sum, &entry->header.sum + 1, size - sizeof(sum));
		if (checksum__equal(&sum, &header.sum)) {
			entries->all[entries->nr++] = entry;
			return 0;
		}
	}
	free(entry);
	return -EINVAL;
}

static int by_key(const void *left, const void *right)
{
	const struct entry_header *a = &(*(struct store_entry *const *)left)->header;
	const struct entry_header *b = &(*(struct store_entry *const *)right)->header;

	if (a->type != b->type)
		return a->type < b->type ? -1 : 1;
	return (a->key > b->key) - (a->key < b->key);
}

/* A recorder that died as it replaced an entry has left both. */
static void keep_latest(struct store_entries *entries)
{
	struct store_entry **all = entries->all;
	size_t nr = 0;

	for (size_t i = 0; i < entries->nr; i++) {
		if (!nr || by_key(&all[nr - 1], &all[i])) {
			all[nr++] = all[i];
		} else if (all[i]->header.serial > all[nr - 1]->header.serial) {
			free(all[nr - 1]);
			all[nr - 1] = all[i];
		} else {
			free(all[i]);
		}
	}
	entries->nr = nr;
}

int store_entries__read(struct store_entries *entries, const void *file, size_t size)
{
	struct cell_area area = { .cells = file };
	int err;

	*entries = (struct store_entries){};
	err = find_cells(entries, &area, size);
	for (size_t i = 1; !err && i < area.nr; i++) {
		const struct cell *cell = &area.cells[i];

		if (cell->tag == CELL_FREE || cell->tag == CELL_TAIL)
			continue;
		err = cell->tag == CELL_HEAD ? read_entry(entries, &area, cell) : -EINVAL;
		entries->damaged |= err == -EINVAL;
		err = err == -EINVAL ? 0 : err;
	}
	if (entries->nr)
		qsort(entries->all, entries->nr, sizeof(void *), by_key);
	keep_latest(entries);
	return err;
}

void store_entries__exit(struct store_entries *entries)
{
	while (entries->nr)
		free(entries->all[--entries->nr]);
	free(entries->all);
}

struct store_entry *store_entries__find(const struct store_entries *entries, enum entry_type type,
					u64 key, size_t min_size)
{
	const struct store_entry wanted = { .header = { .type = type, .key = key } };
	const struct store_entry *pointer = &wanted;
	struct store_entry **found = NULL;

	if (entries->nr)
		found = bsearch(&pointer, entries->all, entries->nr, sizeof(void *), by_key);
	return found && (*found)->header.size >= min_size ? *found : NULL;
}

struct store_entry *store_entries__next(const struct store_entries *entries, enum entry_type type,
					size_t *index)
{
	while (*index < entries->nr) {
		struct store_entry *entry = entries->all[(*index)++];

		if (entry->header.type == type)
			return entry;
	}
	return NULL;
}

bool store_entry__strings(const struct store_entry *entry, size_t offset, const char **strings,
			  int nr)
{
	for (int i = 0; i < nr; i++) {
		if (offset >= entry->header.size)
			return false;
		strings[i] = entry->data + offset;
		offset += strlen(strings[i]) + 1;
	}
	return true;
}
