/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The typical batches of a label, each as a window in its thread's time. They are the middle half
 * by duration, so that neither other slow batches nor trivial ones pass for typical.
 */
#ifndef __PERF_STAT_BATCH_EXPLAIN_WINDOWS_H
#define __PERF_STAT_BATCH_EXPLAIN_WINDOWS_H

#include <linux/types.h>
#include <stddef.h>

/* Of more batches than this, so many are drawn at random. */
#define MAX_WINDOWS (1 << 19)

struct window {
	/* By CLOCK_MONOTONIC. */
	u64	start, end;
	/* 0 stands for all threads. */
	u32	tid;
};

/* All zeroes is empty. */
struct windows {
	struct window	*all;
	size_t		nr, capacity;
	u64		nr_offered;
};

void windows__offer(struct windows *windows, struct window window);
/* Call after the last offer. Those that it keeps are in order, and no two of a thread overlap. */
void windows__keep_typical(struct windows *windows);
/* The index of the thread's first window that ends after @time, or else of whatever follows. */
size_t windows__find(const struct windows *windows, u32 tid, u64 time);
void windows__exit(struct windows *windows);

static inline u64 window__length(const struct window *window)
{
	return window->end - window->start;
}

#endif /* __PERF_STAT_BATCH_EXPLAIN_WINDOWS_H */
