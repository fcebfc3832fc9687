/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H
#define __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H

#include "snapshot/history/evlist-watch.h"
#include "snapshot/resume/reopen.h"
#include "snapshot/trigger/values.h"

struct record_opts;

/* The tracepoints of one --snapshot-on-event. Their samples only wake the recorder. */
struct event_trigger {
	/* The options own it. Its poll array signals the hits. */
	struct evlist	*evlist;
	/* For --exclude-perf, whose filter knows only the main thread. Else 0. */
	u32		own_pid;
	u64		nr_samples, nr_lost;
	bool		is_muted;
	/* Set its readable() and loop before the wire is opened. */
	struct reopener	reopener;
	struct evlist_watch watch;
};

/* On the recording's own target, and off under -D. Prints what goes wrong. */
int event_trigger__open(struct event_trigger *trigger, const struct event_opt *event,
			struct record_opts *opts, pid_t workload);
/* Whether it has been hit since the last call, other than while it was muted. */
bool event_trigger__read(struct event_trigger *trigger);
/* While it is muted, a hit wakes nobody, and is only counted. */
void event_trigger__mute(struct event_trigger *trigger, bool muted);
u64 event_trigger__nr_hits(const struct event_trigger *trigger);

#endif /* __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H */
