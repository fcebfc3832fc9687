// SPDX-License-Identifier: GPL-2.0
/* The task table's memory. */
#include "snapshot/mappings.h"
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
		const struct mapping *maps, *found;

		rig__mmap(&rig, 1, 1, start, len, ino);
		while (len--)
			truth[start + len] = ino;

		maps = task_table__find(&rig.tasks, 1)->process->maps;
		found = mappings__find(maps, probe);
		CHECK_EQ(found ? found->file->ino : 0, truth[probe]);
		CHECK(maps->count <= 2 * PAGES + 64);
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
			rig__tick(&rig);
		if (pid < 10000 && budget__used(&rig.budget) > early)
			early = budget__used(&rig.budget);
		CHECK(budget__used(&rig.budget) <= early + CHUNK_SIZE);
	}
	rig__run(&rig, 2 * SEC, 0);
	CHECK_EQ(rig.budget.tables, 0);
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
	CHECK(rig.tasks.needs_sweep);
	task_table__sweep(&rig.tasks, only_init_lives, rig.now);
	rig__run(&rig, SEC, 0);
	CHECK(task_table__find(&rig.tasks, 1) && !task_table__find(&rig.tasks, 2));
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
	CHECK(rig.feed.lost.task_updates);
	CHECK_EQ(rig.history.total.samples, 49999);
	rig__exit(&rig);
}
