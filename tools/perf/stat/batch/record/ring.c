// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "stat/batch/record/ring.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
/* A rewind fails if a writer moves the head meanwhile. */
#define MAX_REWIND_TRIES 16
/* The most unread rows that a rewind leaves in the writers' way. A writer can step over 63. */
#define MAX_REWIND_BACKLOG 32

union row_copy {
	struct perfctl_row	row;
	char			room[sizeof(struct perfctl_row) + sizeof(u64[PERFCTL_MAX_WORDS]) +
				     PERFCTL_LABEL_MAX];
};

static struct perfctl_row *slot_at(const struct batch_ring *ring, u64 index)
{
	return (void *)((char *)(ring->shared + 1) + index * perfctl_slot_size(ring->nr_words));
}

static bool fill_cells(struct batch_ring *ring, const uint64_t *words)
{
	for (u32 i = 0; i < ring->nr_events; i++) {
		const struct ring_event *event = &ring->events[i];
		const uint64_t *group = words + event->group_word;
		struct stat_cell cell = {
			.val = words[event->count_word],
			.ena = group[PERFCTL_WORD_ENABLED],
			.run = group[PERFCTL_WORD_RUNNING],
		};

		if (!group[PERFCTL_WORD_VALID])
			cell = STAT_CELL_UNREAD;
		else if ((s64)(cell.val | cell.ena | cell.run) < 0)
			return false;
		/* Times that were read in user space may differ by a rounding error. */
		cell.run = min(cell.run, cell.ena);
		ring->cells[event->cell] = cell;
	}
	return true;
}

static void fill_label(struct batch_ring *ring, const char *text, size_t len, char *label)
{
	if (memcmp(ring->raw_label, text, len) || ring->raw_label[len]) {
		memset(ring->raw_label, 0, sizeof(ring->raw_label));
		memcpy(ring->raw_label, text, len);
		label__mend(ring->raw_label, ring->label);
	}
	memcpy(label, ring->label, sizeof(ring->label));
}

static bool parse(struct batch_ring *ring, const struct perfctl_row *row, struct batch *batch)
{
	bool is_region = row->kind == PERFCTL_ROW_REGION;

	BUILD_BUG_ON(REGION_DEPTH_MAX != PERFCTL_DEPTH_MAX);
	if (is_region && (!row->depth || row->depth > REGION_DEPTH_MAX))
		return false;
	if (row->state != PERFCTL_SLOT_READY || row->kind >= NR_BATCH_KINDS ||
	    (s32)row->tid <= 0 || row->label_len > LABEL_MAX ||
	    (s64)(row->start | row->duration) < 0 || !fill_cells(ring, row->words))
		return false;

	/* enum perfctl_row_kind has the same values, and neither enum may change. */
	batch->kind = row->kind;
	batch->tid = row->tid;
	batch->probe_ns = is_region ? 0 : row->probe_ns;
	batch->depth = is_region ? row->depth : 0;
	batch->start = row->start;
	batch->duration = row->duration;
	batch->items = row->items;
	fill_label(ring, (const char *)(row->words + ring->nr_words), row->label_len, batch->label);
	return true;
}

/* Passes on a slot's row, and frees the slot. False if its writer has not finished, or begun. */
static bool consume(struct batch_ring *ring, struct perfctl_row *slot, batch_fn *fn, void *ctx)
{
	u32 state = LOAD(slot->state);
	union row_copy copy;
	struct batch batch;

	if (state == PERFCTL_SLOT_FREE || state == PERFCTL_SLOT_WRITING)
		return false;
	/* Work on a copy, which cannot change between a check and its use. */
	memcpy(&copy, slot, perfctl_slot_size(ring->nr_words));
	__atomic_store_n(&slot->state, PERFCTL_SLOT_FREE, __ATOMIC_RELEASE);

	if (parse(ring, &copy.row, &batch))
		fn(ctx, &batch, ring->cells);
	else
		ring->nr_damaged++;
	return true;
}

/* Returns the head. If that is over a lap ahead, it is damaged, and the tail is moved up. */
static u64 load_head(struct batch_ring *ring)
{
	u64 head = LOAD(ring->shared->head), end;

	if (head - ring->tail > ring->nr_slots) {
		ring->nr_damaged++;
		ring->tail = head - ring->nr_slots;
	}
	end = ring->tail % ring->nr_slots + (head - ring->tail);
	if (end > ring->nr_used)
		ring->nr_used = min_t(u64, end, ring->nr_slots);
	return head;
}

static void pass_over(struct batch_ring *ring, struct perfctl_row *slot)
{
	ring->passed[ring->nr_passed++ % ARRAY_SIZE(ring->passed)] = slot;
}

static void revisit(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	for (size_t i = 0; i < ARRAY_SIZE(ring->passed); i++) {
		if (ring->passed[i] && consume(ring, ring->passed[i], fn, ctx))
			ring->passed[i] = NULL;
	}
}

static void publish_tail(struct batch_ring *ring)
{
	__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
}

