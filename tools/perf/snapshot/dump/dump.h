/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_DUMP_DUMP_H
#define __PERF_SNAPSHOT_DUMP_DUMP_H

#include <limits.h>
#include <linux/types.h>
#include <stdbool.h>
#include "common/label.h"

struct file_template;
struct dump_pause;
struct binary_holder;
struct record_layout;
struct snapshot;

/* The most that is added to OUTPUT: .TIME.ID.LABEL */
#define DUMP_SUFFIX_MAX (1 + 16 + 1 + 20 + 1 + LABEL_MAX)

/* The same for every dump, and never written once recording has begun. */
struct dump_config {
	/* OUTPUT, split; the folder is absolute and ends in a slash. */
	char				*dir, *base;
	const struct file_template	*template;
	const struct record_layout	*layout;
	struct binary_holder			*holder;
	/* A dump waits here between its steps. */
	struct dump_pause			*pause;
	int				comp_level, max_files;
	bool				cache_binaries, user_stacks;
};

struct dump_result {
	/* May be read, atomically, while the dump runs. */
	unsigned int	percent;
	char		path[PATH_MAX];
	unsigned int	nr_unsaved, nr_rotated;
	char		why_unsaved[256];
};

/* Blocks until the file is durable. Returns 0 or a negative errno; prints nothing. */
int snapshot__dump(const struct snapshot *snap, const struct dump_config *config,
		   struct dump_result *result);

#endif /* __PERF_SNAPSHOT_DUMP_DUMP_H */
