/* SPDX-License-Identifier: GPL-2.0 */
/* A leader and its members on one CPU, in the kernel. */
#ifndef __PERF_STAT_LEADER_GROUP_H
#define __PERF_STAT_LEADER_GROUP_H

#include "stat/leader/ticker.h"
#include "stat/leader/track.h"

struct evsel;

struct group_member {
	struct evsel	*evsel;
	int		fd;
	/*
	 * Since Linux 6.16 the members of a throttled group do not count. So an event
	 * that needs no counter has a twin outside it, which started at @twin_base.
	 */
	int		twin_fd;
	u64		twin_base;
};

struct group {
	struct track		track;
	const struct ticker	*ticker;
	struct perf_cpu		cpu;
	/* The leader's, or -1 when the group is closed. */
	int			fd;
	struct group_member	*members;
	struct tick		*reading;
	bool			pinned, running, is_new;
	/* It is to be restarted at a point of the grid. */
	bool			astray;
};

/* perf stat has it open, so no group has taken it over. */
bool evsel__is_open(struct evsel *evsel);
bool evsel__needs_counter(struct evsel *evsel);

/* These return 0 or a negative errno. */
int group__init(struct group *group, const struct ticker *ticker, struct perf_cpu cpu,
		struct evsel **evsels, size_t nr);
int group__open(struct group *group);
int group__map(struct group *group, size_t size);
/* Also 1, if it gets on the PMU beside the @nr events that will be pinned there. */
int group__try(struct group *group, const struct perf_event_attr **pinned, size_t nr);

void group__unmap(struct group *group);
void group__close(struct group *group);
void group__exit(struct group *group);

/* Whether it counts just the events that perf has enabled. */
bool group__follows_evsels(const struct group *group);
/* Makes a stopped group do so. */
void group__start(struct group *group);
/* Stops it, and reads its last tick into @reading. */
void group__stop(struct group *group);
/* Ends a throttling, and has the leader's period begin now. */
void group__restart(struct group *group);

#endif /* __PERF_STAT_LEADER_GROUP_H */
