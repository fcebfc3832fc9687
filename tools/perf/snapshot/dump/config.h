/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is the same for every dump: where the files go, and what they have in common. The main
 * thread fills it in at start-up. After that it does not change, so a dump's thread may read it.
 */
#ifndef __PERF_SNAPSHOT_DUMP_CONFIG_H
#define __PERF_SNAPSHOT_DUMP_CONFIG_H

#include <linux/time64.h>
#include "common/label.h"
#include "snapshot/dump/pause.h"
#include "snapshot/dump/template.h"
#include "snapshot/history/layout.h"

#define NSEC_PER_CENTISEC (10ULL * NSEC_PER_MSEC)

/* The most bytes that a file's name adds to the -o option: .TIME.ID.LABEL */
#define DUMP_SUFFIX_MAX (1 + 16 + 1 + 20 + 1 + LABEL_MAX)

struct dump_config {
	/* The -o option, split. The folder is absolute and ends in a slash. */
	char				*dir, *base;
	struct file_template		template;
	const struct record_layout	*layout;
	/* The names of generated code, or NULL. */
	struct jit_logs			*jit_logs;
	/* A dump waits here between its steps. */
	struct dump_pause		*pause;
	int				comp_level, max_files;
	/* A file may be in use once it is written, so dumps leave @max_files to dumper__trim(). */
	bool				trims_later;
	/* --snapshot-disk, or 0. */
	u64				max_bytes;
	bool				cache_binaries, user_stacks;
	/* The store's folder, for receipts, or -1. */
	int				store_fd;
	/* A recovery may run after a reboot, and perhaps under another kernel. */
	bool				is_recovery, is_later_boot, is_other_kernel;
};

/* The TIME in a file's name, in the form that --switch-output uses. */
struct name_time {
	char	s[24];
};

struct name_time name_time__of(u64 wall_time);

/*
 * Checks that files can be written at @output, and prints what is wrong. Call dump_config__exit()
 * whatever it returns.
 */
int dump_config__init(struct dump_config *config, const char *output, int max_files, u64 max_bytes);
void dump_config__exit(struct dump_config *config);

#endif /* __PERF_SNAPSHOT_DUMP_CONFIG_H */
