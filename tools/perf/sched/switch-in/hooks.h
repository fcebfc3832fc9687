/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record and the snapshot queue call; see patches/switch-in.cocci. */
#ifndef __PERF_SCHED_SWITCH_IN_HOOKS_H
#define __PERF_SCHED_SWITCH_IN_HOOKS_H

#include <linux/types.h>
#include <stddef.h>
#include "sched/switch-in/options.h"

struct switch_in;
union perf_event;

/*
 * In the order of their use. They print what goes wrong. Without --switch-in the
 * first leaves *@switch_in NULL, and the others then do nothing.
 */
int switch_in__new(struct switch_in **switch_in, const struct switch_in_opts *asked,
		   struct record_opts *opts, struct evlist *evlist);
/* The events are open, and not yet mapped or enabled. */
int switch_in__open(struct switch_in *switch_in);
void switch_in__delete(struct switch_in *switch_in);

#define SWITCH_IN_MAX_WRITE (32UL * 1024)

/* Gives the new records in pieces of at most that size. The @last time, it counts all losses. */
int switch_in__write(struct switch_in *switch_in, bool last,
		     int (*write)(void *ctx, void *records, size_t size), void *ctx);

/* Or one by one, in time order for each ring. A record that @take refuses comes again. */
typedef bool switch_in_fn(void *ctx, int ring, const union perf_event *event);
void switch_in__drain(struct switch_in *switch_in, bool last, switch_in_fn *take, void *ctx);
/* For a CPU that is online again, once its ring is drained. -EOPNOTSUPP if it never had one. */
int switch_in__reopen(struct switch_in *switch_in, int cpu);
int switch_in__nr_rings(const struct switch_in *switch_in);

#endif /* __PERF_SCHED_SWITCH_IN_HOOKS_H */
