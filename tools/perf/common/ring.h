/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reader's position in one of the kernel's ring buffers. Unlike libperf's
 * perf_mmap__read_event(), it can look at a record without taking it, and it touches the
 * kernel's control page only when asked to. A copy of a cursor reads ahead of the original.
 */
#ifndef __PERF_COMMON_RING_H
#define __PERF_COMMON_RING_H

#include <linux/kernel.h>
#include <linux/ring_buffer.h>
#include <string.h>

struct ring_cursor {
	struct perf_event_mmap_page	*page;
	const char			*data;
	/* A power of two. */
	u64				size;
	/* The unread records are from @tail to @head. Neither wraps. */
	u64				head, tail;
};

/* Makes what the kernel has written until now readable. Returns how many bytes are unread. */
static inline u64 ring_cursor__refresh(struct ring_cursor *cursor)
{
	cursor->head = ring_buffer_read_head(cursor->page);
	return cursor->head - cursor->tail;
}

/* Lets the kernel overwrite what has been read. */
static inline void ring_cursor__release(const struct ring_cursor *cursor)
{
	ring_buffer_write_tail(cursor->page, cursor->tail);
}

static inline bool ring_cursor__is_empty(const struct ring_cursor *cursor)
{
	return cursor->tail == cursor->head;
}

/* The word at @offset in the next record. Records are padded to eight bytes, so no word wraps. */
static inline const void *ring_cursor__at(const struct ring_cursor *cursor, size_t offset)
{
	return cursor->data + ((cursor->tail + offset) & (cursor->size - 1));
}

/* Copies @len bytes from @offset in the next record. Returns @to. */
static inline void *ring_cursor__copy(const struct ring_cursor *cursor, size_t offset, void *to,
				      size_t len)
{
	const char *from = ring_cursor__at(cursor, offset);
	size_t first = min(len, (size_t)(cursor->data + cursor->size - from));

	memcpy(mempcpy(to, from, first), cursor->data, len - first);
	return to;
}

/* The next record, or NULL. If it wraps around the ring's end, it is put together in @whole. */
static inline const void *ring_cursor__peek(const struct ring_cursor *cursor, void *whole)
{
	const struct perf_event_header *header = ring_cursor__at(cursor, 0);

	if (ring_cursor__is_empty(cursor))
		return NULL;
	if ((const char *)header + header->size <= cursor->data + cursor->size)
		return header;
	return ring_cursor__copy(cursor, 0, whole, header->size);
}

/* Moves past the next record, which must be there. */
static inline void ring_cursor__skip(struct ring_cursor *cursor)
{
	const struct perf_event_header *header = ring_cursor__at(cursor, 0);

	cursor->tail += header->size;
}

#endif /* __PERF_COMMON_RING_H */
