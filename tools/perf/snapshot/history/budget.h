/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_BUDGET_H
#define __PERF_SNAPSHOT_HISTORY_BUDGET_H

#include <linux/types.h>
#include <stdbool.h>
#include <stdlib.h>

/* The memory that --snapshot-memory caps, and who has it. */
struct budget {
	u64	cap;
	u64	chunks;
	/* Tasks, maps, files and symbols; and what the rings have beyond their usual size. */
	u64	tables;
};

/* About what malloc and a hash table add to each small object. */
#define BUDGET_OVERHEAD 32

static inline u64 budget__used(const struct budget *budget)
{
	return budget->chunks + budget->tables;
}

static inline bool budget__has_room(const struct budget *budget, u64 size)
{
	return budget__used(budget) + size <= budget->cap;
}

/* One window may have 45%: a second then fits beside it, and a margin to write it in. */
#define BUDGET_WINDOW_PERCENT 45

static inline u64 budget__window(const struct budget *budget)
{
	if (budget->tables >= budget->cap)
		return 0;
	return (budget->cap - budget->tables) / 100 * BUDGET_WINDOW_PERCENT;
}

/* For an object that is allocated elsewhere. False when the cap is reached. */
static inline bool budget__charge(struct budget *budget, size_t size)
{
	if (!budget__has_room(budget, size + BUDGET_OVERHEAD))
		return false;
	budget->tables += size + BUDGET_OVERHEAD;
	return true;
}

static inline void budget__release(struct budget *budget, size_t size)
{
	budget->tables -= size + BUDGET_OVERHEAD;
}

/* NULL when the cap is reached. */
static inline void *budget__zalloc(struct budget *budget, size_t size)
{
	void *object;

	if (!budget__charge(budget, size))
		return NULL;
	object = calloc(1, size);
	if (!object)
		budget__release(budget, size);
	return object;
}

static inline void budget__free(struct budget *budget, void *object, size_t size)
{
	budget__release(budget, size);
	free(object);
}

#endif /* __PERF_SNAPSHOT_HISTORY_BUDGET_H */
