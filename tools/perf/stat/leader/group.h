/* SPDX-License-Identifier: GPL-2.0 */
/* A leader and its members on one CPU, in the kernel. */
#ifndef __PERF_STAT_LEADER_GROUP_H
#define __PERF_STAT_LEADER_GROUP_H

#include "stat/leader/aligner.h"
#include "stat/leader/event.h"

struct evsel;

struct leader_member {
	struct evsel	*evsel;
	int		fd;
	/*
	 * Since Linux 6.16 the members of a throttled group do not count. So an event
	 * that needs no counter has a twin outside it, which started at @twin_base.
	 */
	int		backup_fd;
	u64		backup_base;
};

struct leader_group {
	struct aligner			aligner;
	const struct leader_event	*event;
	struct perf_cpu			cpu;
	/* The leader's, or -1 when the group is closed. */
	int				fd;
	struct leader_member		*members;
	struct tick			*reading;
	bool				pinned, running, is_new;
	/* It is to be restarted at a point of the grid. */
	bool				is_skewed;
};

/* perf stat has it open, so no group has taken it over. */
bool evsel__is_open(struct evsel *evsel);
bool evsel__needs_counter(struct evsel *evsel);

/* These return 0 or a negative errno. */
int leader_group__init(struct leader_group *group, const struct leader_event *event,
		       struct perf_cpu cpu, struct evsel **evsels, size_t nr);
int leader_group__open(struct leader_group *group);
int leader_group__map(struct leader_group *group, size_t size);
/* Also 1, if it gets on the PMU beside the @nr events that will be pinned there. */
int leader_group__try(struct leader_group *group, const struct perf_event_attr **pinned, size_t nr);

void leader_group__unmap(struct leader_group *group);
void leader_group__close(struct leader_group *group);
void leader_group__exit(struct leader_group *group);

/* Whether it counts just the events that perf has enabled. */
bool leader_group__follows_evsels(const struct leader_group *group);
/* Makes a stopped group do so. */
void leader_group__start(struct leader_group *group);
/* Stops it, and reads its last tick into @reading. */
void leader_group__stop(struct leader_group *group);
/* Ends a throttling, and has the leader's period begin now. */
void leader_group__restart(struct leader_group *group);

#endif /* __PERF_STAT_LEADER_GROUP_H */
