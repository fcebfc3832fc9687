// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include "common/clock.h"
#include "common/compat.h"
#include "stat/leader/collector.h"
#include "stat/leader/grouping.h"
#include "util/evlist.h"

/* After this long with no rest, perf is taken to be unable to keep up with its output. */
#define OVERLOAD	((u64)NSEC_PER_SEC)
/* The least tolerance allows for the time that it takes to restart another CPU's timer. */
#define MIN_TOLERANCE	((u64)50 * NSEC_PER_USEC)
#define MAX_TOLERANCE	((u64)5 * NSEC_PER_MSEC)

static void advance(struct leader_collector *collector, u64 time)
{
	leader_cpus__advance(&collector->cpus, time);
	for (size_t i = 0; i < collector->polled.nr; i++)
		aligner__advance(&collector->polled.cells[i].aligner, time);
}

/*
 * With @may_leave_out, a row with no tick is dropped, so that perf can catch up with slow
 * output. missing.c counts such rows.
 */
static void put_row(struct leader_collector *collector, u64 time, bool may_leave_out)
{
	struct leader_row *row = &collector->output.row;
	bool any;

	row->nr_stamps = 0;
	any = polled__fill(&collector->polled, time, row);
	for_all_leader_groups(&collector->cpus, group) {
		if (!aligner__fill(&group->aligner, time, row) || group->aligner.primary)
			continue;
		row->stamps[row->nr_stamps++] = (struct leader_stamp){
			group->cpu.cpu, STAMP_NONE, group->aligner.last->time,
		};
		any = true;
	}
	row->start = collector->start;
	row->time = time - collector->start;
	for (struct stat_cell **cell = collector->durations; *cell; cell++)
		**cell = (struct stat_cell){ row->time, row->time, row->time };

	if (any || !may_leave_out)
		leader_output__add(&collector->output);
	collector->was_empty = !any;
	collector->next_row++;
}

void leader_collector__put_rows(struct leader_collector *collector, u64 now)
{
	for_all_leader_groups(&collector->cpus, group)
		aligner__poll(&group->aligner);
	while (collector->next_row < collector->last_row && !collector->output.err &&
	       leader_collector__row_due(collector, collector->next_row) <= now) {
		u64 time = leader_collector__row_time(collector, collector->next_row);

		advance(collector, time);
		put_row(collector, time, collector->was_empty &&
			clock__ns(CLOCK_MONOTONIC) > collector->busy_since + OVERLOAD);
	}
	for_all_leader_groups(&collector->cpus, group)
		aligner__release(&group->aligner);
}

u64 leader_collector__stop(struct leader_collector *collector)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	leader_cpus__poll(&collector->cpus, now);
	for_all_leader_groups(&collector->cpus, group)
		leader_group__stop(group);
	/* Stopped groups send no late ticks, so rows need not wait for any. */
	leader_collector__put_rows(collector, now + collector->max_delay - collector->tolerance);
	return now;
}

void leader_collector__finish(struct leader_collector *collector)
{
	u64 now = leader_collector__stop(collector), end = NEVER;
	u64 last = leader_collector__row_time(collector, collector->last_row);

	/* With --interval-count, the run has ended at its last row's time, a while ago. */
	if (collector->next_row == collector->last_row && now >= last) {
		now = last;
		end = last;
		advance(collector, now);
	}
	leader_cpus__take_final(&collector->cpus, end);
	polled__take_final(&collector->polled, end);
	put_row(collector, now, false);
	leader_output__flush(&collector->output);
}

int leader_collector__open(struct leader_collector *collector, struct evlist *evlist,
			   const char *event)
{
	struct stat_cell **duration;
	struct evsel *evsel;
	int err = leader_events__init(&collector->events, event, collector->interval);

	collector->max_delay = aligner__max_delay(collector->interval);
	collector->tolerance = min(max(collector->interval / 8, MIN_TOLERANCE), MAX_TOLERANCE);
	err = err ?: leader_cpus__init(&collector->cpus, evlist__core(evlist)->all_cpus);
	err = err ?: leader__open_groups(&collector->cpus, evlist, &collector->events);
	err = err ?: leader_cpus__map(&collector->cpus, &collector->events);
	err = err ?: leader_output__init(&collector->output, evlist);
	err = err ?: polled__init(&collector->polled, evlist, &collector->cpus,
				  collector->interval);
	duration = calloc(evlist__nr_entries(evlist) + 1, sizeof(void *));
	collector->durations = duration;
	if (err || !duration)
		return err ?: -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_duration(evsel))
			*duration++ = &collector->output.row.cells[evsel__first_cell(evsel)];
	}
	return 0;
}

void leader_collector__exit(struct leader_collector *collector)
{
	leader_output__exit(&collector->output);
	polled__exit(&collector->polled);
	leader_cpus__exit(&collector->cpus);
	leader_events__exit(&collector->events);
	free(collector->durations);
}
