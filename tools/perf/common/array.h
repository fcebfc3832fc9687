/* SPDX-License-Identifier: GPL-2.0 */
/* Arrays that grow. perf's realloc_array_as_needed() would leak each array that it replaces. */
#ifndef __PERF_COMMON_ARRAY_H
#define __PERF_COMMON_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/*
 * Makes (*@items)[@index] exist, and updates *@capacity. New items are all zeroes. Returns false,
 * and changes nothing, if memory is short.
 */
#define array__make_room(items, capacity, index) \
	((index) < *(capacity) || \
	 array__grow(items, capacity, 2 * (index) + 2, sizeof(typeof(**(items)))))

static inline bool array__grow(void *items, size_t *capacity, size_t nr, size_t item_size)
{
	char *grown = reallocarray(*(void **)items, nr, item_size);

	if (!grown)
		return false;
	memset(grown + *capacity * item_size, 0, (nr - *capacity) * item_size);
	*(void **)items = grown;
	*capacity = nr;
	return true;
}

#endif /* __PERF_COMMON_ARRAY_H */
