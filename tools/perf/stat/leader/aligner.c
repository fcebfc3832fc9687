// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "stat/leader/aligner.h"

#define QUEUE_SIZE	8
/* Bounds the wait for a late tick, and with it the delay of the output. */
#define MAX_STEP	((u64)20 * NSEC_PER_MSEC)

/*
 * A tick belongs to the nearest row. One that is up to three quarters of a step late
 * still serves its row if that has none. Without this overlap, ticks that jitter
 * around the middle would leave every other row empty.
 */
u64 aligner__max_delay(u64 step)
{
	return min(step, MAX_STEP) / 4 * 3;
}

int aligner__init(struct aligner *aligner, size_t nr, u64 step)
{
	*aligner = (struct aligner){
		.nr = nr, .step = step, .due_from = NEVER, .full_at = NEVER, .skew = NEVER,
		.gap_mark = TICK__MISSED, .next_gap_mark = TICK__MISSED,
		.members	= calloc(nr + 1, sizeof(*aligner->members)),
		.queue		= calloc(QUEUE_SIZE, tick__size(nr)),
		.last		= calloc(1, tick__size(nr)),
		.next		= calloc(1, tick__size(nr)),
	};
	return aligner->members && aligner->queue && aligner->last && aligner->next ? 0 : -ENOMEM;
}

void aligner__exit(struct aligner *aligner)
{
	free(aligner->members);
	free(aligner->queue);
	free(aligner->last);
	free(aligner->next);
}

void aligner__set_ring(struct aligner *aligner, void *page, const void *data, size_t size)
{
	aligner->ring = (struct ring_cursor){ .page = page, .data = data, .size = size };
	aligner->full_at = NEVER;
}

bool aligner__poll(struct aligner *aligner)
{
	u64 record = sizeof(struct perf_event_header) + tick__size(aligner->nr);
	struct ring_cursor *ring = &aligner->ring;

	if (!ring->page)
		return false;
	ring_cursor__refresh(ring);
	/* In this order, no tick is seen before the THROTTLE record that goes with it. */
	if (aligner->head_ring.page)
		ring_cursor__refresh(&aligner->head_ring);
	/* The kernel reports a loss only when it ends, which may be after its rows are due. */
	if (ring->head - ring->page->data_tail + record >= ring->size)
		aligner->full_at = ring->head;
	return !ring_cursor__is_empty(ring);
}

bool aligner__poll_throttled(struct aligner *aligner)
{
	struct ring_cursor ahead = aligner->head_ring;
	const struct perf_event_header *last = NULL;

	if (!ahead.page)
		return false;
	ring_cursor__refresh(&ahead);
	for (; !ring_cursor__is_empty(&ahead); ring_cursor__skip(&ahead))
		last = ring_cursor__at(&ahead, 0);
	return last && last->type == PERF_RECORD_THROTTLE;
}

void aligner__release(struct aligner *aligner)
{
	if (!aligner->ring.page)
		return;
	aligner__poll(aligner);
	ring_cursor__release(&aligner->ring);
	if (aligner->head_ring.page)
		ring_cursor__release(&aligner->head_ring);
}

static struct tick *queued(const struct aligner *aligner, unsigned int i)
{
	return (void *)(aligner->queue +
			(aligner->first_queued + i) % QUEUE_SIZE * tick__size(aligner->nr));
}

void aligner__queue(struct aligner *aligner, const struct tick *tick)
{
	if (aligner->nr_queued < QUEUE_SIZE)
		aligner->nr_queued++;
	memcpy(queued(aligner, aligner->nr_queued - 1), tick, tick__size(aligner->nr));
}

static void lose(struct aligner *aligner)
{
	/* A THROTTLE record may be among the lost ones. */
	aligner->needs_recovery = true;
	if (aligner->gap_mark == TICK__MISSED)
		aligner->gap_mark = TICK__LOST;
}

static void note_throttling(struct aligner *aligner, u32 type)
{
	aligner->throttled = type == PERF_RECORD_THROTTLE;
	/* The kernel writes THROTTLE before the last tick, not after it. */
	if (aligner->throttled)
		aligner->next_gap_mark = TICK__THROTTLED;
	else
		aligner->needs_recovery = true;
}

/* Handles the head's records up to @time. */
static void read_head_ring(struct aligner *aligner, u64 time)
{
	struct ring_cursor *ring = &aligner->head_ring;

	for (; !ring_cursor__is_empty(ring); ring_cursor__skip(ring)) {
		const struct perf_event_header *header = ring_cursor__at(ring, 0);

		if (header->type == PERF_RECORD_LOST)
			aligner->needs_recovery = true;
		else if (*(const u64 *)ring_cursor__at(ring, sizeof(*header)) <= time)
			note_throttling(aligner, header->type);
		else
			break;
	}
}

/* Handles the records before the ring's next tick. Returns that tick's time, or NEVER. */
static u64 peek_ring(struct aligner *aligner)
{
	struct ring_cursor *ring = &aligner->ring;
	const struct perf_event_header *header;

	for (;; ring_cursor__skip(ring)) {
		if (ring->tail == aligner->full_at) {
			aligner->full_at = NEVER;
			lose(aligner);
		}
		if (ring_cursor__is_empty(ring))
			return NEVER;

		header = ring_cursor__at(ring, 0);
		switch (header->type) {
		case PERF_RECORD_SAMPLE:
			/* A CPU that goes offline splits its groups, whose samples then shrink. */
			if (header->size == sizeof(*header) + tick__size(aligner->nr))
				return *(const u64 *)ring_cursor__at(ring, sizeof(*header));
			break;
		case PERF_RECORD_LOST:
			lose(aligner);
			break;
		case PERF_RECORD_THROTTLE:
		case PERF_RECORD_UNTHROTTLE:
			note_throttling(aligner, header->type);
			break;
		default:
			break;
		}
	}
}

