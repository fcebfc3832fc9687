// SPDX-License-Identifier: GPL-2.0
/* History and the queue: windows, sharing, the cap, and each kind of loss. */
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define MB (1ULL << 20)

static struct record_counts counts(struct rig *rig, const struct snapshot *snap)
{
	return view__counts(&snap->view, &rig->store.history.layout);
}

static u64 oldest_id(struct rig *rig)
{
	return list_first_entry(&rig->store.queue.snapshots, struct snapshot, node)->id;
}

UNIT_TEST(every_snapshot_has_the_whole_window)
{
	struct snapshot *snaps[8];
	struct rig rig;
	u64 one;

	rig__init(&rig, 256 * MB, 30 * SEC, 8, QUEUE_FULL__DUMP);
	rig__run(&rig, 40 * SEC, 4);
	one = rig.store.budget.chunks;
	for (int i = 0; i < 8; i++) {
		snaps[i] = rig__take(&rig);
		rig__run(&rig, SEC, 4);
	}
	CHECK(rig.store.budget.chunks < one * 13 / 10);

	/* Released out of order, and long after, the others stay whole. */
	rig__run(&rig, 100 * SEC, 4);
	for (int i = 0; i < 8; i++) {
		struct snapshot *snap = snaps[i * 3 % 8];

		CHECK_EQ(snap->view.end - snap->view.start, 30 * SEC);
		CHECK_EQ(counts(&rig, snap).samples, 30 * 4000);
		snapshot_queue__remove(&rig.store.queue, snap);
	}
	CHECK(rig.store.budget.chunks <= one + MAX_SPARES * CHUNK_SIZE);
	rig__exit(&rig);
}

UNIT_TEST(silence_empties_the_window)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 8, QUEUE_FULL__DUMP);
	CHECK_EQ(counts(&rig, rig__take(&rig)).samples, 0);
	rig__run(&rig, SEC, 1);
	rig__run(&rig, 500 * MS, 0);
	CHECK_EQ(counts(&rig, rig__take(&rig)).samples, 500);
	rig__run(&rig, SEC, 0);
	CHECK_EQ(counts(&rig, rig__take(&rig)).samples, 0);
	rig__run(&rig, 100 * MS, 1);
	CHECK_EQ(counts(&rig, rig__take(&rig)).samples, 100);
	rig__exit(&rig);
}

UNIT_TEST(a_window_that_outgrows_memory_says_so)
{
	const struct snapshot *snap;
	struct rig rig;
	u64 span;

	rig__init(&rig, 4 * MB, 10 * SEC, 8, QUEUE_FULL__DUMP);
	rig__run(&rig, 10 * SEC, 20);
	snap = rig__take(&rig);
	span = (snap->view.end - snap->view.start) / MS;
	CHECK(span > 1500 && span < 2000);
	CHECK(counts(&rig, snap).samples - (span - 1) * 20 <= 40);
	CHECK_EQ(rig.store.history.cut_bytes + counts(&rig, snap).bytes,
		 200000 * sizeof(struct rig_sample));
	rig__exit(&rig);
}

UNIT_TEST(full_queue_dumps_its_oldest)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 2, QUEUE_FULL__DUMP);
	CHECK(rig__take(&rig) && rig__take(&rig) && !snapshot_queue__overflow(&rig.store.queue));
	CHECK(rig__take(&rig));
	CHECK_EQ(snapshot_queue__overflow(&rig.store.queue)->id, 1);
	rig__exit(&rig);
}

UNIT_TEST(full_queue_drops_or_refuses)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 2, QUEUE_FULL__DROP_OLDEST);
	rig__take(&rig)->wanted = true;
	for (int i = 0; i < 5; i++)
		CHECK(rig__take(&rig));
	CHECK_EQ(rig.store.queue.nr_pushed_out, 3);
	CHECK(oldest_id(&rig) == 1 && snapshot_queue__find(&rig.store.queue, 5) &&
	      snapshot_queue__find(&rig.store.queue, 6));
	rig__exit(&rig);

	rig__init(&rig, 8 * MB, SEC, 2, QUEUE_FULL__REFUSE);
	CHECK(rig__take(&rig) && rig__take(&rig) && !rig__take(&rig));
	CHECK_EQ(rig.store.queue.nr_refused, 1);
	CHECK(!snapshot_queue__overflow(&rig.store.queue));
	rig__exit(&rig);
}

