// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "stat/leader/track.h"

#define QUEUE_SIZE	8
/* Bounds the wait for a late tick, and with it the delay of the output. */
#define MAX_STEP	((u64)20 * NSEC_PER_MSEC)

/*
 * A tick belongs to the nearest row. One that is up to three quarters of a step late
 * still serves its row if that has none. Without this overlap, ticks that jitter
 * around the middle would leave every other row empty.
 */
u64 track__grace(u64 step)
{
	return min(step, MAX_STEP) / 4 * 3;
}

int track__init(struct track *track, size_t nr, u64 step)
{
	*track = (struct track){
		.nr = nr, .step = step, .due = NEVER, .full_at = NEVER, .off_grid = NEVER,
		.gap = TICK__MISSED, .next_gap = TICK__MISSED,
		.members	= calloc(nr + 1, sizeof(*track->members)),
		.queue		= calloc(QUEUE_SIZE, tick__size(nr)),
		.last		= calloc(1, tick__size(nr)),
		.next		= calloc(1, tick__size(nr)),
	};
	return track->members && track->queue && track->last && track->next ? 0 : -ENOMEM;
}

void track__exit(struct track *track)
{
	free(track->members);
	free(track->queue);
	free(track->last);
	free(track->next);
}

void track__set_ring(struct track *track, void *page, const void *data, size_t size)
{
	track->ring = (struct ring_cursor){ .page = page, .data = data, .size = size };
	track->full_at = NEVER;
}

bool track__look(struct track *track)
{
	u64 record = sizeof(struct perf_event_header) + tick__size(track->nr);
	struct ring_cursor *ring = &track->ring;

	if (!ring->page)
		return false;
	ring_cursor__refresh(ring);
	/* The kernel tells of a loss only at its end, which may be after its rows are due. */
	if (ring->head - ring->page->data_tail + record >= ring->size)
		track->full_at = ring->head;
	return !ring_cursor__is_empty(ring);
}

void track__release(struct track *track)
{
	if (!track->ring.page)
		return;
	track__look(track);
	ring_cursor__release(&track->ring);
}

static struct tick *queued(const struct track *track, unsigned int i)
{
	return (void *)(track->queue +
			(track->first_queued + i) % QUEUE_SIZE * tick__size(track->nr));
}

void track__queue(struct track *track, const struct tick *tick)
{
	if (track->nr_queued < QUEUE_SIZE)
		track->nr_queued++;
	memcpy(queued(track, track->nr_queued - 1), tick, tick__size(track->nr));
}

static void lose(struct track *track)
{
	/* A THROTTLE may be among the lost. */
	track->in_doubt = true;
	if (track->gap == TICK__MISSED)
		track->gap = TICK__LOST;
}

/* Reads up to the ring's next tick, and returns its time. */
static u64 peek_ring(struct track *track)
{
	struct ring_cursor *ring = &track->ring;
	const struct perf_event_header *header;

	for (;; ring_cursor__skip(ring)) {
		if (ring->tail == track->full_at) {
			track->full_at = NEVER;
			lose(track);
		}
		if (ring_cursor__is_empty(ring))
			return NEVER;

		header = ring_cursor__at(ring, 0);
		switch (header->type) {
		case PERF_RECORD_SAMPLE:
			/* A CPU that goes offline takes its groups apart. */
			if (header->size == sizeof(*header) + tick__size(track->nr))
				return *(const u64 *)ring_cursor__at(ring, sizeof(*header));
			break;
		case PERF_RECORD_LOST:
			lose(track);
			break;
		case PERF_RECORD_THROTTLE:
			/* It comes before the last tick. */
			track->throttled = true;
			track->next_gap = TICK__THROTTLED;
			break;
		case PERF_RECORD_UNTHROTTLE:
			track->throttled = false;
			track->in_doubt = true;
			break;
		default:
			break;
		}
	}
}

static void read_ring(struct track *track)
{
	const size_t header = sizeof(struct perf_event_header), size = tick__size(track->nr);

	ring_cursor__copy(&track->ring, header, track->next, size);
	ring_cursor__skip(&track->ring);
	/* The next tick's time is about to be read. No CPU follows hundreds of rings by itself. */
	__builtin_prefetch(ring_cursor__at(&track->ring, header + size));
}

