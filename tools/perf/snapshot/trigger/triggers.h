/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The triggers of --snapshot-on-pressure and --snapshot-on-event, which take snapshots with
 * nobody asking, and --snapshot-min-interval, which limits each of them. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H
#define __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H

#include "snapshot/history/queue.h"
#include "snapshot/resume/coverage.h"
#include "snapshot/trigger/values.h"

struct record_opts;

struct triggers {
	/* The owner sets the fields down to @recorded. take() returns false if it was refused. */
	bool		(*take)(struct triggers *triggers, const struct take *take);
	clockid_t	clock;
	struct loop	*loop;
	/* It reopens the events of triggers too, after CPU hotplug. */
	struct coverage	*coverage;
	/* The triggers are on only while these events are. */
	struct evlist	*recorded;

	struct snapshot_trigger *all;
	unsigned int	nr;
	u64		min_interval;
	bool		enabled;
	/* Until then, I/O pressure may come from our own dump of an I/O-pressure snapshot. */
	u64		own_io_until;
	/* When CPU pressure was last over its limit. */
	u64		starved_at;
	u64		nr_takes;
	/* The window of the kernel's pressure triggers, or 0 if there are none. */
	u64		pressure_window;
};

/* Prints what goes wrong. Call triggers__exit() whatever it returns. */
int triggers__arm(struct triggers *triggers, const struct trigger_opts *opts,
		  struct record_opts *record_opts);
void triggers__announce(const struct triggers *triggers);
/* Turns them on or off at once. The next triggers__advance() makes them match @recorded. */
void triggers__set_enabled(struct triggers *triggers, bool enabled);
void triggers__disarm(struct triggers *triggers);
void triggers__exit(struct triggers *triggers);

/* Call before each wait, with the snapshot being written, if any. Returns when to call again. */
u64 triggers__advance(struct triggers *triggers, const struct snapshot *writing, u64 now);
/* How many stalls and hits led to no attempt to take, as too soon or due to a dump. */
u64 triggers__nr_suppressed(const struct triggers *triggers);
/* How many cannot fire at present, for want of their cgroup. */
unsigned int triggers__nr_waiting(const struct triggers *triggers);

#endif /* __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H */
