/* SPDX-License-Identifier: GPL-2.0 */
/* The system calls for one group: a leader and the events that it samples, on one CPU. */
#ifndef __PERF_STAT_LEADER_GROUP_H
#define __PERF_STAT_LEADER_GROUP_H

#include "stat/leader/aligner.h"
#include "stat/leader/event.h"

struct evsel;

struct leader_member {
	struct evsel	*evsel;
	int		fd;
	/*
	 * Since Linux 6.16 the members of a throttled group do not count. So an event that needs no
	 * hardware counter is also opened outside the group, as a backup. The member's total was
	 * @backup_base at that time.
	 */
	int		backup_fd;
	u64		backup_base;
};

struct leader_group {
	struct aligner			aligner;
	const struct leader_event	*event;
	struct perf_cpu			cpu;
	/* The leader's descriptor, or -1 while the group is closed. */
	int				fd;
	struct leader_member		*members;
	/* The result of the last read(). */
	struct tick			*reading;
	bool				pinned, running, is_new;
	/* It ticks too far from the rows' times, and is to be restarted at one. */
	bool				is_skewed;
};

/* Whether perf stat still has it open, which means that no group has taken it over. */
bool evsel__is_open(struct evsel *evsel);
/* Whether it takes one of the core PMU's hardware counters. */
bool evsel__needs_counter(struct evsel *evsel);

/* These return 0 or a negative errno. */
int leader_group__init(struct leader_group *group, const struct leader_event *event,
		       struct perf_cpu cpu, struct evsel **evsels, size_t nr);
int leader_group__open(struct leader_group *group);
int leader_group__map(struct leader_group *group, size_t size);
/*
 * Opens the group on trial. Returns 1 if it gets on the PMU beside the @nr events that will
 * be pinned there, 0 if it does not, or a negative errno.
 */
int leader_group__try(struct leader_group *group, const struct perf_event_attr **pinned, size_t nr);

void leader_group__unmap(struct leader_group *group);
void leader_group__close(struct leader_group *group);
void leader_group__exit(struct leader_group *group);

/* Whether it counts just the events that perf has enabled. */
bool leader_group__follows_evsels(const struct leader_group *group);
/* Starts a stopped group with just those events. */
void leader_group__start(struct leader_group *group);
/* Stops it if it is running, and reads its final counts into @reading. */
void leader_group__stop(struct leader_group *group);
/* Ends any throttling, and starts the leader's period afresh. */
void leader_group__restart(struct leader_group *group);

#endif /* __PERF_STAT_LEADER_GROUP_H */
