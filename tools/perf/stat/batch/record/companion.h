/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A second recorder that runs beside perf batch record. The only one is wall.c, which needs
 * perf wall. That comes later in the patch series, so it is reached only through its option.
 */
#ifndef __PERF_STAT_BATCH_RECORD_COMPANION_H
#define __PERF_STAT_BATCH_RECORD_COMPANION_H

#include <subcmd/parse-options.h>

struct batch_stat;

/* Both return 0, or -1 after a message. */
struct batch_companion {
	/* The batch file exists, and the workload still waits. It returns once it is recording. */
	int	(*start)(struct batch_companion *companion, const struct batch_stat *batches);
	/* Returns once its file is written. It does nothing if it is not running. */
	int	(*stop)(struct batch_companion *companion);
};

/* These take NULL too. */
static inline int batch_companion__start(struct batch_companion *companion,
					 const struct batch_stat *batches)
{
	return companion ? companion->start(companion, batches) : 0;
}

static inline int batch_companion__stop(struct batch_companion *companion)
{
	return companion ? companion->stop(companion) : 0;
}

int batch_wall__parse(const struct option *option, const char *text, int unset);

#ifdef HAVE_BATCH_EXPLAIN
#define OPT_BATCH_WALL(companion)								\
	OPT_CALLBACK_NOOPT(0, "wall", companion, NULL,						\
			   "with perf batch record: also record what perf batch explain needs",	\
			   batch_wall__parse),
#else
#define OPT_BATCH_WALL(...)
#endif

#endif /* __PERF_STAT_BATCH_RECORD_COMPANION_H */
