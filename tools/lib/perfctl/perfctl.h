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

/*
 * All return 0 or a negative errno, and leave errno alone. None waits for perf.
 * A label is UTF-8 text, or NULL.
 */

/* These measure the calling thread between them. Without perf they do nothing, and return 0. */
int perfctl_batch_begin(const char *label);
int perfctl_batch_end(uint64_t items);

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

extern const struct perfctl_calls *perfctl_attached;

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

#define perfctl_batch_begin(label)	perfctl_inline_begin(label)
#define perfctl_batch_end(items)	perfctl_inline_end(items)

#ifdef __cplusplus
}
#endif

#endif /* PERFCTL_H */
