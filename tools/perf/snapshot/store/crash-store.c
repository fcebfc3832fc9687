// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include "snapshot/store/crash-store.h"

/* Cells may take an eighth of the cap, within these bounds, and come this many at a time. */
#define MIN_CELL_BYTES	(2ULL << 20)
#define MAX_CELL_BYTES	(1ULL << 30)
#define CELLS_AT_ONCE	32

static u64 cell_bytes(u64 cap)
{
	return clamp(cap / 8, (u64)MIN_CELL_BYTES, (u64)MAX_CELL_BYTES) / SLOT_SIZE * SLOT_SIZE;
}

u64 crash_store__size(u64 cap)
{
	return cell_bytes(cap) + cap / SLOT_SIZE * SLOT_SIZE;
}

static void free_cell(struct crash_store *store, u32 index)
{
	store->cells[index].tag = CELL_FREE;
	store->cells[index].next = store->first_free;
	store->first_free = index;
	store->nr_free++;
}

static bool add_cells(struct crash_store *store)
{
	struct store_header *header = (void *)store->cells;
	u32 end = store->nr_cells + CELLS_AT_ONCE;

	if (end > store->max_cells ||
	    !store->claim(store, store->nr_cells * sizeof(struct cell),
			  CELLS_AT_ONCE * sizeof(struct cell)))
		return false;
	for (u32 index = end - 1; index && index >= store->nr_cells; index--)
		free_cell(store, index);
	store->nr_cells = end;
	__atomic_store_n(&header->nr_cells, GUARDED(end), __ATOMIC_RELEASE);
	return true;
}

int crash_store__init(struct crash_store *store, void *mapping, u64 cap)
{
	struct store_header *header = mapping;

	store->cells = mapping;
	store->max_cells = cell_bytes(cap) / sizeof(struct cell);
	store->slots = mapping + cell_bytes(cap);
	store->slots_taken = bitmap_zalloc((int)(cap / SLOT_SIZE));
	if (!store->slots_taken)
		return -ENOMEM;
	if (!add_cells(store))
		return -ENOSPC;
	memcpy(header->magic, STORE_MAGIC, sizeof(header->magic));
	header->version = GUARDED(STORE_VERSION);
	header->pointer_size = GUARDED(sizeof(void *));
	store->max_slots = cap / SLOT_SIZE;
	store->is_open = true;
	return 0;
}

void crash_store__exit(struct crash_store *store)
{
	bitmap_free(store->slots_taken);
	*store = (struct crash_store){};
}

u64 crash_store__top_up(struct crash_store *store)
{
	if (store->is_open && store->nr_free < CELLS_AT_ONCE / 2)
		add_cells(store);
	return store->nr_cells * sizeof(struct cell);
}

/* Free cells are a chain already, so an entry is written along it. */
struct cell_cursor {
	struct cell	*cells, *cell;
	size_t		used;
};

static void append(struct cell_cursor *cursor, const void *data, size_t size)
{
	while (size) {
		size_t part;

		if (cursor->used == sizeof(cursor->cell->data)) {
			cursor->cell = &cursor->cells[cursor->cell->next];
			cursor->cell->tag = CELL_TAIL;
			cursor->used = 0;
		}
		part = min_t(size_t, size, (sizeof(cursor->cell->data) - cursor->used));
		memcpy(cursor->cell->data + cursor->used, data, part);
		cursor->used += part;
		data += part;
		size -= part;
	}
}

bool crash_store__put(struct crash_store *store, u32 *handle, const struct new_entry *entry)
{
	struct entry_header header = {
		.type = entry->type, .size = entry->fixed_size + entry->rest_size,
		.key = entry->key, .serial = ++store->serial,
	};
	u32 nr = DIV_ROUND_UP(sizeof(header) + header.size, sizeof(store->cells->data)), head;
	struct cell_cursor cursor = { .cells = store->cells };

	if (!store->is_open)
		return false;
	while (store->nr_free < nr) {
		if (!add_cells(store)) {
			store->nr_misses++;
			return false;
		}
	}
	checksum__add(&header.sum, &header.sum + 1, sizeof(header) - sizeof(header.sum));
	checksum__add(&header.sum, entry->fixed, entry->fixed_size);
	checksum__add(&header.sum, entry->rest, entry->rest_size);

	head = store->first_free;
	cursor.cell = &store->cells[head];
	append(&cursor, &header, sizeof(header));
	append(&cursor, entry->fixed, entry->fixed_size);
	append(&cursor, entry->rest, entry->rest_size);
	store->first_free = cursor.cell->next;
	store->nr_free -= nr;
	cursor.cell->next = 0;
	__atomic_store_n(&store->cells[head].tag, CELL_HEAD, __ATOMIC_RELEASE);

	crash_store__remove(store, handle);
	*handle = head;
	return true;
}

void crash_store__remove(struct crash_store *store, u32 *handle)
{
	u32 index = *handle, next;

	*handle = 0;
	if (!store->is_open || !index)
		return;
	/* After all that came before, and before any of its bytes is used again. */
	__atomic_store_n(&store->cells[index].tag, CELL_FREE, __ATOMIC_RELEASE);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	for (; index; index = next) {
		next = store->cells[index].next;
		free_cell(store, index);
	}
}

void *crash_store__take_slot(struct crash_store *store)
{
	unsigned long index;
	void *slot;

	if (!store->is_open)
		return NULL;
	index = find_first_zero_bit(store->slots_taken, store->max_slots);
	slot = store->slots + index * SLOT_SIZE;
	if (index >= store->max_slots ||
	    !store->claim(store, crash_store__offset(store, slot), SLOT_SIZE)) {
		store->nr_misses++;
		return NULL;
	}
	__set_bit(index, store->slots_taken);
	return slot;
}

void crash_store__free_slot(struct crash_store *store, void *slot)
{
	__clear_bit(((char *)slot - store->slots) / SLOT_SIZE, store->slots_taken);
	if (store->is_open)
		store->release(store, crash_store__offset(store, slot), SLOT_SIZE);
}
