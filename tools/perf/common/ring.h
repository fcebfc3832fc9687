/* SPDX-License-Identifier: GPL-2.0 */
/* Reading from the data of a kernel ring buffer, whose size is a power of two. */
#ifndef __PERF_COMMON_RING_H
#define __PERF_COMMON_RING_H

#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <string.h>

/* Records are padded to eight bytes, so no aligned word of one wraps. */
static inline const void *ring_data__at(const char *data, size_t size, u64 position)
{
	return data + (position & (size - 1));
}

static inline void *ring_data__copy(const char *data, size_t size, u64 position, void *to,
				    size_t len)
{
	size_t at = position & (size - 1), first = min(len, size - at);

	memcpy(mempcpy(to, data + at, first), data, len - first);
	return to;
}

/* The record at @position. One that wraps is put together in @whole. */
static inline const void *ring_data__record(const char *data, size_t size, u64 position,
					    void *whole)
{
	const struct perf_event_header *header = ring_data__at(data, size, position);

	if ((const char *)header + header->size <= data + size)
		return header;
	return ring_data__copy(data, size, position, whole, header->size);
}

#endif /* __PERF_COMMON_RING_H */