static void advance_tail(struct batch_ring *ring)
{
	/* Not after each row, as every writer reads the tail's cache line. */
	if (!(++ring->tail % 64))
		publish_tail(ring);
}

static void catch_up(struct batch_ring *ring, u64 head, batch_fn *fn, void *ctx)
{
	for (; ring->tail != head; advance_tail(ring)) {
		struct perfctl_row *slot = slot_at(ring, ring->tail % ring->nr_slots);

		if (!consume(ring, slot, fn, ctx))
			pass_over(ring, slot);
	}
	ring->stalled = false;
	publish_tail(ring);
}

/*
 * Sends writers back to the first slot by moving the head to the end of the lap. Then takes
 * the rows that writers had begun before that. Those must be few: should perf be held up now,
 * the writers will come to them.
 */
static void rewind_writers(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	for (int i = 0; i < MAX_REWIND_TRIES; i++) {
		uint64_t head = load_head(ring), at = ring->tail % ring->nr_slots;
		u64 lap = ring->tail - at;

		if (head - lap >= ring->nr_slots)
			return;
		if (head - ring->tail > MAX_REWIND_BACKLOG) {
			catch_up(ring, head, fn, ctx);
			continue;
		}
		if (!__atomic_compare_exchange_n(&ring->shared->head, &head, lap + ring->nr_slots,
						 false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
			continue;
		ring->tail = lap + ring->nr_slots;
		ring->stalled = false;
		publish_tail(ring);
		for (; at < head - lap; at++) {
			if (!consume(ring, slot_at(ring, at), fn, ctx))
				pass_over(ring, slot_at(ring, at));
		}
		return;
	}
}

/*
 * A writer may be stopped or killed in mid-row. So its slot holds up only one drain, and
 * none if many rows wait behind it. Should it finish, a later drain finds its row.
 */
void batch_ring__drain(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	u64 first = ring->tail, head;

	if (!ring->nr_slots)
		return;
	head = load_head(ring);
	revisit(ring, fn, ctx);
	while (ring->tail != head) {
		struct perfctl_row *slot = slot_at(ring, ring->tail % ring->nr_slots);

		if (!consume(ring, slot, fn, ctx)) {
			if (!(ring->stalled && ring->tail == first) &&
			    head - ring->tail < (ring->lap_slots ?: ring->nr_slots) / 4)
				break;
			pass_over(ring, slot);
		}
		advance_tail(ring);
	}
	ring->stalled = ring->tail != head;
	publish_tail(ring);
	if (ring->lap_slots && ring->tail % ring->nr_slots >= ring->lap_slots)
		rewind_writers(ring, fn, ctx);
}

void batch_ring__close(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	__atomic_store_n(&ring->shared->closed, 1, __ATOMIC_SEQ_CST);
	batch_ring__drain(ring, fn, ctx);
	for (int i = 0; i < PERFCTL_NR_SHARDS; i++)
		ring->nr_open += LOAD(ring->shared->shards[i].nr_open);
	if (!ring->nr_slots)
		return;

	/* Oldest first. Slots that were never used are left alone, or they would take memory. */
	load_head(ring);
	for (u64 i = 0; i < ring->nr_used; i++) {
		struct perfctl_row *slot =
			slot_at(ring, (ring->tail % ring->nr_slots + i) % ring->nr_used);

		if (!consume(ring, slot, fn, ctx))
			ring->nr_half_written += LOAD(slot->state) != PERFCTL_SLOT_FREE;
	}
}

void batch_ring__count_losses(const struct batch_ring *ring, struct batch_losses *losses)
{
	struct perfctl_shared *shared = ring->shared;

	losses->nr[BATCH_LOSS__FULL] = LOAD(shared->lost[PERFCTL_LOST_FULL]);
	losses->nr[BATCH_LOSS__NO_EVENTS] = LOAD(shared->lost[PERFCTL_LOST_NO_EVENTS]);
	losses->nr[BATCH_LOSS__LABEL] = LOAD(shared->lost[PERFCTL_LOST_LABEL]);
	losses->nr[BATCH_LOSS__NO_BEGIN] = LOAD(shared->lost[PERFCTL_LOST_NO_BEGIN]);
	losses->nr[BATCH_LOSS__NEVER_ENDED] = ring->nr_open;
	losses->nr[BATCH_LOSS__OTHER_VERSION] = LOAD(shared->nr_other_version);
	losses->nr[BATCH_LOSS__HALF_WRITTEN] = ring->nr_half_written;
	losses->nr[BATCH_LOSS__DAMAGED] = ring->nr_damaged;
	losses->nr[BATCH_LOSS__REGION_FULL] = LOAD(shared->lost[PERFCTL_LOST_REGION_FULL]);
	losses->nr[BATCH_LOSS__REGION_LIMIT] = LOAD(shared->lost[PERFCTL_LOST_REGION_LIMIT]);
	losses->nr[BATCH_LOSS__REGION_STRAY] = LOAD(shared->lost[PERFCTL_LOST_REGION_STRAY]);
	losses->nr[BATCH_LOSS__REGION_OPEN] = LOAD(shared->lost[PERFCTL_LOST_REGION_OPEN]);
}
