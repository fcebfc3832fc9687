/* SPDX-License-Identifier: GPL-2.0 */
/* The format of a batch file, for its reader and writer. See Documentation/batch-file.md. */
#ifndef __PERF_STAT_BATCH_FILE_FORMAT_H
#define __PERF_STAT_BATCH_FILE_FORMAT_H

#include <errno.h>
#include "stat/batch/batch.h"
#include "util/strbuf.h"

#define BATCH_MAGIC		"PERFBATCH\n"
#define BATCH_VERSION		2
/* A block starts with its type, then the size and the CRC-32 of what follows. */
#define BLOCK_HEADER_SIZE	9
#define BLOCK_MAX		(16U << 20)
#define VARINT_MAX		10
#define NR_LABEL_SLOTS		256
/* A block of losses has this many counters before its text, and any others after it. */
#define NR_FIRST_LOSSES		9
#define FULL_SHARE		10000

enum block_type {
	BLOCK__COLUMNS	= 'C',
	BLOCK__ROWS	= 'R',
	BLOCK__LOSSES	= 'L',
	BLOCK__CLOCK	= 'T',
	BLOCK__END	= 'E',
};

enum row_flag {
	ROW__KIND	= 3,
	ROW__LABEL_SLOT	= 1 << 2,
	ROW__LABEL_TEXT	= 1 << 3,
	ROW__TID	= 1 << 4,
	ROW__SHARES	= 1 << 5,
	ROW__PROBE_NS	= 1 << 6,
	ROW__KNOWN	= (1 << 7) - 1,
};

struct batch_column {
	char	*name, *unit;
	/* Multiplies a count into that unit. */
	double	scale;
	/* Not stored. A report sets it if the user has asked for this column. */
	bool	is_shown;
};

struct batch_value {
	/* Scaled up, if the event was multiplexed. */
	u64	count;
	/* The part of the batch in which it counted, out of FULL_SHARE. 0 means no count. */
	u32	share;
};

/* The fields that a row leaves out if they are unchanged. Writer and reader each keep these. */
struct row_context {
	char	labels[NR_LABEL_SLOTS][LABEL_MAX + 1];
	u8	slot;
	u32	tid, probe_ns;
	u64	start;
};

static inline u8 *varint__put(u8 *at, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = value | 0x80;
	*at++ = value;
	return at;
}

/* Returns 0 or -ENOMEM. Unlike strbuf_add(), it puts no NUL at the end. */
static inline int varint__append(struct strbuf *to, u64 value)
{
	if (to->alloc - to->len <= VARINT_MAX && strbuf_grow(to, VARINT_MAX))
		return -ENOMEM;
	to->len = varint__put((u8 *)to->buf + to->len, value) - (u8 *)to->buf;
	return 0;
}

/* A position in a block. After an error, @bad is set and reads give zeros. */
struct cursor {
	const u8	*at, *end;
	bool		bad;
};

static inline size_t cursor__left(const struct cursor *in)
{
	return in->end - in->at;
}

static inline u64 varint__get(struct cursor *in)
{
	u64 value = 0;

	for (int shift = 0; shift < 64 && in->at < in->end; shift += 7) {
		u8 byte = *in->at++;

		value |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	in->bad = true;
	in->at = in->end;
	return 0;
}

#endif /* __PERF_STAT_BATCH_FILE_FORMAT_H */
