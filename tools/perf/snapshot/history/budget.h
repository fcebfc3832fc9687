/* SPDX-License-Identifier: GPL-2.0 */
/* Counts the memory that --snapshot-memory caps. Main thread only. */
#ifndef __PERF_SNAPSHOT_HISTORY_BUDGET_H
#define __PERF_SNAPSHOT_HISTORY_BUDGET_H

#include <linux/types.h>
#include <stdlib.h>

struct budget {
	u64	cap;
	/* The bytes of history's chunks. */
	u64	chunks;
	/* The bytes of tasks, maps, files and symbols, and of rings beyond their default size. */
	u64	tables;
};

/* About what malloc and a hash table add to each small object. */
#define BUDGET_OVERHEAD 32

static inline u64 budget__used(const struct budget *budget)
{
	return budget->chunks + budget->tables;
}

static inline u64 budget__room(const struct budget *budget)
{
	return budget->cap > budget__used(budget) ? budget->cap - budget__used(budget) : 0;
}

static inline bool budget__has_room(const struct budget *budget, u64 size)
{
	return budget__used(budget) + size <= budget->cap;
}

/*
 * One window may take this share of the cap. Then a snapshot and a whole new window fit side by
 * side, with a margin to record in while the snapshot is written.
 */
#define BUDGET_WINDOW_PERCENT 45

/* The most bytes that the window may have. */
static inline u64 budget__window(const struct budget *budget)
{
	if (budget->tables >= budget->cap)
		return 0;
	return (budget->cap - budget->tables) / 100 * BUDGET_WINDOW_PERCENT;
}

/* Counts an object that the caller allocates. Returns false if it would pass the cap. */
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

/*
 * For memory that is taken without asking: makes its charge, *@charged, that of @used bytes. What
 * does not fit is left for a later call, when history has made room.
 */
static inline void budget__recharge(struct budget *budget, u64 *charged, u64 used)
{
	budget->tables -= *charged;
	*charged = budget__room(budget) < used ? budget__room(budget) : used;
	budget->tables += *charged;
}

/* Returns NULL if the object would pass the cap. */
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
