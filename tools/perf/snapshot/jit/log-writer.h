/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a log into a file of the store, and keeps all logs within their share of the memory cap.
 * One log may take half of what the others leave. At that size it sheds the names that no held
 * sample can need, and then its oldest. A writer belongs to one worker at a time.
 */
#ifndef __PERF_SNAPSHOT_JIT_LOG_WRITER_H
#define __PERF_SNAPSHOT_JIT_LOG_WRITER_H

#include <pthread.h>
#include "snapshot/jit/log.h"
#include "snapshot/store/side-files.h"

struct jit_log_writer {
	/* The caller sets the pid, the flags and the times. The size is 0 until it is opened. */
	struct jit_log_header	header;
	/* No sample from before this time is held. */
	u64			floor;
	/* A name is missing for want of memory, so the log must end here. */
	bool			has_failed;

	/* The rest is private. The lock guards @file and its header against a dump. */
	pthread_mutex_t		lock;
	struct side_file	file;
	u64			charged;
	char			*buffer;
	size_t			buffered;
};

/* Sets how many files may be open. */
void jit_logs__init(unsigned long max_open);
/* Any thread may call these two. The first sets the bytes for all logs, and returns those used. */
u64 jit_logs__allow(u64 memory);
/* The names that were dropped although a sample might have needed them. */
u64 jit_logs__nr_dropped(void);

void jit_log_writer__init(struct jit_log_writer *writer, u32 pid, u32 flags, u64 since);
void jit_log_writer__exit(struct jit_log_writer *writer);
/* Makes the file, unless it exists. Returns false if there are too many. */
bool jit_log_writer__open(struct jit_log_writer *writer);
/* Takes the type, the addresses and the times from @record. @size is not 0. */
void jit_log_writer__add(struct jit_log_writer *writer, const struct jit_record *record,
			 const void *data, size_t size);
/* Makes the records so far count, and the header. */
void jit_log_writer__commit(struct jit_log_writer *writer);
/* For any thread: calls @take with the file, if there is one. */
void jit_log_writer__lend(struct jit_log_writer *writer, void (*take)(void *ctx, int fd),
			  void *ctx);

#endif /* __PERF_SNAPSHOT_JIT_LOG_WRITER_H */
