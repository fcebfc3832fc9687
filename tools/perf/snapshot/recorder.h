/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record --snapshot-queue as a whole. setup.c puts the parts together, and recorder.c runs
 * them in the main loop. No other file sees this struct.
 */
#ifndef __PERF_SNAPSHOT_RECORDER_H
#define __PERF_SNAPSHOT_RECORDER_H

#include "snapshot/commands.h"
#include "snapshot/sizing.h"
#include "util/target.h"

struct snapshot_recorder {
	const struct snapshot_opts *opts;
	struct snapshot_host	host;
	struct sizing		sizing;

	struct recording	recording;
	struct takes		takes;
	struct dump_config	output;
	struct dumper		dumper;
	struct commands		commands;
	/* The target as the user gave it, before -u has become a list of processes. */
	struct target		named;
	struct targets		targets;
	struct starvation_guard	guard;
	struct children		children;
	struct survival		survival;
	struct snapshot_exec	exec;

	struct loop		loop;
	struct watch		signals;
	/* /proc/stat with --snapshot-dump=idle, and else -1. */
	int			stat_fd;
	/* The period of the upkeep, and when it is next due by CLOCK_MONOTONIC. */
	u64			tick, next_tick;
	/* By that clock, when to let go of the code that the start or a dump used; or NEVER. */
	u64			rests_at;
};

/* Adds the signals and the tasks of -p or -t to the loop. Returns 0 or a negative errno. */
int snapshot_recorder__watch(struct snapshot_recorder *recorder);

#endif /* __PERF_SNAPSHOT_RECORDER_H */
