/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a dump's samples in generated code the names that it had at their times. For each process
 * it puts a file of the sampled functions' symbols into the build-id cache. Before a sample, it
 * adds MMAP2 records that map those symbols over the sample's addresses. For a dump's thread.
 */
#ifndef __PERF_SNAPSHOT_DUMP_GENERATED_H
#define __PERF_SNAPSHOT_DUMP_GENERATED_H

#include "snapshot/dump/symbols.h"

struct generated_names {
	struct dump_symbols	*symbols;
	/* By pid: a struct named_process for each that has a log. */
	struct hashmap		processes;
	/* Takes each record of the file. */
	int			(*write)(void *ctx, const union perf_event *event);
	void			*ctx;
	/* Room for an MMAP2 record. */
	union perf_event	*event;
	/* Samples that are left without a name, as more than one could be right. */
	u64			nr_in_doubt;
	int			err;
};

void generated_names__init(struct generated_names *names, struct dump_symbols *symbols,
			   int (*write)(void *ctx, const union perf_event *event), void *ctx);
void generated_names__exit(struct generated_names *names);
/* Saves what @view needs. Returns 0 or -ENOMEM; a file that fails only counts as unsaved. */
int generated_names__save(struct generated_names *names, const struct view *view);
/*
 * For the replay's describe(). Renames a mapping of generated code, so that no reader takes its
 * names from a perf map of its own machine.
 */
void generated_names__describe(struct generated_names *names, const struct map_note *note,
			       struct perf_record_mmap2 *record);
/* For the replay's record(). Writes @event, after the MMAP2 records that it needs. */
int generated_names__write(struct generated_names *names, const union perf_event *event);

#endif /* __PERF_SNAPSHOT_DUMP_GENERATED_H */
