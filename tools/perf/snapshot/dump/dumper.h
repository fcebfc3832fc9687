/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which snapshot is written next, starts a thread to write it, and tells those who wait
 * for it. There is one dump at a time. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_DUMP_DUMPER_H
#define __PERF_SNAPSHOT_DUMP_DUMPER_H

#include "common/loop.h"
#include "snapshot/binaries/binary-holder.h"
#include "snapshot/dump/dump.h"
#include "snapshot/dump/idle.h"
#include "snapshot/jit/follower.h"

/* Someone who waits for snapshots to be written. */
struct dump_request {
	struct list_head	node;
	/* The snapshots that it still waits for. */
	u64			*ids;
	unsigned int		nr_ids;
	/*
	 * For each snapshot: its @path or an @error, and perhaps a @warning. At the last call
	 * @nr_ids is 0, and the request may be freed.
	 */
	void			(*result)(struct dump_request *request, const char *path,
					  const char *error, const char *warning);
};

struct dumper {
	/* An eventfd, which a dump's thread signals as it ends. */
	struct watch		finished;
	struct snapshot_queue	*queue;
	struct binary_holder	*holder;
	/* Set by the caller, after dumper__init(). */
	struct jit_follower	*jit;
	const struct dump_config *config;
	struct list_head	requests;
	/* Optional: called when a file is durable. Set it after dumper__init(). */
	void			(*written)(struct dumper *dumper, const struct snapshot *snap,
					   const char *path);
	/* The recorder is about to exit: write at normal priority, and only once. */
	bool			final;
	/* Never quiet without --snapshot-dump=idle. */
	struct idle_meter	load;

	/* The dump under way, if @snap is set. */
	struct snapshot		*snap;
	/* It was started only because the CPUs were quiet, so it pauses when they are not. */
	bool			can_wait;
	struct dump_pause	pause;
	u64			started;
	pid_t			tid;
	struct dump_result	result;
	int			err;

	/* The thread runs no dump, but dumper__trim() with these names. */
	bool			is_trimming;
	struct strbuf		spared;

	/* After a failure, nothing is written unasked before this time. */
	u64			retry_at, backoff;
	int			last_err;

	u64			nr_written, nr_errors, nr_rotated, nr_unsaved, nr_in_doubt;
	/* With --snapshot-disk: the owner's files and the group's, as of the last dump of each. */
	u64			disk_used[2], nr_oversized;
	char			last_error[512];
};

int dumper__init(struct dumper *dumper, struct snapshot_queue *queue, struct binary_holder *holder,
		 struct dump_config *config, struct loop *loop);
/* No dump may be under way. It does nothing to a zeroed struct. */
void dumper__exit(struct dumper *dumper);

/*
 * Asks for @ids, which must be queued, or for all if there are none. The queue must not be
 * empty. Returns 0 or -ENOMEM.
 */
int dumper__request(struct dumper *dumper, struct dump_request *request, const u64 *ids,
		    unsigned int nr_ids);
/* The request gets no more calls. Its snapshots are still written. */
void dumper__forget(struct dump_request *request);
void dumper__want_all(struct dumper *dumper);
/* At exit: asks for all snapshots, at normal priority, since whoever stops the recorder waits. */
void dumper__finish(struct dumper *dumper);
/*
 * For each tick with --snapshot-dump=idle. @stat_fd is /proc/stat, and @starved_at is when CPU
 * pressure was last over a trigger's limit.
 */
void dumper__read_load(struct dumper *dumper, int stat_fd, u64 starved_at, u64 now);
/* Starts the next dump if one is due, or pauses or resumes the one under way. */
void dumper__advance(struct dumper *dumper);
/*
 * With @config->trims_later, and unless busy: has a thread remove the files beyond
 * --switch-max-files. Put the names of those that are in use in @spared first, each with its NUL.
 */
void dumper__trim(struct dumper *dumper);
/* Describes the dump under way in @buf. Returns false unless it has been running for a while. */
bool dumper__progress(const struct dumper *dumper, char *buf, size_t size);

static inline bool dumper__is_busy(const struct dumper *dumper)
{
	return dumper->snap || dumper->is_trimming;
}

/* The snapshot that is being written, or NULL if there is none or its dump is paused. */
static inline const struct snapshot *dumper__writing(const struct dumper *dumper)
{
	return dumper->pause.paused ? NULL : dumper->snap;
}

#endif /* __PERF_SNAPSHOT_DUMP_DUMPER_H */
