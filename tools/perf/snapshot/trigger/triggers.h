/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H
#define __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H

#include "snapshot/history/queue.h"
#include "snapshot/resume/coverage.h"
#include "snapshot/trigger/values.h"

struct record_opts;

/* What takes snapshots with nobody asking, and how often each may. */
struct triggers {
	/* The recorder sets these. The first returns false for a refusal. */
	bool		(*take)(struct triggers *triggers, const struct take *take);
	clockid_t	clock;
	struct loop	*loop;
	/* It reopens the events of triggers too, after CPU hotplug. */
	struct coverage	*coverage;
	/* The triggers are on only while these events are. */
	struct evlist	*recorded;

	struct snapshot_trigger	*all;
	unsigned int	nr;
	u64		min_interval;
	bool		enabled;
	/* Until then, I/O pressure may be the echo of a snapshot of I/O pressure. */
	u64		own_io_until;
	/* When CPU pressure was last over its limit. */
	u64		starved_at;
	u64		nr_takes;
	/* Of the kernel's pressure triggers, if there are any. */
	u64		pressure_window;
};

/* Prints what goes wrong. Call triggers__exit() whatever it returns. */
int triggers__arm(struct triggers *triggers, const struct trigger_opts *opts,
		  struct record_opts *record_opts);
void triggers__announce(const struct triggers *triggers);
/* Ahead of triggers__advance(), which follows the recording. */
void triggers__set_enabled(struct triggers *triggers, bool enabled);
void triggers__disarm(struct triggers *triggers);
void triggers__exit(struct triggers *triggers);

/* Call before each wait, with the snapshot being written, if any. Returns when to call again. */
u64 triggers__advance(struct triggers *triggers, const struct snapshot *writing, u64 now);
u64 triggers__nr_suppressed(const struct triggers *triggers);

#endif /* __PERF_SNAPSHOT_TRIGGER_TRIGGERS_H */