static void read_queue(struct track *track)
{
	memcpy(track->next, queued(track, 0), tick__size(track->nr));
	track->first_queued++;
	track->nr_queued--;
}

static void take(struct track *track)
{
	struct tick *tick = track->next;

	/* A read() and a sample can be stamped in one order and counted in the other. */
	if (tick->ena < track->last->ena)
		return;
	if (track->in_doubt && track->recover)
		track->recover(track, tick);
	for (size_t i = 0; i < track->nr; i++) {
		struct track_member *member = &track->members[i];

		if (!member->on)
			continue;
		member->latest.val = max(member->latest.val, member->base.val + tick->values[i]);
		member->latest.ena = member->base.ena + tick->ena;
		member->latest.run = member->base.run + tick->run;
	}
	track->next = track->last;
	track->last = tick;
	track->fresh = true;
	track->undue = TICK__NO_MARK;
	track->gap = track->next_gap;
	track->next_gap = TICK__MISSED;
	track->in_doubt = track->gap == TICK__THROTTLED;
}

static void take_until(struct track *track, u64 time, u64 near, u64 far)
{
	for (;;) {
		u64 sampled = peek_ring(track);
		u64 next = min(sampled, track->nr_queued ? queued(track, 0)->time : NEVER);

		if (next >= (track->fresh ? near : far))
			break;
		if (next == sampled) {
			u64 off_grid = next > time ? next - time : time - next;

			track->off_grid = min(track->off_grid, off_grid);
			read_ring(track);
		} else {
			read_queue(track);
		}
		take(track);
	}
}

void track__advance(struct track *track, u64 time)
{
	take_until(track, time, time + min(track->step, MAX_STEP) / 2,
		   time + track__grace(track->step));
}

/*
 * A group that is off the PMU does not tick, but it stays enabled. So its counts are
 * given the pacer's time, as read() would give them. Then they are scaled to the
 * same span as the CPU's other counts, and metrics can mix them.
 */
static void fill_rider(const struct track *track, struct leader_row *row)
{
	u64 now = track->pacer->last->time;
	s64 since = track->due == NEVER ? 0 : (s64)(now - track->last->time);

	for (size_t i = 0; i < track->nr; i++) {
		const struct track_member *member = &track->members[i];
		struct stat_cell *cell = &row->cells[member->cell];
		s64 ena = (s64)member->latest.ena + (member->on ? since : 0);
		s64 least = (s64)(cell->ena + member->latest.run - cell->run);

		*cell = member->latest;
		cell->ena = max(ena, least);
	}
}

bool track__fill(struct track *track, u64 time, struct leader_row *row)
{
	enum tick_mark mark = time < track->due ? track->undue : track->gap;
	const struct track *pacer = track->pacer;
	bool shown = track->fresh;

	if (pacer && !pacer->shown) {
		shown = false;
		mark = time < pacer->due ? pacer->undue : pacer->gap;
	} else if (pacer && mark <= TICK__MISSED) {
		shown = true;
	}

	if (shown && pacer)
		fill_rider(track, row);
	for (size_t i = 0; i < track->nr; i++) {
		const struct track_member *member = &track->members[i];

		if (shown && !pacer)
			row->cells[member->cell] = member->latest;
		row->marks[member->cell] = shown || !member->on ? TICK__NO_MARK : mark;
	}
	track->shown = shown;
	track->fresh &= !shown;
	return shown;
}

bool track__is_on_time(const struct track *track, u64 time)
{
	return track->fresh && track->last->time + track__grace(track->step) / 3 >= time;
}

void track__settle(struct track *track, const struct tick *tick)
{
	track__look(track);
	take_until(track, 0, NEVER, NEVER);
	track__release(track);
	memcpy(track->next, tick, tick__size(track->nr));
	track->in_doubt = true;
	take(track);
	track->due = NEVER;
	track->throttled = false;
}

void track__resume(struct track *track, u64 now, bool is_new)
{
	struct tick *last = track->last;

	if (is_new)
		memset(last, 0, tick__size(track->nr));
	for (size_t i = 0; i < track->nr; i++) {
		struct track_member *member = &track->members[i];

		member->base.val = member->latest.val - last->values[i];
		member->base.ena = member->latest.ena - last->ena;
		member->base.run = member->latest.run - last->run;
	}
	last->time = now;
	track->due = now + track->step / 2;
	track->gap = TICK__MISSED;
	track->off_grid = NEVER;
}
