// SPDX-License-Identifier: GPL-2.0
/* The aftermath, the places of --snapshot-group's members, and quiet CPUs. */
#include "snapshot/dump/idle.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define MB (1ULL << 20)

static u64 nr_samples(struct rig *rig, const struct snapshot *snap)
{
	struct view_cursor cursor = VIEW_CURSOR(&snap->view);
	const union perf_event *event;
	u64 nr = 0;

	while ((event = view_cursor__next(&cursor)))
		nr += event->header.type == PERF_RECORD_SAMPLE &&
		      layout__origin(&rig->store.history.layout, event)->time >= snap->view.start;
	CHECK_EQ(view__counts(&snap->view, &rig->store.history.layout).samples, nr);
	return nr;
}

/* As the recorder does. With a @disk, what overflows is written at once. */
static void follow(struct rig *rig, u64 duration, int per_ms, bool disk)
{
	for (u64 end = rig->now + duration; rig->now < end;) {
		struct snapshot *snap;

		rig__run(rig, 100 * MS, per_ms);
		snapshot_queue__follow(&rig->store.queue, rig->now);
		while (disk && (snap = snapshot_queue__overflow(&rig->store.queue))) {
			CHECK(!snap->view.open);
			snapshot_queue__remove(&rig->store.queue, snap);
		}
	}
}

UNIT_TEST(aftermath_outlasts_the_window)
{
	struct snapshot *empty, *first, *second;
	struct rig rig;

	rig__init(&rig, 64 * MB, SEC, 8, QUEUE_FULL__DUMP);
	rig.store.queue.aftermath = 10 * SEC;
	empty = rig__take(&rig);
	follow(&rig, 3 * SEC, 4, false);
	first = rig__take(&rig);
	follow(&rig, 2 * SEC, 4, false);
	/* A silence that empties the window. */
	follow(&rig, 3 * SEC, 0, false);
	second = rig__take(&rig);
	follow(&rig, 30 * SEC, 4, false);

	CHECK_EQ(rig.store.queue.deadline, NEVER);
	CHECK_EQ(nr_samples(&rig, first), (1 + 2 + 5) * 4000);
	snapshot_queue__remove(&rig.store.queue, first);
	CHECK_EQ(nr_samples(&rig, empty), (3 + 2 + 2) * 4000);
	CHECK_EQ(nr_samples(&rig, second), 10 * 4000);

	/* One may be dropped while it is open. */
	first = rig__take(&rig);
	follow(&rig, 5 * SEC, 4, false);
	snapshot_queue__remove(&rig.store.queue, first);
	rig__exit(&rig);
}

UNIT_TEST(aftermath_is_cut_short_before_records_are_lost)
{
	struct rig rig;

	rig__init(&rig, 8 * MB, SEC, 1, QUEUE_FULL__DUMP);
	rig.store.queue.aftermath = 100 * SEC;
	CHECK(rig__take(&rig) && rig__take(&rig));
	follow(&rig, 10 * SEC, 4, true);
	CHECK_EQ(rig.store.queue.length, 2);
	follow(&rig, 60 * SEC, 4, true);
	CHECK_EQ(rig.store.queue.length, 0);
	CHECK_EQ(rig.store.queue.nr_cut_short, 2);
	CHECK_EQ(rig.store.lost.at_cap + rig.store.history.cut_bytes, 0);
	rig__exit(&rig);
}

/* How many an owner is left with, after four takes that share no memory. */
static unsigned int owners_snapshots(enum queue_full policy, unsigned int length, bool members)
{
	unsigned int kept = 0;
	struct snapshot *snap;
	const char *refusal;
	struct rig rig;

	rig__init(&rig, 12 * MB, 4 * SEC, length, policy);
	for (int i = 0; i < 12; i++) {
		follow(&rig, 5 * SEC, 8, true);
		if (i % 3 == 2)
			CHECK(rig__take(&rig) || length < 4);
		else if (members)
			CHECK(snapshot_queue__take(&rig.store.queue, rig.now, true, &refusal) || i);
		CHECK(rig.store.queue.nr_by_group <= length);
	}
	follow(&rig, 5 * SEC, 8, true);
	snapshot_queue__for_each(&rig.store.queue, snap) {
		if (!snap->take.by_group) {
			CHECK_EQ(nr_samples(&rig, snap), 4 * 8000);
			kept++;
		}
	}
	rig__exit(&rig);
	return kept;
}

UNIT_TEST(members_cost_the_owner_no_snapshot)
{
	for (enum queue_full policy = 0; policy < QUEUE_FULL__MAX; policy++) {
		/* Short of places, then of memory. */
		CHECK_EQ(owners_snapshots(policy, 2, true), 2);
		CHECK_EQ(owners_snapshots(policy, 100, false), 4);
		CHECK_EQ(owners_snapshots(policy, 100, true), 4);
	}
}

struct machine_load {
	struct idle_meter	meter;
	struct cpu_times	times;
	u64			now;
};

/* In percent of four CPUs. */
static bool is_quiet_after(struct machine_load *load, int seconds, u64 others, u64 own)
{
	while (seconds--) {
		load->now += SEC;
		load->times.busy += (others + own) * 40 * MS;
		load->times.idle += (100 - others - own) * 40 * MS;
		load->times.own += own * 40 * MS;
		idle_meter__add(&load->meter, &load->times, load->now);
	}
	return idle_meter__is_quiet(&load->meter);
}

UNIT_TEST(quiet_takes_a_while_and_ends_at_once)
{
	struct machine_load load = { .now = 100 * SEC };

	CHECK(!idle_meter__is_quiet(&load.meter));
	CHECK(!is_quiet_after(&load, 5, 0, 0) && is_quiet_after(&load, 1, 29, 0));
	CHECK(!is_quiet_after(&load, 1, 30, 0) && !is_quiet_after(&load, 4, 0, 0));
	CHECK(is_quiet_after(&load, 1, 0, 0));
	/* Its own dump is no reason to pause, even if that leaves no CPU idle. */
	CHECK(is_quiet_after(&load, 3, 10, 50) && is_quiet_after(&load, 3, 5, 95));
	idle_meter__busy_at(&load.meter, load.now);
	CHECK(!is_quiet_after(&load, 4, 0, 0) && is_quiet_after(&load, 1, 0, 0));
}

UNIT_TEST(load_is_read_from_proc_stat)
{
	struct cpu_times times;

	CHECK(cpu_times__parse("cpu  1 2 4 100 200 8 16 32 1 2\ncpu0 9 9", 10, &times));
	CHECK(times.busy == 630 && times.idle == 3000);
	CHECK(!cpu_times__parse("cpu  1 2 3\ncpu0 1", 10, &times));
	CHECK(!cpu_times__parse("", 10, &times));
}
