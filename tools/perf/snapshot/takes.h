/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes snapshots of a recording: for requests, for signals and for the triggers, which it owns.
 * A take reads the rings and marks a stretch of history. It touches no disk. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_TAKES_H
#define __PERF_SNAPSHOT_TAKES_H

#include "snapshot/recording.h"
#include "snapshot/take-log.h"
#include "snapshot/trigger/triggers.h"

struct takes {
	struct recording	*recording;
	struct triggers		triggers;
	/* Takes by --snapshot-group are refused before this time, and counted. */
	u64			group_wait_until, nr_group_too_soon;
	/* The last unanswered take was refused, and the log has said so. */
	bool			refusal_shown;
	struct take_log		log;
};

/* Arms the triggers, and prints what goes wrong. End with triggers__exit() either way. */
int takes__init(struct takes *takes, struct recording *recording, const struct trigger_opts *opts,
		struct loop *loop);

/* Returns the snapshot's id, or 0 and the reason in @error. Prints nothing. */
u64 takes__take(struct takes *takes, const struct take *take, char *error, size_t size);
/* For a take whose caller waits for no answer. It logs only the first of a run of refusals. */
bool takes__take_unanswered(struct takes *takes, const struct take *take);
/* At exit: adds a snapshot of the window that ends at @now, even to a full queue. */
void takes__take_last(struct takes *takes, const char *trigger, u64 now);

#endif /* __PERF_SNAPSHOT_TAKES_H */
