/* SPDX-License-Identifier: GPL-2.0 */
/*
 * --snapshot-exec: runs the user's command for each file that is written, and logs and counts how
 * it fares. Main thread only; nothing here blocks.
 */
#ifndef __PERF_SNAPSHOT_EXEC_H
#define __PERF_SNAPSHOT_EXEC_H

#include "snapshot/children.h"
#include "util/strbuf.h"

/* The most commands at once. Each takes two descriptors. */
#define EXEC_MAX_RUNNING 16

/* All but the path may be zero, NULL or empty, if it is not known. */
struct written_file {
	const char	*path;
	u64		id;
	/* The time of the take, in nanoseconds since the epoch. */
	u64		wall_time;
	const char	*trigger, *cause, *label;
};

struct snapshot_exec {
	struct children		*children;
	/* For sh -c. NULL without the option. */
	char			*script;
	u64			time_limit;

	/* Oldest first. */
	struct list_head	running, waiting;
	unsigned int		nr_running, nr_waiting;
	u64			nr_succeeded, nr_failed, nr_timed_out, nr_skipped;
	char			last_error[512];
	/* A file has come or is done with. snapshot_exec__list_files() clears it. */
	bool			files_changed;
};

/* @command may be NULL, and @time_limit 0 for the default. Returns 0 or -ENOMEM. */
int snapshot_exec__init(struct snapshot_exec *exec, struct children *children, const char *command,
			u64 time_limit);
void snapshot_exec__exit(struct snapshot_exec *exec);

/* Runs the command for @file, now or when there is a place. Without a command it does nothing. */
void snapshot_exec__run(struct snapshot_exec *exec, const struct written_file *file);
/* Adds the names of the files whose commands run or wait, each with its NUL. 0 or -ENOMEM. */
int snapshot_exec__list_files(struct snapshot_exec *exec, struct strbuf *names);
/* For each pass of the main loop, after children__advance(). */
void snapshot_exec__advance(struct snapshot_exec *exec);

#endif /* __PERF_SNAPSHOT_EXEC_H */
