/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs perf batch record once, as a child. Its file and its messages are in anonymous memory,
 * so nothing is left behind, however perf ends.
 */
#ifndef __PERF_STAT_BATCH_COMPARE_RECORDER_H
#define __PERF_STAT_BATCH_COMPARE_RECORDER_H

#include "stat/batch/compare/record-args.h"

struct recorder {
	/* Set by the caller. */
	const struct record_args	*options;
	const char			*command;
	bool				in_shell;
	/* Also count the whole command as a batch. */
	bool				counts_whole;

	/* Of the last run: the batch file and its path, and all that went to stderr. */
	int				file, log;
	char				path[32];
};

/* From now on, a signal that would end perf goes to the run that is under way. */
void recorder__catch_signals(void);
/* The last such signal, or 0. */
int recorder__signal(void);

/* Returns the exit status as a shell gives it, or a negative errno. Close it in either case. */
int recorder__run(struct recorder *recorder);
/* Copies the log to stderr, or just its two ends if it is long. */
void recorder__print_log(const struct recorder *recorder);
/* Copies only what perf batch record said as it started, such as that it left an event out. */
void recorder__print_warnings(const struct recorder *recorder);
void recorder__close(struct recorder *recorder);

#endif /* __PERF_STAT_BATCH_COMPARE_RECORDER_H */
