/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The system calls for one group: a leader and the events that it samples, on one CPU. The event
 * that the kernel knows as the group's leader is its head here. It need not be the one that ticks.
 */
#ifndef __PERF_STAT_LEADER_GROUP_H
#define __PERF_STAT_LEADER_GROUP_H

#include "common/loop.h"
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
	/* Wakes perf when the head's ring gets a record. */
	struct watch			alarm;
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

/* Opens an event that only counts, into the group of @head_fd or else disabled. */
int leader__open_counter(struct perf_event_attr attr, const char *filter, struct perf_cpu cpu,
			 int head_fd);

/* These return 0 or a negative errno. */
int leader_group__init(struct leader_group *group, const struct leader_event *event,
		       struct perf_cpu cpu, struct evsel **evsels, size_t nr);
int leader_group__open(struct leader_group *group);
int leader_group__map(struct leader_group *group, size_t size);
/* Lets a throttling of the mapped group end a wait of @loop, where the kernel allows. */
void leader_group__watch(struct leader_group *group, struct loop *loop);
/* Opens the group on trial, with no backups, and enables it. */
int leader_group__open_trial(struct leader_group *group);
/* Whether it has been on the PMU since then. */
bool leader_group__has_run(struct leader_group *group);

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
