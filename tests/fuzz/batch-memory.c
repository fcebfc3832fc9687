// SPDX-License-Identifier: GPL-2.0
/* libperfctl's shared memory, which the program may have written anything into. */
#include <linux/kernel.h>
#include "stat/batch/record/ring.h"
#include "fuzz.h"

#define NR_SLOTS	5
#define NR_WORDS	(PERFCTL_WORD_COUNTS + 1)

static void take(void *ctx, struct batch *batch, const struct stat_cell *cell)
{
	CHECK(++*(int *)ctx <= 3 * NR_SLOTS);
	CHECK(batch->kind < NR_BATCH_KINDS && (int)batch->tid > 0 && is_printable(batch->label));
	CHECK(batch->depth <= REGION_DEPTH_MAX && !batch->depth == (batch->kind != BATCH__REGION));
	CHECK(stat_cell__is_unread(cell) || cell->run <= cell->ena);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	size_t slots = NR_SLOTS * perfctl_slot_size(NR_WORDS);
	struct batch_losses losses;
	struct stat_cell cell;
	struct batch_ring ring = {
		.nr_slots = NR_SLOTS, .nr_words = NR_WORDS, .nr_events = 1,
		.events[0].count_word = PERFCTL_WORD_COUNTS, .cells = &cell,
	};
	int nr_rows = 0;

	if (size < 2 * sizeof(u64) ||
	    posix_memalign((void **)&ring.shared, 64, sizeof(*ring.shared) + slots))
		return 0;
	/* perf has its own copy of all else. */
	memset(ring.shared, data[size - 1], sizeof(*ring.shared));
	memset(ring.shared + 1, 0, slots);
	memcpy(ring.shared + 1, data + 2 * sizeof(u64), min(size - 2 * sizeof(u64), slots));

	memcpy(&ring.shared->head, data, sizeof(u64));
	batch_ring__drain(&ring, take, &nr_rows);
	memcpy(&ring.shared->head, data + sizeof(u64), sizeof(u64));
	batch_ring__close(&ring, take, &nr_rows);
	batch_ring__count_losses(&ring, &losses);
	free(ring.shared);
	return 0;
}
