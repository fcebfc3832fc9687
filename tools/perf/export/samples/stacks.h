/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns samples into the stacks of a profile. perf takes several locks and searches to name one
 * address, and samples have the same addresses again and again. So a cache of a fixed size holds
 * the frames of recent addresses, and the names of recent threads.
 */
#ifndef __PERF_EXPORT_SAMPLES_STACKS_H
#define __PERF_EXPORT_SAMPLES_STACKS_H

#include "export/profile.h"
#include "unwind/walk.h"

#define STACKS_CACHE_BITS	16
#define STACKS_NR_EPOCHS	4096

struct evlist;
struct machine;
struct perf_env;
struct perf_sample;

struct known_frames {
	/* @space says what @address is an address of. It is 0 in an unused entry. */
	u64			space, address;
	/* One frame, or with inlined calls, a stack of @nr. */
	u32			id, nr;
	/* For an unwound address in a mapping: how to find its caller. */
	const struct site	*site;
};

struct stacks {
	struct profile		*profile;
	bool			expands_inlines;
	/* Only perf can complete this machine's call chains; perf wall has marked the cut ones. */
	bool			needs_perf, has_marks;

	/* Each counts the changes to the processes that hash to it, or to the kernel. */
	u32			epochs[STACKS_NR_EPOCHS], kernel_epoch;
	/* Apart, so that short-lived processes do not push out what took long to find. */
	struct known_frames	of_processes[1 << STACKS_CACHE_BITS];
	struct known_frames	of_binaries[1 << STACKS_CACHE_BITS];
	struct site_memo	memo;

	/* The sample in hand, its thread if that has been looked up, and its frames so far. */
	struct perf_sample	*sample;
	struct machine		*machine;
	struct thread		*thread;
	u32			frames[PROFILE_MAX_DEPTH];
	size_t			depth;
	bool			is_cut;
};

/* @stacks is all zeroes but for its first two members. Call this once the events are known. */
void stacks__learn(struct stacks *stacks, struct evlist *evlist, struct perf_env *env);
/* Call when a process gets a mapping, a thread or a name. The kernel's @pid is -1. */
void stacks__forget(struct stacks *stacks, u32 pid);
/* The frame that is the name of the sample's thread, or 0 if that thread is not selected. */
u32 stacks__comm(struct stacks *stacks, struct machine *machine, struct perf_sample *sample);
/* The id of the sample's stack, under @comm. */
u32 stacks__resolve(struct stacks *stacks, struct machine *machine, struct perf_sample *sample,
		    u32 comm);

#endif /* __PERF_EXPORT_SAMPLES_STACKS_H */
