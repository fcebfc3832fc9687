/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Draws the rows of perf stat record --leader-sampling, as a counter track for each event and CPU.
 * A track has the rate between two ticks, so the area under it is the count.
 */
#ifndef __PERF_EXPORT_SAMPLES_COUNTERS_H
#define __PERF_EXPORT_SAMPLES_COUNTERS_H

#include "export/samples/events.h"
#include "export/trace-json.h"

struct perf_session;
struct perf_time_interval;
union perf_event;

/* The caller sets the first four, and zeroes the rest. */
struct counter_tracks {
	struct trace_json		*trace;
	/* Only these events, if it has a name; and only these times, if there are any. */
	struct chosen_events		*events;
	struct perf_time_interval	*ranges;
	int				nr_ranges;

	/* One for each STAT record of a row, of which @next have come in this one. */
	struct counter_track		*tracks;
	size_t				nr, next, capacity;
	/* By the CPU's number. */
	struct counter_cpu		*cpus;
	size_t				nr_cpus;
	/* By the event's index: when perf read it for this row, or 0. */
	u64				*read_times;
	size_t				nr_events;
	u64				nr_rows, nr_drawn, time;
};

/* Takes a STAT or STAT_ROUND record. Returns 0, or prints the cause and returns an error. */
int counter_tracks__add(struct counter_tracks *counters, struct perf_session *session,
			const union perf_event *event);
/* Ends the tracks. Returns 0, or says that nothing was drawn and returns an error. */
int counter_tracks__finish(struct counter_tracks *counters);
void counter_tracks__exit(struct counter_tracks *counters);

#endif /* __PERF_EXPORT_SAMPLES_COUNTERS_H */