/* Takes that share nothing, until memory and not the length is the limit. */
static void fill_memory(struct rig *rig, enum queue_full when_full, bool disk_works)
{
	rig__init(rig, 8 * MB, 4 * SEC, 100, when_full);
	for (int i = 0; i < 20; i++) {
		struct snapshot *snap;

		for (int step = 0; step < 50; step++) {
			rig__run(rig, 100 * MS, 8);
			snap = snapshot_queue__overflow(&rig->store.queue);
			if (snap && disk_works)
				snapshot_queue__remove(&rig->store.queue, snap);
			else if (snap)
				snap->failed = true;
		}
		snap = rig__take(rig);
		if (snap && disk_works)
			CHECK_EQ(counts(rig, snap).samples, 4 * 8000);
	}
}

UNIT_TEST(policies_apply_to_memory_too)
{
	struct rig rig;

	for (enum queue_full policy = 0; policy < QUEUE_FULL__MAX; policy++) {
		fill_memory(&rig, policy, true);
		CHECK(rig.store.queue.length >= 3 && rig.store.queue.length <= 5);
		CHECK_EQ(oldest_id(&rig) == 1, policy == QUEUE_FULL__REFUSE);
		CHECK_EQ(rig.store.queue.nr_refused > 0, policy == QUEUE_FULL__REFUSE);
		CHECK_EQ(rig.store.queue.nr_pushed_out > 0, policy == QUEUE_FULL__DROP_OLDEST);
		CHECK_EQ(rig.store.history.cut_bytes + rig.store.lost.at_cap, 0);
		rig__exit(&rig);
	}
}

UNIT_TEST(one_snapshot_of_the_largest_window_stays_in_memory)
{
	struct rig rig;

	rig__init(&rig, 16 * MB, 100 * SEC, 8, QUEUE_FULL__DUMP);
	rig__run(&rig, 3 * SEC, 100);
	CHECK(rig.store.history.cut_bytes && rig__take(&rig));
	for (int i = 0; i < 30; i++) {
		rig__run(&rig, 100 * MS, 100);
		CHECK(!snapshot_queue__overflow(&rig.store.queue));
	}
	/* A second cannot, and that is known at once. */
	CHECK(rig__take(&rig));
	CHECK_EQ(snapshot_queue__overflow(&rig.store.queue)->id, 1);
	rig__exit(&rig);
}

UNIT_TEST(a_dead_disk_costs_no_snapshot)
{
	struct rig rig;

	fill_memory(&rig, QUEUE_FULL__DUMP, false);
	CHECK_EQ(rig.store.queue.length, rig.store.queue.nr_taken);
	CHECK_EQ(rig.store.queue.nr_taken + rig.store.queue.nr_refused, 20);
	CHECK(rig.store.queue.nr_refused && rig.store.history.cut_bytes);
	CHECK_EQ(counts(&rig, snapshot_queue__find(&rig.store.queue, 1)).samples, 4 * 8000);
	CHECK_EQ(rig.store.history.total.samples + rig.store.lost.at_cap, 100 * 8000);
	rig__exit(&rig);
}

UNIT_TEST(records_dropped_at_the_cap_show_in_snapshots)
{
	const struct snapshot *snap = NULL;
	struct rig rig;

	/* No dump ever ends. */
	rig__init(&rig, 2 * MB, 100 * SEC, 8, QUEUE_FULL__DUMP);
	for (int i = 0; i < 100; i++) {
		rig__run(&rig, 10 * MS, 100);
		snap = rig__take(&rig);
	}
	CHECK(rig.store.lost.at_cap > 50000);
	CHECK_EQ(counts(&rig, snap).lost, 100000 - rig.store.history.total.samples);
	rig__exit(&rig);
}

UNIT_TEST(lost_records_count_once)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 8, QUEUE_FULL__DUMP);
	rig__lost(&rig, 5);
	memory_store__lost_so_far(&rig.store, 105, 0, rig.now);
	CHECK_EQ(counts(&rig, rig__take(&rig)).lost, 105);
	/* The kernel now reports those 100, from two rings, and 7 more. */
	rig__lost(&rig, 60);
	rig__lost(&rig, 47);
	CHECK_EQ(rig.store.lost.in_rings, 112);
	CHECK_EQ(counts(&rig, rig__take(&rig)).lost, 112);
	rig__exit(&rig);
}

UNIT_TEST(a_stall_does_not_age_the_window)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 8, QUEUE_FULL__DUMP);
	rig__run(&rig, 3 * SEC, 1);
	history__stalled(&rig.store.history, rig.now, rig.now + 60 * SEC);
	rig.now += 60 * SEC;
	rig__run(&rig, 200 * MS, 1);
	CHECK_EQ(counts(&rig, rig__take(&rig)).samples, 1000);
	rig__run(&rig, SEC, 1);
	CHECK_EQ(rig.now - rig__take(&rig)->view.start, SEC);
	rig__exit(&rig);
}
