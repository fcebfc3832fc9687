/* SPDX-License-Identifier: GPL-2.0 */
/* Opens perf stat's events on every CPU, for the BPF program to read. */
#ifndef __PERF_STAT_BATCH_PROBE_COUNTERS_H
#define __PERF_STAT_BATCH_PROBE_COUNTERS_H

#include <linux/types.h>
#include "stat/batch/probe/program.h"

struct evlist;

struct probe_counters {
	struct evsel	*evsels[PROBE_MAX_EVENTS];
	u32		nr_events, nr_cpus;
	/* A bit for each event that counts in software; time; switches; migrations; page faults. */
	u32		software_events, clock_events, switch_events, migration_events;
	u32		fault_events;
	/* By CPU, then event. */
	int		*fds;
};

/* These return 0, or print why not and return -1. @evlist must be open. */
int probe_counters__init(struct probe_counters *counters, struct evlist *evlist);
int probe_counters__open(struct probe_counters *counters, int map);
void probe_counters__exit(struct probe_counters *counters);

#endif /* __PERF_STAT_BATCH_PROBE_COUNTERS_H */
