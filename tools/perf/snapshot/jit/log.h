/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A log is the recorder's copy of one perf map or jitdump file, with the times at which its names
 * came and went. It holds all that a dump needs, and refers to nothing else. This is its layout,
 * and its reader, which trusts nothing and makes no system calls.
 *
 * Logs outlive their recorder, so a change to the layout needs a new JIT_LOG_VERSION.
 */
#ifndef __PERF_SNAPSHOT_JIT_LOG_H
#define __PERF_SNAPSHOT_JIT_LOG_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

#define JIT_LOG_VERSION 1

/* It is the copy of a jitdump file; it has JIT_RECORD__MOVE; its oldest names were dropped. */
#define JIT_LOG__JITDUMP	1
#define JIT_LOG__MOVES		2
#define JIT_LOG__LOSSY		4

/* The only part that is ever rewritten. All times are by the samples' clock. */
struct jit_log_header {
	/* The CRC-32 of the rest of this struct. */
	u32	crc;
	u32	version, pid, flags;
	/* It is for the samples of @pid from @since to @checked. */
	u64	since, checked;
	/* The bytes of the header and of the records that count. */
	u64	size;
};

enum jit_record_kind {
	/* A string follows. It is empty if there is code whose name is unknown. */
	JIT_RECORD__NAME = 1,
	/* The same, from a list of the code that existed at @by. */
	JIT_RECORD__LISTED,
	/* The code's old address follows, as a u64. */
	JIT_RECORD__MOVE,
	/* No earlier name holds from @by on. */
	JIT_RECORD__CLEAR,
};

/* Code came to be at these addresses, at some time from @after to @by. */
struct jit_record {
	/* The CRC-32 of the rest of the record. */
	u32	crc;
	/* The size includes @data, and is a multiple of 8. */
	u16	type, size;
	u64	start, end;
	u64	after, by;
	char	data[];
};

void jit_log_header__seal(struct jit_log_header *header);
/* Completes @record, which has room for @data and its padding. */
void jit_record__seal(struct jit_record *record, const void *data, size_t size);

/* The part of a log that is whole. */
struct jit_log {
	struct jit_log_header	header;
	const char		*records, *end;
	size_t			nr_records;
	/* Some of it is not whole, and @header.checked is early enough to allow for that. */
	bool			damaged;
};

/* @file is aligned to 8 bytes. Returns false if it does not start with a log's header. */
bool jit_log__read(struct jit_log *log, const void *file, size_t size);

#define jit_log__for_each(log, record)							\
	for ((record) = (const void *)(log)->records; (const char *)(record) < (log)->end;	\
	     (record) = (const void *)(record) + (record)->size)

/* Where a dump gets the logs: from a live recorder, or from a dead one's store. */
struct jit_logs {
	/* Calls @take for each log. The descriptor is valid only during the call. It may wait. */
	void	(*each)(struct jit_logs *logs, void (*take)(void *ctx, int fd), void *ctx);
};

#endif /* __PERF_SNAPSHOT_JIT_LOG_H */
