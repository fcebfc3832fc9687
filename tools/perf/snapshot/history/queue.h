/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The snapshots in memory, and what gives way when there is no room for another: the policy of
 * --snapshot-full. It makes no system calls. Main thread only.
 *
 * A snapshot's aftermath is the time of --snapshot-after, for which it goes on growing after
 * its take.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_QUEUE_H
#define __PERF_SNAPSHOT_HISTORY_QUEUE_H

#include "common/clock.h"
#include "common/label.h"
#include "snapshot/history/history.h"

#define QUEUE_MAX_LENGTH	1024
/* The longest name of a trigger. */
#define TRIGGER_MAX		15

enum queue_full {
	QUEUE_FULL__DUMP,
	QUEUE_FULL__DROP_OLDEST,
	QUEUE_FULL__REFUSE,
	QUEUE_FULL__MAX,
};

extern const char *const queue_full_names[QUEUE_FULL__MAX];

/* What set a snapshot off. The texts are printable. */
struct take {
	const char		*trigger;
	char			cause[256];
	char			label[LABEL_MAX + 1];
	/* It was asked for by a user of --snapshot-group, and not by the recorder's owner. */
	bool			by_group;
};

struct snapshot {
	struct list_head	node;
	/* The view is open during the aftermath. */
	struct view		view;
	u64			id;
	struct take		take;
	/* The moment of the take, by the samples' clock and by the time of day. */
	u64			time, wall_time;
	/* The CPUs or cgroups that were not recorded for some of its time, or an empty string. */
	char			gap[128];
	/* What it holds, once snapshot__counts() has found that for good. */
	struct record_counts	counts;
	bool			is_counted;
	/* Someone asked for it to be written. */
	bool			wanted;
	bool			writing;
	/* Its last write failed. */
	bool			failed;
	/* Its entry in the store. */
	u32			stored;
};

struct snapshot_queue {
	/* Oldest first. */
	struct list_head	snapshots;
	unsigned int		length, max_length;
	/* The part of @length that --snapshot-group took. It has @max_length places of its own. */
	unsigned int		nr_by_group;
	/* How long each snapshot goes on after its take. */
	u64			aftermath;
	/* When the next aftermath ends, or NEVER. */
	u64			deadline;
	enum queue_full		when_full;
	struct history		*history;
	/* @nr_taken is also the last id given out. */
	u64			nr_taken, nr_refused, nr_pushed_out, nr_dropped, nr_cut_short;
};

#define snapshot_queue__for_each(queue, snap) list_for_each_entry(snap, &(queue)->snapshots, node)

/* Makes it outlive the recorder. History must have been stored as far as its view goes. */
void snapshot__store(struct snapshot *snap, struct history *history);
struct record_counts snapshot__counts(struct snapshot *snap, const struct history *history);

/* Adds a snapshot of the window, or returns NULL with the reason in @refusal. */
struct snapshot *snapshot_queue__take(struct snapshot_queue *queue, u64 now, bool by_group,
				      const char **refusal);
/* Adds one whatever the limits say, and with no aftermath. NULL if malloc() fails. */
struct snapshot *snapshot_queue__add(struct snapshot_queue *queue, u64 now);
/* Extends the open snapshots to @now. Call it whenever history has grown, and at the deadline. */
void snapshot_queue__follow(struct snapshot_queue *queue, u64 now);
void snapshot_queue__end_aftermaths(struct snapshot_queue *queue);
void snapshot_queue__remove(struct snapshot_queue *queue, struct snapshot *snap);
struct snapshot *snapshot_queue__find(struct snapshot_queue *queue, u64 id);
/* Whether places or memory are so short that a dump must not pause. */
bool snapshot_queue__is_pressed(const struct snapshot_queue *queue);
/* The snapshot to write unasked, while there is still room to record in, or NULL. */
struct snapshot *snapshot_queue__overflow(struct snapshot_queue *queue);
/* At the memory cap: drops a snapshot or cuts the window. False if nothing is left to give up. */
bool snapshot_queue__reclaim(struct snapshot_queue *queue);

#endif /* __PERF_SNAPSHOT_HISTORY_QUEUE_H */
