/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whose counts are whose among the events that perf stat reads without the kernel's help:
 * duration_time and the other tool events, hwmon and DRM. perf stat record of 7.3 gives them all
 * the id 0, which a reader takes for the file's first event. So only the records' order tells:
 *
 *  - EVENT_UPDATE records come in the events' order, and an event's last has its CPUs or its name.
 *  - A round has the counts of hwmon and DRM first, and then those of the tool events.
 */
#ifndef __PERF_COMMON_TOOL_COUNTS_H
#define __PERF_COMMON_TOOL_COUNTS_H

#include <linux/types.h>
#include <stdbool.h>

struct evsel;
struct perf_record_stat;
struct perf_session;

struct tool_counts {
	/* The event that the last EVENT_UPDATE was for, and whether that was its last. */
	struct evsel		*updated;
	bool			is_updated;
	/* The round's counts so far. */
	struct perf_record_stat	*counts;
	size_t			nr, room;
	/* Counts of the rounds that did not fit the events. */
	u64			nr_unassigned;
};

void tool_counts__exit(struct tool_counts *tools);
/* Whether the file has such events. */
bool tool_counts__lack_ids(const struct perf_session *session);
/* The id that an EVENT_UPDATE of that @type should have had, or 0 if no event is left for it. */
u64 tool_counts__id_of_update(struct tool_counts *tools, struct perf_session *session, u64 type);
/* Keeps a count, as the file has it, until its round ends. Returns 0 or -ENOMEM. */
int tool_counts__add(struct tool_counts *tools, const struct perf_record_stat *count, bool swap);
/* Delivers the kept counts, with ids. Returns 0 or a negative errno. */
int tool_counts__end_round(struct tool_counts *tools, struct perf_session *session);

#endif /* __PERF_COMMON_TOOL_COUNTS_H */
