// SPDX-License-Identifier: GPL-2.0
/* The task table's memory. */
#include "snapshot/history/mappings.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define PAGES 200

UNIT_TEST(remapping_stays_bounded_and_right)
{
	u64 truth[PAGES] = {};
	struct rig rig;

	rig__init(&rig, 1 << 20, SEC, 8, QUEUE_FULL__DUMP);
	for (u64 ino = 1; ino <= 20000; ino++) {
		u32 len = 1 + unit__random(12), start = unit__random(PAGES - len + 1);
		u32 probe = unit__random(PAGES);
		const struct address_space *maps;
		const struct span *found;

		rig__mmap(&rig, 1, 1, start, len, ino);
		while (len--)
			truth[start + len] = ino;

		maps = task_table__find(&rig.store.tasks, 1)->process->maps;
		found = space__find(maps, probe);
		CHECK_EQ(found ? found->map.file->id.ino : 0, truth[probe]);
		CHECK(maps->nr_spans <= PAGES);
	}
	rig__exit(&rig);
}

static void short_life(struct rig *rig, u32 pid)
{
	rig__task(rig, PERF_RECORD_FORK, pid, pid, 1, 1);
	rig__comm(rig, pid, pid, pid, true);
	rig__mmap(rig, pid, pid, 0, 1, pid);
	rig__sample(rig, pid, pid, 0, 0);
	rig__task(rig, PERF_RECORD_EXIT, pid, pid, 1, 1);
}

UNIT_TEST(exited_processes_go_with_their_history)
{
	u64 early = 0;
	struct rig rig;

	rig__init(&rig, 64 << 20, SEC, 8, QUEUE_FULL__DUMP);
	for (u32 pid = 2; pid < 200000; pid++) {
		short_life(&rig, pid);
		rig.now += MS;
		if (pid % 100 == 0)
			memory_store__age(&rig.store, rig.now);
		if (pid < 10000 && budget__used(&rig.store.budget) > early)
			early = budget__used(&rig.store.budget);
		CHECK(budget__used(&rig.store.budget) <= early + CHUNK_SIZE);
	}
	rig__run(&rig, 2 * SEC, 0);
	CHECK_EQ(rig.store.budget.tables, 0);
	rig__exit(&rig);
}

static bool only_init_lives(u32 tid)
{
	return tid == 1;
}

UNIT_TEST(missed_exits_are_swept_up)
{
	struct rig rig;

	rig__init(&rig, 8 << 20, SEC, 8, QUEUE_FULL__DUMP);
	rig__comm(&rig, 1, 1, 1, true);
	rig__task(&rig, PERF_RECORD_FORK, 2, 2, 1, 1);
	rig__lost(&rig, 1);
	CHECK(rig.store.tasks.needs_sweep);
	task_table__sweep(&rig.store.tasks, only_init_lives, rig.now);
	rig__run(&rig, SEC, 0);
	CHECK(task_table__find(&rig.store.tasks, 1) && !task_table__find(&rig.store.tasks, 2));
	rig__exit(&rig);
}

UNIT_TEST(too_many_tasks_do_not_stop_the_recording)
{
	struct rig rig;

	rig__init(&rig, 2 << 20, SEC, 8, QUEUE_FULL__DUMP);
	for (u32 pid = 1; pid < 50000; pid++) {
		rig__comm(&rig, pid, pid, pid, true);
		rig__mmap(&rig, pid, pid, 0, 1, pid);
		rig__sample(&rig, pid, pid, 0, 0);
	}
	CHECK(rig.store.lost.task_updates);
	CHECK_EQ(rig.store.history.total.samples, 49999);
	rig__exit(&rig);
}

#define SMALL_CAP	(8 << 20)
#define BYSTANDER	1
#define CULPRIT		2

/* For five seconds the culprit does its worst, and both are sampled each millisecond. */
static void crowd_out(struct rig *rig, void (*harm)(struct rig *rig, u32 round))
{
	const struct span *library;

	rig__init(rig, SMALL_CAP, 5 * SEC, 8, QUEUE_FULL__DUMP);
	for (u32 pid = BYSTANDER; pid <= CULPRIT; pid++) {
		rig__comm(rig, pid, pid, pid, true);
		rig__mmap(rig, pid, pid, 0, 16, pid);
	}
	for (u32 round = 0; round < 300000; round++) {
		harm(rig, round);
		CHECK(rig->store.budget.tables < SMALL_CAP / 4);
		if (round % 60)
			continue;
		rig__sample(rig, BYSTANDER, BYSTANDER, 0, 0);
		rig__sample(rig, CULPRIT, CULPRIT, 16 + 2 * round, 0);
		rig->now += MS;
		memory_store__age(&rig->store, rig->now);
	}
	CHECK_EQ(rig->store.history.cut_bytes, 0);
	for (u32 pid = BYSTANDER; pid <= CULPRIT; pid++) {
		library = space__find(task_table__find(&rig->store.tasks, pid)->process->maps, 0);
		CHECK(library && library->map.file->id.ino == pid);
	}
}

static void map_anonymous(struct rig *rig, u32 round)
{
	rig__mmap(rig, CULPRIT, CULPRIT, 16 + 2 * round, 1, 0);
}

static void map_files(struct rig *rig, u32 round)
{
	rig__mmap(rig, CULPRIT, CULPRIT, 16 + 2 * round, 1, 100 + round);
}

static void add_threads(struct rig *rig, u32 round)
{
	rig__task(rig, PERF_RECORD_FORK, CULPRIT, 100 + round, CULPRIT, CULPRIT);
}

static void churn_threads(struct rig *rig, u32 round)
{
	add_threads(rig, round);
	rig__comm(rig, CULPRIT, 100 + round, round, false);
	rig__task(rig, PERF_RECORD_EXIT, CULPRIT, 100 + round, 1, 1);
}

UNIT_TEST(a_jit_crowds_out_nobody_and_loses_nothing)
{
	struct rig rig;

	crowd_out(&rig, map_anonymous);
	CHECK_EQ(rig.store.lost.task_updates, 0);
	for (u32 round = 0; round < 300000; round += 1000) {
		const struct process *jit = task_table__find(&rig.store.tasks, CULPRIT)->process;
		struct span *span = space__find(jit->maps, 16 + 2 * round);

		CHECK(span && !strcmp(span->map.file->name, "//anon"));
	}
	rig__exit(&rig);
}

UNIT_TEST(mapped_files_crowd_out_nobody)
{
	struct rig rig;

	crowd_out(&rig, map_files);
	CHECK_EQ(rig.store.lost.task_updates, 0);
	/* One that it has had to forget: that is counted, and /proc is asked. */
	rig__sample(&rig, CULPRIT, CULPRIT, 16 + 2 * 1001, 0);
	CHECK_EQ(rig.store.lost.task_updates, 1);
	CHECK_EQ(task_table__find(&rig.store.tasks, CULPRIT)->process->epoch, 0);
	/* Likewise for one that is only a caller. */
	rig__sample(&rig, CULPRIT, CULPRIT, 0, 16 + 2 * 1001);
	CHECK_EQ(rig.store.lost.task_updates, 2);
	rig__exit(&rig);
}

UNIT_TEST(threads_crowd_out_nobody)
{
	struct rig rig;

	crowd_out(&rig, add_threads);
	CHECK(rig.store.lost.task_updates);
	rig__exit(&rig);
	crowd_out(&rig, churn_threads);
	CHECK(rig.store.lost.task_updates);
	rig__exit(&rig);
}
