/* SPDX-License-Identifier: GPL-2.0 */
/* The options of perf stat --batch and perf batch record. */
#ifndef __PERF_STAT_BATCH_RECORD_OPTIONS_H
#define __PERF_STAT_BATCH_RECORD_OPTIONS_H

#include <linux/types.h>
#include <subcmd/parse-options.h>
#include "common/option-list.h"
#include "stat/batch/probe/options.h"
#include "stat/batch/record/companion.h"

struct evlist;
struct perf_stat_config;
struct target;

struct batch_opts {
	bool		enabled;
	/* For perf batch compare: the whole command is a batch, beside any that it marks. */
	bool		whole_command;
	/* For perf batch record, its command line. Its -o then goes to @path. */
	const char	*to_file;
	const char	*path;
	u64		buffer;
	/* Of --wall, or NULL. */
	struct batch_companion *companion;
	struct probe_opts probes;
};

int batch_opts__parse_buffer(const struct option *option, const char *text, int unset);

#define OPT_BATCH(opts) OPT_LIST(								\
	OPT_BOOLEAN(0, "batch", &(opts)->enabled,					\
		    "print the counts of each batch, as marked over --control or by libperfctl"), \
	OPT_BOOLEAN_FLAG(0, "whole-command", &(opts)->whole_command,			\
			 "used by perf batch compare", PARSE_OPT_HIDDEN),		\
	OPT_CALLBACK(0, "batch-buffer", &(opts)->buffer, "size",			\
		     "memory in which libperfctl's batches wait for perf",		\
		     batch_opts__parse_buffer),						\
	OPT_BATCH_WALL(&(opts)->companion)						\
	OPT_BATCH_PROBES(&(opts)->probes),						\
	{ .type = OPTION_STRING, .long_name = "to-batch-file", .value = &(opts)->to_file, \
	  .argh = "command", .help = "used by perf batch record", .flags = PARSE_OPT_HIDDEN })

/* These return 0, or print what is wrong and return -EINVAL. */
int batch_opts__check(struct batch_opts *opts, struct perf_stat_config *config,
		      struct target *target, const char **output_name, bool forks,
		      bool is_stat_record);
int batch_opts__check_events(struct evlist *evlist);

#endif /* __PERF_STAT_BATCH_RECORD_OPTIONS_H */
