/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that upstream's files call of the snapshot queue; see patches/snapshot*.cocci. The
 * recorder's functions are for perf record's main thread.
 */
#ifndef __PERF_SNAPSHOT_HOOKS_H
#define __PERF_SNAPSHOT_HOOKS_H

#include "snapshot/binaries/cache-hint.h"
#include "snapshot/options.h"

struct evsel;
struct perf_session;
struct snapshot_recorder;

/* struct record is private to builtin-record.c, so only a macro can read it. */
#define SNAPSHOT_HOST(rec, argv) (&(struct snapshot_host){					\
	.opts = &(rec)->opts, .evlist = (rec)->evlist, .data = &(rec)->data,			\
	.workload = (argv)[0], .source = &(rec)->source,					\
	.switch_in_to_memory = &(rec)->switch_in_opts.in_memory,				\
	.buildid_mmap = &(rec)->buildid_mmap,							\
	.max_files = (rec)->switch_output.num_files,						\
	.no_buildid_cache = (rec)->no_buildid || (rec)->no_buildid_cache,			\
	.switch_output = (rec)->switch_output.set || (rec)->switch_output_event_set,		\
	.max_size = (rec)->output_max_size, .off_cpu = (rec)->off_cpu })

int cmd_snapshot(int argc, const char **argv);

/*
 * These five are in the order of their use, and print what goes wrong. Without --snapshot-queue
 * the first leaves *@recorder NULL, and prepare, start and delete then do nothing.
 */
int snapshot_recorder__new(struct snapshot_recorder **recorder, const struct snapshot_opts *opts,
			   const struct snapshot_host *host);
/* The events are configured but not open. The workload is forked, and waits. */
int snapshot_recorder__prepare(struct snapshot_recorder *recorder);
/* The events are open, and /proc has been scanned. The workload still waits. */
int snapshot_recorder__start(struct snapshot_recorder *recorder, struct perf_session *session);
/* Returns when recording has ended and the queue is written: 0, or negative if some is lost. */
int snapshot_recorder__run(struct snapshot_recorder *recorder, const volatile int *done);
void snapshot_recorder__delete(struct snapshot_recorder *recorder);

/* Takes the place of evsel__open(). @recorder may be NULL. */
int snapshot_recorder__open_event(const struct snapshot_recorder *recorder, struct evsel *evsel);
/* With lost snapshots, perf record must exit with its status, and not die of a stop signal. */
bool snapshot_recorder__lost_snapshots(void);

/* Takes the records that perf record synthesizes, in place of its output file. */
int snapshot_recorder__synthesized(struct snapshot_recorder *recorder, const void *record);

#endif /* __PERF_SNAPSHOT_HOOKS_H */
