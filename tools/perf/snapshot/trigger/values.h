/* SPDX-License-Identifier: GPL-2.0 */
/* The triggers' settings, and the parsers of their values. These make no system calls. */
#ifndef __PERF_SNAPSHOT_TRIGGER_VALUES_H
#define __PERF_SNAPSHOT_TRIGGER_VALUES_H

#include <limits.h>
#include <linux/time64.h>
#include <linux/types.h>

#define VALUE_MAX_TIME (24ULL * 3600 * NSEC_PER_SEC)
#define USUAL_CGROUP_MOUNT "/sys/fs/cgroup"

enum pressure_resource {
	PRESSURE__CPU,
	PRESSURE__MEMORY,
	PRESSURE__IO,
	PRESSURE__MAX,
};

extern const char *const pressure_names[PRESSURE__MAX];

struct pressure_limit {
	enum pressure_resource	resource;
	/* Hundredths of a percent, from 1 to 10000. */
	unsigned int		share;
	/* As typed, within the option's text and so with no NUL. NULL for the whole machine. */
	const char		*cgroup;
	size_t			cgroup_len;
};

/* One --snapshot-on-event: the text of the option, and its tracepoints. */
struct event_opt {
	char		*name;
	struct evlist	*evlist;
	bool		exclude_perf;
};

/* The most triggers of each kind. */
#define MAX_TRIGGERS 16

struct trigger_opts {
	struct pressure_limit	pressures[MAX_TRIGGERS];
	struct event_opt	events[MAX_TRIGGERS];
	unsigned int		nr_pressures, nr_events;
	u64			min_interval;
	bool			min_interval_set;
};

/* Both ignore letter case, and blanks and quotes around @text. They fail with -EINVAL. */

/* RESOURCE:PERCENT[@CGROUP] */
int value__parse_pressure(const char *text, struct pressure_limit *limit);
/* From 0, which needs no unit, to VALUE_MAX_TIME. */
int value__parse_time(const char *text, u64 *ns);

/*
 * The limit's cgroup, as a path below the @mount of cgroup version 2 with no slash at either end.
 * Returns 0, or -EINVAL if it is blank, too long or has a "..".
 */
int value__cgroup_name(const struct pressure_limit *limit, const char *mount, char name[PATH_MAX]);

#endif /* __PERF_SNAPSHOT_TRIGGER_VALUES_H */
