/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracepoints of one --snapshot-on-event. They are opened apart from the recorded events,
 * with rings of one page, and their samples only wake the recorder. Main thread only.
 */
#ifndef __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H
#define __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H

#include "snapshot/history/evlist-watch.h"
#include "snapshot/resume/reopen.h"
#include "snapshot/trigger/values.h"

struct record_opts;

struct event_trigger {
	/* It belongs to the options. NULL until the trigger is open. */
	struct evlist	*evlist;
	/* Our pid with --exclude-perf, whose filter covers only the main thread. Else 0. */
	u32		own_pid;
	u64		nr_samples, nr_lost;
	bool		is_muted;
	/* Set its readable() and loop before the trigger is opened. */
	struct reopener	reopener;
	struct evlist_watch watch;
};

/* Opens them on the recording's target, disabled under -D. Prints what goes wrong. */
int event_trigger__open(struct event_trigger *trigger, const struct event_opt *event,
			struct record_opts *opts, pid_t workload);
/* Reads the rings. Returns whether there was a hit since the last call, while not muted. */
bool event_trigger__read(struct event_trigger *trigger);
/* While it is muted, a hit wakes nobody, and is only counted. */
void event_trigger__mute(struct event_trigger *trigger, bool muted);
/* All hits so far, muted or not. */
u64 event_trigger__nr_hits(const struct event_trigger *trigger);

#endif /* __PERF_SNAPSHOT_TRIGGER_EVENT_TRIGGER_H */
