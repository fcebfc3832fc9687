// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "batch/ring.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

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
		/* Times read in user space may be a rounding apart. */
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
	static const enum batch_kind kinds[] = {
		[PERFCTL_ROW_COMPLETE]		= BATCH__COMPLETE,
		[PERFCTL_ROW_INCOMPLETE]	= BATCH__INCOMPLETE,
		[PERFCTL_ROW_EMPTY]		= BATCH__EMPTY,
	};

	if (row->state != PERFCTL_SLOT_READY || row->kind >= ARRAY_SIZE(kinds) ||
	    (s32)row->tid <= 0 || row->label_len > LABEL_MAX ||
	    (s64)(row->start | row->duration) < 0 || !fill_cells(ring, row->words))
		return false;

	batch->kind = kinds[row->kind];
	batch->tid = row->tid;
	batch->pace = row->pace;
	batch->start = row->start;
	batch->duration = row->duration;
	batch->items = row->items;
	fill_label(ring, (const char *)(row->words + ring->nr_words), row->label_len, batch->label);
	return true;
}

/* False if the slot's writer has not finished, or not begun. */
static bool consume(struct batch_ring *ring, struct perfctl_row *slot, batch_fn *fn, void *ctx)
{
	u32 state = LOAD(slot->state);
	union row_copy copy;
	struct batch batch;

	if (state == PERFCTL_SLOT_FREE || state == PERFCTL_SLOT_WRITING)
		return false;
	/* So that it cannot change between a check and its use. */
	memcpy(&copy, slot, perfctl_slot_size(ring->nr_words));
	__atomic_store_n(&slot->state, PERFCTL_SLOT_FREE, __ATOMIC_RELEASE);

	if (parse(ring, &copy.row, &batch))
		fn(ctx, &batch, ring->cells);
	else
		ring->nr_damaged++;
	return true;
}

/*
 * A writer may be stopped or killed in mid-row, so it is waited for once only, and
 * not if others pile up behind it. Should it finish, the next lap finds its row.
 */
void batch_ring__drain(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	u64 head = LOAD(ring->shared->head), first = ring->tail;

	if (!ring->nr_slots)
		return;
	if (head - ring->tail > ring->nr_slots) {
		ring->nr_damaged++;
		ring->tail = head - ring->nr_slots;
	}
	while (ring->tail != head) {
		if (!consume(ring, slot_at(ring, ring->tail % ring->nr_slots), fn, ctx) &&
		    !(ring->stalled && ring->tail == first) &&
		    head - ring->tail < ring->nr_slots / 4)
			break;
		/* Not after each row, as every writer reads that cache line. */
		if (!(++ring->tail % 64))
			__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
	}
	ring->stalled = ring->tail != head;
	__atomic_store_n(&ring->shared->tail, ring->tail, __ATOMIC_RELEASE);
}

void batch_ring__close(struct batch_ring *ring, batch_fn *fn, void *ctx)
{
	u64 used;

	__atomic_store_n(&ring->shared->closed, 1, __ATOMIC_SEQ_CST);
	batch_ring__drain(ring, fn, ctx);
	for (int i = 0; i < PERFCTL_NR_SHARDS; i++)
		ring->nr_open += LOAD(ring->shared->shards[i].nr_open);

	/* Oldest first. To look at slots that were never used would make them take memory. */
	used = max_t(u64, LOAD(ring->shared->head), ring->tail);
	used = min_t(u64, used, ring->nr_slots);
	for (u64 i = 0; i < used; i++) {
		struct perfctl_row *slot = slot_at(ring, (ring->tail + i) % used);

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
}
