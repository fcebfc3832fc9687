/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Assigns the ticks of one group on one CPU to rows, and tells why a row has none. It makes
 * no system calls, and its work for a row does not depend on the other CPUs.
 */
#ifndef __PERF_STAT_LEADER_ALIGNER_H
#define __PERF_STAT_LEADER_ALIGNER_H

#include <linux/perf_event.h>
#include "common/ring.h"
#include "stat/leader/row.h"

#define TICK_SAMPLE_TYPE	(PERF_SAMPLE_TIME | PERF_SAMPLE_READ)
#define TICK_READ_FORMAT	(PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | \
				 PERF_FORMAT_TOTAL_TIME_RUNNING)

/*
 * The body of a leader's sample. From @nr on, it is also what read() of the group gives. @first is
 * the leader's own count. If a member heads the group, the two have each other's places.
 */
struct tick {
	u64	time, nr, ena, run, first;
	u64	values[];
};

struct aligner_member {
	/* The event's index in a row. */
	size_t			cell;
	bool			on;
	/* The total, @latest, is the last tick's counts plus @base. */
	struct stat_cell	latest, base;
};

struct aligner {
	/* Has no page if all ticks come from read(). */
	struct ring_cursor	ring;
	/* The position at which the ring was seen to be full, or NEVER. */
	u64			full_at;
	/*
	 * The first member heads the kernel's group. Since Linux 6.16, the records of throttling
	 * then come in that member's ring.
	 */
	bool			has_head;
	struct ring_cursor	head_ring;
	/* Ticks from read() that wait for their row. */
	char			*queue;
	unsigned int		first_queued, nr_queued;

	/* The time between ticks. */
	u64			step;
	/* Set in a secondary group, which is multiplexed: its CPU's primary group. */
	const struct aligner	*primary;
	/* Optional. May add to the members' bases what they missed while throttled. */
	void			(*recover)(struct aligner *aligner, const struct tick *tick);
	size_t			nr;
	struct aligner_member	*members;

	struct tick		*last, *next;
	/* Rows from this time on should have a tick. Earlier ones that lack it get @idle_mark. */
	u64			due_from;
	enum tick_mark		idle_mark;
	/* The mark for rows with no tick after @last, and the one for those after @next. */
	enum tick_mark		gap_mark, next_gap_mark;
	/*
	 * @has_tick: a tick has been taken that no row has yet. @filled: the last row to be filled
	 * got this group's counts. @needs_recovery: the group may have been throttled since @last.
	 */
	bool			has_tick, filled, throttled, needs_recovery;
	/* The least distance of a tick from its row's time, since this was reset to NEVER. */
	u64			skew;
};

static inline size_t tick__size(size_t nr)
{
	return sizeof(struct tick) + nr * sizeof(u64);
}

/* How long after its time a row may still get a tick. */
u64 aligner__max_delay(u64 step);

/* For a group of @nr members. Returns 0 or -ENOMEM. */
int aligner__init(struct aligner *aligner, size_t nr, u64 step);
void aligner__exit(struct aligner *aligner);
void aligner__set_ring(struct aligner *aligner, void *page, const void *data, size_t size);
/* Reads how far the kernel has written. False if the ring has nothing unread. */
bool aligner__poll(struct aligner *aligner);
/* Whether the head's ring says that the group is throttled now, whichever rows are still due. */
bool aligner__poll_throttled(struct aligner *aligner);
/*
 * Lets the kernel overwrite what has been read. Call it seldom: it takes a cache line from
 * the CPU that writes.
 */
void aligner__release(struct aligner *aligner);
/* Adds a tick that came from read(). In a full queue it replaces the newest. */
void aligner__queue(struct aligner *aligner, const struct tick *tick);

/* Takes the ticks of the row at @time, for which aligner__max_delay() must have passed. */
void aligner__advance(struct aligner *aligner, u64 time);
/* Fills in that row; a secondary group after its primary. False if it had no counts for it. */
bool aligner__fill(struct aligner *aligner, u64 time, struct leader_row *row);

/* Whether the row at @time has a tick from about then. */
bool aligner__is_on_time(const struct aligner *aligner, u64 time);
/* For a stopped group: gives the current row all remaining ticks, and then @tick. */
void aligner__take_final(struct aligner *aligner, const struct tick *tick);
/* Expects ticks from @now on, for the members that are on. @is_new: they count from zero. */
void aligner__resume(struct aligner *aligner, u64 now, bool is_new);

#endif /* __PERF_STAT_LEADER_ALIGNER_H */
