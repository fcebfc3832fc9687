/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/* Marks batches for perf stat --batch, and asks for snapshots. See libperfctl(3). */
#ifndef PERFCTL_H
#define PERFCTL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The longest label, in bytes. */
#define PERFCTL_LABEL_MAX 64
/* How deep regions may nest, and how many different ones a batch may have. */
#define PERFCTL_DEPTH_MAX 32
#define PERFCTL_REGIONS_MAX 255

/*
 * All return 0 or a negative errno, and leave errno alone. None waits for perf.
 * A label is UTF-8 text, or NULL.
 */

/* These measure the calling thread between them. Without perf they do nothing, and return 0. */
int perfctl_batch_begin(const char *label);
int perfctl_batch_end(uint64_t items);
/* Ends a batch of @items and begins one with @label, at about half the cost of both calls. */
int perfctl_batch_next(uint64_t items, const char *label);

/* These mark a part of the thread's open batch, and nest. End a region even if its begin failed. */
int perfctl_region_begin(const char *name);
int perfctl_region_end(void);

/* Allocates nothing, and is safe in a signal handler. -ESRCH if no recorder is running. */
int perfctl_snapshot(const char *label);

/*
 * The rest is not for direct use. Without perf it spares a function call, and with perf it
 * keeps the dynamic linker's work out of the first batch.
 */
struct perfctl_calls {
	int (*begin)(const char *label);
	int (*end)(uint64_t items);
};

/* A symbol of its own, so that the dynamic linker refuses a library that lacks these. */
struct perfctl_calls_2 {
	int (*next)(uint64_t items, const char *label);
	int (*region_begin)(const char *name);
	int (*region_end)(void);
};

extern const struct perfctl_calls *perfctl_attached;
extern const struct perfctl_calls_2 *perfctl_attached_2;

static inline int perfctl_inline_begin(const char *label)
{
	const struct perfctl_calls *calls = perfctl_attached;

	return calls ? calls->begin(label) : 0;
}

static inline int perfctl_inline_end(uint64_t items)
{
	const struct perfctl_calls *calls = perfctl_attached;

	return calls ? calls->end(items) : 0;
}

static inline int perfctl_inline_next(uint64_t items, const char *label)
{
	const struct perfctl_calls_2 *calls = perfctl_attached_2;

	return calls ? calls->next(items, label) : 0;
}

static inline int perfctl_inline_region_begin(const char *name)
{
	const struct perfctl_calls_2 *calls = perfctl_attached_2;

	return calls ? calls->region_begin(name) : 0;
}

static inline int perfctl_inline_region_end(void)
{
	const struct perfctl_calls_2 *calls = perfctl_attached_2;

	return calls ? calls->region_end() : 0;
}

#define perfctl_batch_begin(label)	perfctl_inline_begin(label)
#define perfctl_batch_end(items)	perfctl_inline_end(items)
#define perfctl_batch_next(items, label) perfctl_inline_next(items, label)
#define perfctl_region_begin(name)	perfctl_inline_region_begin(name)
#define perfctl_region_end()		perfctl_inline_region_end()

#ifdef __cplusplus
}
#endif

#endif /* PERFCTL_H */
