/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record --switch-in and --wakeups. A per-task sched_switch event sees its target leave a
 * CPU, but not come back. This adds the switches to the target, and its wake-ups, to the file.
 *
 * perf record (see patches/switch-in.cocci) and the snapshot queue call these functions on the
 * main thread; on any other, switch_in__write() gets no writer and does nothing. Unless they count
 * rings, they return 0 or a negative errno.
 */
#ifndef __PERF_SCHED_SWITCH_IN_HOOKS_H
#define __PERF_SCHED_SWITCH_IN_HOOKS_H

#include <stddef.h>
#include "sched/switch-in/options.h"

#define SWITCH_IN_MAX_WRITE (32UL * 1024)

struct switch_in;
union perf_event;

/* Writes whole records to perf record's file, at most SWITCH_IN_MAX_WRITE bytes at a time. */
struct record_writer {
	/* NULL on a thread that must not write there. */
	int	(*write)(void *ctx, void *records, size_t size);
	void	*ctx;
};

/*
 * Adds the file's events to @evlist, and prints what goes wrong. If there are no switch-ins to
 * record, it leaves *@switch_in NULL, and the functions below then do nothing.
 */
int switch_in__new(struct switch_in **switch_in, const struct switch_in_opts *asked,
		   struct record_opts *opts, struct evlist *evlist);
/* Call when the file's events are open, but not yet mapped or enabled. Prints what goes wrong. */
int switch_in__open(struct switch_in *switch_in);
void switch_in__delete(struct switch_in *switch_in);

/* Writes the new records. The @last time, it adds the losses that the kernel has not reported. */
int switch_in__write(struct switch_in *switch_in, bool last, struct record_writer writer);
/* Or gives them one by one, in time order for each ring. One that @take refuses comes again. */
typedef bool switch_in_fn(void *ctx, int ring, const union perf_event *event);
void switch_in__drain(struct switch_in *switch_in, bool last, switch_in_fn *take, void *ctx);

/* For a CPU that is online again, once its ring is drained. -EOPNOTSUPP if it never had one. */
int switch_in__reopen(struct switch_in *switch_in, int cpu);
int switch_in__nr_rings(const struct switch_in *switch_in);
/* The size of each, in bytes. */
size_t switch_in__ring_size(const struct switch_in *switch_in);

#endif /* __PERF_SCHED_SWITCH_IN_HOOKS_H */
