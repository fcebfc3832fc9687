/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record's --snapshot-* options. options.c parses them, and conflicts.c checks them
 * against the rest of the command line.
 */
#ifndef __PERF_SNAPSHOT_OPTIONS_H
#define __PERF_SNAPSHOT_OPTIONS_H

#include <subcmd/parse-options.h>
#include <sys/types.h>
#include "common/option-list.h"
#include "snapshot/trigger/values.h"

/* Zero stands for an option that was not given, unless it has a *_set field. */
struct snapshot_opts {
	unsigned int	length;
	u64		window;
	u64		memory;
	/* An enum queue_full. */
	int		when_full;
	bool		when_full_set;

	struct trigger_opts triggers;
	u64		after;
	gid_t		group;
	bool		group_set, dump_when_idle;
	u64		disk;
	const char	*exec, *store;
	u64		exec_timeout;

	/* The events of -e, and their number at the last --snapshot-on-event. */
	struct evlist	*recorded;
	int		nr_recorded;
};

/* What the queue needs from perf record's private state. */
struct snapshot_host {
	struct record_opts	*opts;
	struct evlist		*evlist;
	struct perf_data	*data;
	/* perf record sets it later, and only for --switch-in or --wakeups. */
	struct record_source	**source;
	/* The recorder sets it, so that --switch-in knows that its records go to the queue. */
	bool			*switch_in_to_memory;
	/* The recorder clears it. */
	bool			*buildid_mmap;
	const char		*workload;
	int			max_files;
	bool			no_buildid_cache;
	/* Options that the queue refuses. */
	bool			switch_output, max_size, off_cpu;
};

/* The first is for the options that have one value, which it finds by name in a table. */
int snapshot_opts__parse(const struct option *opt, const char *str, int unset);
int snapshot_opts__parse_pressure(const struct option *opt, const char *str, int unset);
int snapshot_opts__parse_event(const struct option *opt, const char *str, int unset);

#define OPT_SNAPSHOT_VALUE(opts, name, value, help) \
	OPT_CALLBACK(0, name, opts, value, help, snapshot_opts__parse)

#define OPT_SNAPSHOT_QUEUE(opts) OPT_LIST(							\
	OPT_CALLBACK_OPTARG(0, "snapshot-queue", opts, NULL, "n",				\
			    "Record into memory and queue up to n snapshots (default: 8), "	\
			    "see 'perf snapshot'", snapshot_opts__parse),			\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-window", "time",					\
			   "History in each snapshot (default: 10s)"),				\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-memory", "size",					\
			   "Cap on history plus queue (default: 1/8 of RAM, at most 1G)"),	\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-full", "dump|drop-oldest|refuse",			\
			   "What a full snapshot queue does (default: dump its oldest)"),	\
	OPT_CALLBACK(0, "snapshot-on-pressure", opts, "cpu|memory|io:percent[@cgroup]",		\
		     "Take a snapshot when tasks stall for that share of the time",		\
		     snapshot_opts__parse_pressure),						\
	OPT_CALLBACK(0, "snapshot-on-event", opts, "event",					\
		     "Take a snapshot on this tracepoint; --filter may follow",			\
		     snapshot_opts__parse_event),						\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-after", "time",					\
			   "Let each snapshot go on for this long after its take"),		\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-min-interval", "time",				\
			   "The least time between takes by one trigger (default: 1m)"),	\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-dump", "manual|idle",				\
			   "Write snapshots on request (default), or once the CPUs are quiet"),	\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-store", "dir|none",					\
			   "Where history outlives a crash (default: /dev/shm)"),		\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-disk", "size",					\
			   "Remove the oldest files and their cached binaries beyond this"),	\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-exec", "command",					\
			   "Run this for each file that is written, with the file's path"),	\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-exec-timeout", "time",				\
			   "Kill that command after this long (default: 10m)"),			\
	OPT_SNAPSHOT_VALUE(opts, "snapshot-group", "group",					\
			   "Let this group's members take snapshots, and do nothing else"))

void snapshot_opts__exit(struct snapshot_opts *opts);

/* These print what is wrong. The second needs the events to be configured. */
int snapshot_opts__check(const struct snapshot_opts *opts, const struct snapshot_host *host);
int snapshot_opts__check_events(const struct snapshot_host *host);

#endif /* __PERF_SNAPSHOT_OPTIONS_H */
