/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds each sample's program, process, function and cgroup. Functions are named at the end, and
 * only in the binaries that a program spent some time in: to load symbols is most of the cost.
 */
#ifndef __PERF_SNAPSHOT_EXPLAIN_SUBJECTS_H
#define __PERF_SNAPSHOT_EXPLAIN_SUBJECTS_H

#include "snapshot/explain/usage.h"
#include "util/hashmap.h"

struct machine;
struct perf_env;
struct perf_sample;

#define NR_RECENT_THREADS 1021

/* What a thread's last sample was found to be in. Its next is mostly in the same. */
struct recent_thread {
	u64		epoch, cgroup_id;
	u32		pid, tid, cpumode;
	struct entry	*process, *mapping, *cgroup;
};

struct subjects {
	struct usage	*usage;
	size_t		max_subjects, max_samples;
	struct hashmap	*names;
	struct perf_env	*env;
	/* Of struct entry: the subjects, and whatever else is looked up for each sample. */
	struct hashmap	entries;
	/* Where each sample was, until its function has a name. */
	struct spot	*spots;
	size_t		max_spots;
	/* The owner advances it whenever a thread's name or mappings may have changed. */
	u64		epoch;
	struct recent_thread recent[NR_RECENT_THREADS];
};

/* Subjects and samples are added to @usage. Their names go to @names, a textmap, and stay there. */
void subjects__init(struct subjects *subjects, struct usage *usage, struct hashmap *names,
		    struct perf_env *env);
void subjects__exit(struct subjects *subjects);

/* These return false if memory is short. Call the second once, after the last sample. */
bool subjects__add_sample(struct subjects *subjects, struct machine *machine,
			  const struct perf_sample *sample, u64 span);
bool subjects__finish(struct subjects *subjects, struct machine *machine);

#endif /* __PERF_SNAPSHOT_EXPLAIN_SUBJECTS_H */
