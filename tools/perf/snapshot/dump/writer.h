/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_WRITER_H
#define __PERF_SNAPSHOT_DUMP_WRITER_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include <sys/types.h>
#include "snapshot/dump/dump.h"
#include "snapshot/dump/gate.h"
#include "common/loop.h"

struct snapshot_queue;

/* Someone who waits for snapshots to be written. */
struct dump_request {
	struct list_head	node;
	/* Those still awaited. */
	u64			*ids;
	unsigned int		nr_ids;
	/* For each snapshot: its @path or an @error, and perhaps a @warning. */
	void			(*result)(struct dump_request *request, const char *path,
					  const char *error, const char *warning);
	/* After the last result. May free the request. */
	void			(*done)(struct dump_request *request);
};

/* Decides which snapshot is written next, and writes it on a thread of its own. */
struct writer {
	struct watch		finished;
	struct snapshot_queue	*queue;
	const struct dump_setup	*setup;
	struct list_head	requests;
	/* The recorder is about to exit: write at normal priority, and only once. */
	bool			final;
	/* With --snapshot-dump=idle: the CPUs are quiet. */
	bool			quiet;

	/* The dump under way, if @snap is set. */
	struct snapshot		*snap;
	/* It was started only because they were. */
	bool			can_wait;
	struct gate		gate;
	u64			started;
	pid_t			tid;
	struct dump_result	result;
	int			err;

	/* After a failure, nothing is written unasked before this time. */
	u64			retry_at, backoff;
	int			last_err;

	u64			nr_written, nr_errors, nr_rotated, nr_unsaved;
	char			last_error[512];
};

int writer__init(struct writer *writer, struct snapshot_queue *queue,
		 const struct dump_setup *setup, struct loop *loop);
void writer__exit(struct writer *writer);

int writer__request(struct writer *writer, struct dump_request *request, const u64 *ids,
		    unsigned int nr_ids);
void writer__forget(struct dump_request *request);
void writer__want_all(struct writer *writer);
void writer__finish(struct writer *writer);
void writer__advance(struct writer *writer);
bool writer__progress(const struct writer *writer, char *buf, size_t size);

#endif /* __PERF_SNAPSHOT_DUMP_WRITER_H */