static void read_ring(struct aligner *aligner)
{
	const size_t header = sizeof(struct perf_event_header), size = tick__size(aligner->nr);

	ring_cursor__copy(&aligner->ring, header, aligner->next, size);
	ring_cursor__skip(&aligner->ring);
	/* The next tick is read soon, and hardware does not prefetch for hundreds of rings. */
	__builtin_prefetch(ring_cursor__at(&aligner->ring, header + size));
}

static void read_queue(struct aligner *aligner)
{
	memcpy(aligner->next, queued(aligner, 0), tick__size(aligner->nr));
	aligner->first_queued++;
	aligner->nr_queued--;
}

/* Makes @next the latest tick, and updates the members' totals. */
static void take(struct aligner *aligner)
{
	struct tick *tick = aligner->next;

	/* A read() and a sample can be stamped in one order and counted in the other. */
	if (tick->ena < aligner->last->ena)
		return;
	if (aligner->has_head)
		tick->values[0] = tick->first;
	if (aligner->needs_recovery && aligner->recover)
		aligner->recover(aligner, tick);
	for (size_t i = 0; i < aligner->nr; i++) {
		struct aligner_member *member = &aligner->members[i];

		if (!member->on)
			continue;
		member->latest.val = max(member->latest.val, member->base.val + tick->values[i]);
		member->latest.ena = member->base.ena + tick->ena;
		member->latest.run = member->base.run + tick->run;
	}
	aligner->next = aligner->last;
	aligner->last = tick;
	aligner->has_tick = true;
	aligner->idle_mark = TICK__NO_MARK;
	aligner->gap_mark = aligner->next_gap_mark;
	aligner->next_gap_mark = TICK__MISSED;
	aligner->needs_recovery = aligner->gap_mark == TICK__THROTTLED;
}

/* Takes the ticks before @near, or those before @far until the row has one. */
static void take_until(struct aligner *aligner, u64 time, u64 near, u64 far)
{
	for (;;) {
		u64 sampled = peek_ring(aligner);
		u64 next = min(sampled, aligner->nr_queued ? queued(aligner, 0)->time : NEVER);

		read_head_ring(aligner, next);
		if (next >= (aligner->has_tick ? near : far))
			break;
		if (next == sampled) {
			u64 skew = next > time ? next - time : time - next;

			aligner->skew = min(aligner->skew, skew);
			read_ring(aligner);
		} else {
			read_queue(aligner);
		}
		take(aligner);
	}
}

void aligner__advance(struct aligner *aligner, u64 time)
{
	take_until(aligner, time, time + min(aligner->step, MAX_STEP) / 2,
		   time + aligner__max_delay(aligner->step));
}

/*
 * A secondary group does not tick while it is off the PMU, but it stays enabled. So its time
 * enabled is extended to the primary's tick, as read() would give it. Its counts are then
 * scaled to the same span as the CPU's other counts, and metrics can mix them.
 */
static void fill_secondary(const struct aligner *aligner, struct leader_row *row)
{
	u64 now = aligner->primary->last->time;
	s64 since = aligner->due_from == NEVER ? 0 : (s64)(now - aligner->last->time);

	for (size_t i = 0; i < aligner->nr; i++) {
		const struct aligner_member *member = &aligner->members[i];
		struct stat_cell *cell = &row->cells[member->cell];
		s64 ena = (s64)member->latest.ena + (member->on ? since : 0);
		s64 least = (s64)(cell->ena + member->latest.run - cell->run);

		*cell = member->latest;
		cell->ena = max(ena, least);
	}
}

bool aligner__fill(struct aligner *aligner, u64 time, struct leader_row *row)
{
	enum tick_mark mark = time < aligner->due_from ? aligner->idle_mark : aligner->gap_mark;
	const struct aligner *primary = aligner->primary;
	bool filled = aligner->has_tick;

	if (primary && !primary->filled) {
		filled = false;
		mark = time < primary->due_from ? primary->idle_mark : primary->gap_mark;
	} else if (primary && mark <= TICK__MISSED) {
		filled = true;
	}

	if (filled && primary)
		fill_secondary(aligner, row);
	for (size_t i = 0; i < aligner->nr; i++) {
		const struct aligner_member *member = &aligner->members[i];

		if (filled && !primary)
			row->cells[member->cell] = member->latest;
		row->marks[member->cell] = filled || !member->on ? TICK__NO_MARK : mark;
	}
	aligner->filled = filled;
	aligner->has_tick &= !filled;
	return filled;
}

bool aligner__is_on_time(const struct aligner *aligner, u64 time)
{
	return aligner->has_tick &&
	       aligner->last->time + aligner__max_delay(aligner->step) / 3 >= time;
}

void aligner__take_final(struct aligner *aligner, const struct tick *tick)
{
	aligner__poll(aligner);
	take_until(aligner, 0, NEVER, NEVER);
	aligner__release(aligner);
	memcpy(aligner->next, tick, tick__size(aligner->nr));
	aligner->needs_recovery = true;
	take(aligner);
	aligner->due_from = NEVER;
	aligner->throttled = false;
}

void aligner__resume(struct aligner *aligner, u64 now, bool is_new)
{
	struct tick *last = aligner->last;

	if (is_new)
		memset(last, 0, tick__size(aligner->nr));
	for (size_t i = 0; i < aligner->nr; i++) {
		struct aligner_member *member = &aligner->members[i];
		struct stat_cell read = { last->values[i], last->ena, last->run };

		member->base = stat_cell__diff(member->latest, read);
	}
	last->time = now;
	aligner->due_from = now + aligner->step / 2;
	aligner->gap_mark = TICK__MISSED;
	aligner->skew = NEVER;
}
