/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the ticks of one group on one CPU into the rows of the time grid. */
#ifndef __PERF_STAT_LEADER_ALIGNER_H
#define __PERF_STAT_LEADER_ALIGNER_H

#include <linux/perf_event.h>
#include "common/ring.h"
#include "stat/leader/row.h"

#define TICK_SAMPLE_TYPE	(PERF_SAMPLE_TIME | PERF_SAMPLE_READ)
#define TICK_READ_FORMAT	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | \
				 PERF_FORMAT_TOTAL_TIME_RUNNING)

/* The body of a leader's sample. From @nr on it is also what read() gives. */
struct tick {
	u64	time, nr, ena, run, leader;
	u64	values[];
};

struct aligner_member {
	/* Its place in a row. */
	size_t			cell;
	bool			on;
	/* @latest is the last tick's counts plus @base. */
	struct stat_cell	latest, base;
};

struct aligner {
	/* It has no page if the events are read with read(). */
	struct ring_cursor	ring;
	/* Where the ring was seen to be full. */
	u64			full_at;
	/* Ticks from read(), which wait for their row. */
	char			*queue;
	unsigned int		first_queued, nr_queued;

	/* The time between ticks. */
	u64			step;
	/* For a group that takes turns on the PMU: the CPU's group that does not. */
	const struct aligner	*primary;
	/* Optional. May change the members' bases for the first tick after a throttling. */
	void			(*recover)(struct aligner *aligner, const struct tick *tick);
	size_t			nr;
	struct aligner_member	*members;

	struct tick		*last, *next;
	/* A row from this time on must have a tick. One before it that has none gets @undue. */
	u64			due_from;
	enum tick_mark		idle_mark;
	/* Why none has come since the last one, and the same for after the next. */
	enum tick_mark		gap_mark, next_gap_mark;
	/* @fresh: the row at hand has a tick. @shown: the row before had one. */
	bool			has_tick, filled, throttled, needs_recovery;
	/* The least distance of a tick from the grid, since its user reset it. */
	u64			skew;
};

static inline size_t tick__size(size_t nr)
{
	return sizeof(struct tick) + nr * sizeof(u64);
}

/* How long after its time a row may still get a tick. */
u64 aligner__max_delay(u64 step);

int aligner__init(struct aligner *aligner, size_t nr, u64 step);
void aligner__exit(struct aligner *aligner);
void aligner__set_ring(struct aligner *aligner, void *page, const void *data, size_t size);
/* Looks how far the kernel has written. False if there is nothing to read. */
bool aligner__poll(struct aligner *aligner);
/* Lets the kernel overwrite what has been read. Seldom, as that cache line is the writer's. */
void aligner__release(struct aligner *aligner);
void aligner__queue(struct aligner *aligner, const struct tick *tick);

/* Takes the ticks of the row at @time, whose grace must be over. */
void aligner__advance(struct aligner *aligner, u64 time);
/* Fills in that row, after the pacer has. True if there was a tick. */
bool aligner__fill(struct aligner *aligner, u64 time, struct leader_row *row);

/* Whether the row at @time has a tick from about then. */
bool aligner__is_on_time(const struct aligner *aligner, u64 time);
/* For a stopped group: takes all of its ticks, then @tick, for the row at hand. */
void aligner__take_final(struct aligner *aligner, const struct tick *tick);
/* Ticks are to come from @now on, for the members that are on, and from zero if @is_new. */
void aligner__resume(struct aligner *aligner, u64 now, bool is_new);

#endif /* __PERF_STAT_LEADER_ALIGNER_H */
