/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A binary heap that gives its earliest item first. An item is any struct that starts with a
 * u64 time. The heap is on the path of every sample, so it is inlined for the item's size.
 */
#ifndef __PERF_COMMON_HEAP_H
#define __PERF_COMMON_HEAP_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stdlib.h>
#include <string.h>

/* All zeroes is an empty heap. */
struct heap {
	/* The earliest comes first. */
	void	*items;
	size_t	nr, capacity;
};

/* These take a pointer to an item. The first returns false if memory is short. */
#define heap__push(heap, item)		__heap__push(heap, item, sizeof(*(item)))
#define heap__pop(heap, item)		__heap__pop(heap, item, sizeof(*(item)))
#define heap__replace_first(heap, item)	__heap__replace_first(heap, item, sizeof(*(item)))

/* Returns false if memory is short. Pushes up to @capacity then cannot fail. */
static inline bool heap__reserve(struct heap *heap, size_t capacity, size_t item_size)
{
	void *items = reallocarray(heap->items, capacity, item_size);

	if (items)
		*heap = (struct heap){ items, heap->nr, capacity };
	return items;
}

static inline void heap__exit(struct heap *heap)
{
	free(heap->items);
}

static inline u64 heap__time(const void *item)
{
	return *(const u64 *)item;
}

static __always_inline bool __heap__push(struct heap *heap, const void *item, size_t size)
{
	size_t at = heap->nr;
	char *items;

	if (at == heap->capacity && !heap__reserve(heap, 2 * at + 64, size))
		return false;
	items = heap->items;
	for (; at && heap__time(items + (at - 1) / 2 * size) > heap__time(item); at = (at - 1) / 2)
		memcpy(items + at * size, items + (at - 1) / 2 * size, size);
	memcpy(items + at * size, item, size);
	heap->nr++;
	return true;
}

static __always_inline void __heap__replace_first(struct heap *heap, const void *item, size_t size)
{
	size_t at = 0, nr = heap->nr;
	char *items = heap->items;

	for (size_t child; (child = 2 * at + 1) < nr; at = child) {
		child += child + 1 < nr &&
			 heap__time(items + (child + 1) * size) < heap__time(items + child * size);
		if (heap__time(item) <= heap__time(items + child * size))
			break;
		memcpy(items + at * size, items + child * size, size);
	}
	memcpy(items + at * size, item, size);
}

static __always_inline void __heap__pop(struct heap *heap, void *item, size_t size)
{
	memcpy(item, heap->items, size);
	if (--heap->nr)
		__heap__replace_first(heap, (char *)heap->items + heap->nr * size, size);
}

#endif /* __PERF_COMMON_HEAP_H */
