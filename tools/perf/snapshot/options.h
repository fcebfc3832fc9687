/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_OPTIONS_H
#define __PERF_SNAPSHOT_OPTIONS_H

#include <linux/types.h>
#include <stdbool.h>
#include <subcmd/parse-options.h>

struct evlist;
struct perf_data;
struct record_opts;
struct switch_in;

/* Zero stands for an option that was not given. */
struct snapshot_opts {
	unsigned int	length;
	u64		window;
	u64		memory;
	/* An enum queue_full. */
	int		when_full;
	bool		when_full_set;
};

/* What the queue needs from perf record's private state. */
struct snapshot_host {
	struct record_opts	*opts;
	struct evlist		*evlist;
	struct perf_data	*data;
	/* Set later, if at all. */
	struct switch_in	**switch_in;
	const char		*workload;
	int			max_files;
	bool			no_buildid_cache;
	bool			switch_output, max_size, off_cpu;
};

int snapshot_opts__parse_length(const struct option *opt, const char *str, int unset);
int snapshot_opts__parse_window(const struct option *opt, const char *str, int unset);
int snapshot_opts__parse_memory(const struct option *opt, const char *str, int unset);
int snapshot_opts__parse_full(const struct option *opt, const char *str, int unset);

#define OPT_SNAPSHOT_QUEUE(opts)								\
	OPT_CALLBACK_OPTARG(0, "snapshot-queue", opts, NULL, "n",				\
			    "Record into memory and queue up to n snapshots (default: 8), "	\
			    "see 'perf snapshot'", snapshot_opts__parse_length),		\
	OPT_CALLBACK(0, "snapshot-window", opts, "time",					\
		     "History in each snapshot (default: 10s)", snapshot_opts__parse_window),	\
	OPT_CALLBACK(0, "snapshot-memory", opts, "size",					\
		     "Cap on history plus queue (default: 1/8 of RAM, at most 1G)",		\
		     snapshot_opts__parse_memory),						\
	OPT_CALLBACK(0, "snapshot-full", opts, "dump|drop-oldest|refuse",			\
		     "What a full snapshot queue does (default: dump its oldest)",		\
		     snapshot_opts__parse_full)

/* These print what is wrong. The second needs the events to be configured. */
int snapshot_opts__check(const struct snapshot_opts *opts, const struct snapshot_host *host);
int snapshot_opts__check_events(const struct snapshot_host *host);

#endif /* __PERF_SNAPSHOT_OPTIONS_H */
