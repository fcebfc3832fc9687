// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/xyarray.h>
#include <linux/string.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/compat.h"
#include "stat/batch/record/counters.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"

/* The longest wait for an exiting task that keeps a group unreadable. It may be preempted. */
#define MAX_EXIT_WAIT ((u64)2 * NSEC_PER_SEC)
/* The longest that a fork is taken to last. It too may be preempted. */
#define MAX_FORK_TIME ((u64)NSEC_PER_SEC)
/* A reading that takes this much more than twice the quickest was interrupted, and is redone. */
#define READING_SLACK ((u64)NSEC_PER_MSEC)
#define MAX_READINGS 4
/* The kernel limits the size of one read. */
#define MAX_GROUP 256

/* A group's read() gives its size and two times, then a value and an id for each member. */
static size_t words_size(size_t nr_events)
{
	return (3 + 2 * nr_events) * sizeof(u64);
}

static bool can_regroup(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!evsel__is_group_leader(evsel) || evsel->core.nr_members > 1 ||
	    evsel__is_non_perf_event_open_pmu(evsel) || attr->pinned || attr->exclusive)
		return false;
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_EMULATION_FAULTS);
}

/*
 * Puts lone software events into groups. They are never multiplexed, so they lose nothing by
 * it, and a whole group costs only one read() and one interrupt of its CPU. But a child that
 * is born between two opens has part of a group, and makes it unreadable for all its life.
 */
int batch_counters__init(struct batch_counters *counters, struct evlist *evlist, bool may_fork)
{
	struct evsel *evsel, *leader = NULL;

	*counters = (struct batch_counters){
		.evlist = evlist, .may_fork = may_fork,
		.events = calloc(evlist__nr_entries(evlist) + 1, sizeof(*counters->events)),
		.words = malloc(words_size(evlist__nr_entries(evlist))),
	};
	if (!counters->events || !counters->words)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		struct batch_event *event = &counters->events[counters->nr_events++];

		event->evsel = evsel;
		event->regrouped = !may_fork && can_regroup(evsel);
		if (!event->regrouped)
			continue;
		if (!leader || leader->core.nr_members == MAX_GROUP ||
		    leader->cgrp != evsel->cgrp ||
		    !perf_cpu_map__equal(leader->core.cpus, evsel->core.cpus)) {
			leader = evsel;
			leader->core.nr_members = 0;
		}
		evsel__set_leader(evsel, leader);
		leader->core.nr_members++;
	}
	return 0;
}

/*
 * perf stat goes on without a thread only if it has ended before the first event is opened. To
 * drop one later, perf shifts the fds of all earlier events, even of those that it did not open.
 */
int batch_counters__let_threads_end(struct batch_counters *counters)
{
	for (struct batch_event *event = counters->events; event->evsel; event++) {
		struct evsel *evsel = event->evsel;
		int nr_threads = perf_thread_map__nr(evsel->core.threads);
		int nr_cpus = evsel__nr_cpus(evsel);

		evsel->ignore_missing_thread = nr_cpus == 1;
		if (!event->regrouped && perf_evsel__alloc_fd(&evsel->core, nr_cpus, nr_threads))
			return -ENOMEM;
	}
	return 0;
}

void batch_counters__replace_leader(struct batch_counters *counters, struct evsel *evsel)
{
	struct evsel *failed = evsel__leader(evsel);

	if (failed->supported || evsel->core.fd)
		return;
	for (struct batch_event *event = counters->events; event->evsel; event++) {
		if (!event->regrouped || event->evsel == failed ||
		    evsel__leader(event->evsel) != failed)
			continue;
		evsel__set_leader(event->evsel, evsel);
		evsel->core.nr_members++;
		failed->core.nr_members--;
	}
}

int batch_counters__start(struct batch_counters *counters)
{
	for (struct batch_event *event = counters->events; event->evsel; event++) {
		struct evsel *evsel = event->evsel;

		/* The kernel has no group whose leader is a tool event. */
		event->read_with = evsel__leader(evsel);
		if (!evsel__has_counter(event->read_with))
			event->read_with = evsel;
		/* Restore the user's groups, which metrics and 'enable EVENT' go by. */
		if (event->regrouped) {
			evsel__set_leader(evsel, evsel);
			evsel->core.nr_members = 0;
		}
		event->first_cell = counters->nr_cells;
		event->nr_cells = evsel__nr_cells(evsel);
		counters->nr_cells += event->nr_cells;
		event->name = strdup(evsel__name(evsel));
		if (!event->name)
			return -ENOMEM;
	}
	counters->before = calloc(counters->nr_cells + 1, sizeof(*counters->before));
	counters->after = calloc(counters->nr_cells + 1, sizeof(*counters->after));
	counters->counted = calloc(counters->nr_cells + 1, sizeof(*counters->counted));
	return counters->before && counters->after && counters->counted ? 0 : -ENOMEM;
}

void batch_counters__exit(struct batch_counters *counters)
{
	for (size_t i = 0; i < counters->nr_events; i++)
		free(counters->events[i].name);
	free(counters->events);
	free(counters->before);
	free(counters->after);
	free(counters->counted);
	free(counters->words);
}

/* A group gives ECHILD while an exiting task has lost only some of its inherited events. */
static bool read_words(struct batch_counters *counters, int fd)
{
	for (int tries = 1;; tries++) {
		ssize_t size = read(fd, counters->words, words_size(counters->nr_events));

		if (size >= 0 || errno != ECHILD)
			return size > 0;
		if (clock__ns(CLOCK_MONOTONIC) > counters->time + MAX_EXIT_WAIT)
			return false;
		if (tries > 10)
			usleep(tries);
	}
}

/* The values come in the order in which the members were opened, which is the evlist's. */
static void store_group(struct batch_counters *counters, struct batch_event *leader, size_t offset)
{
	const u64 *words = counters->words, *value = words + 3, *end = value + 2 * words[0];

	for (struct batch_event *event = leader; event->evsel && value < end; event++) {
		if (event->read_with != leader->evsel || !evsel__has_counter(event->evsel))
			continue;
		counters->after[event->first_cell + offset] =
			(struct stat_cell){ *value, words[1], words[2] };
		value += 2;
	}
}

static void read_cell(struct batch_counters *counters, struct batch_event *event, size_t offset)
{
	struct evsel *evsel = event->evsel;
	size_t nr_threads = perf_thread_map__nr(evsel->core.threads);
	const int *fd = xyarray__entry(evsel->core.fd, offset / nr_threads, offset % nr_threads);
	const u64 *words = counters->words;

	if (!fd || !read_words(counters, *fd))
		return;
	if (evsel->core.attr.read_format & PERF_FORMAT_GROUP)
		store_group(counters, event, offset);
	else
		counters->after[event->first_cell + offset] =
			(struct stat_cell){ words[0], words[1], words[2] };
}

static void accumulate(struct batch_counters *counters, const struct batch_event *event)
{
	for (size_t i = event->first_cell; i < event->first_cell + event->nr_cells; i++) {
		const struct stat_cell *before = &counters->before[i], *after = &counters->after[i];
		struct stat_cell *counted = &counters->counted[i];

		if (stat_cell__is_unread(before) || stat_cell__is_unread(after) ||
		    stat_cell__is_unread(counted)) {
			*counted = STAT_CELL_UNREAD;
			continue;
		}
		*counted = stat_cell__sum(*counted, stat_cell__diff(*after, *before));
		/* A snapshot event gives a level, not a count. */
		if (event->evsel->snapshot)
			counted->val = after->val;
	}
}

/* Returns false if perf was held up, so that the counts and the clock are of different times. */
static bool read_all(struct batch_counters *counters)
{
	u64 took, quickest = counters->quickest;

	for (size_t i = 0; i < counters->nr_cells; i++)
		counters->after[i] = STAT_CELL_UNREAD;

	counters->time = clock__ns(CLOCK_MONOTONIC);
	for (struct batch_event *event = counters->events; event->evsel; event++) {
		if (!evsel__has_counter(event->evsel) || event->read_with != event->evsel)
			continue;
		for (size_t offset = 0; offset < event->nr_cells; offset++)
			read_cell(counters, event, offset);
	}
	took = clock__ns(CLOCK_MONOTONIC) - counters->time;
	counters->quickest = quickest && quickest < took ? quickest : took;
	return took <= 2 * quickest + READING_SLACK;
}

void batch_counters__enable(struct batch_counters *counters)
{
	evlist__enable(counters->evlist);
	if (counters->may_fork)
		counters->enables_until = clock__ns(CLOCK_MONOTONIC) + MAX_FORK_TIME;
}

/*
 * A fork takes the state of its events before it puts them where an enable would find them.
 * Such a child stays off, and passes that on to relatives with which it swaps contexts.
 */
static void enable_new_children(struct batch_counters *counters)
{
	if (clock__ns(CLOCK_MONOTONIC) > counters->enables_until)
		counters->enables_until = 0;
	evlist__enable(counters->evlist);
}

void batch_counters__read(struct batch_counters *counters)
{
	struct stat_cell *spare = counters->before;
	int nr_readings = 1;

	if (counters->enables_until)
		enable_new_children(counters);
	counters->before = counters->after;
	counters->after = spare;
	while (!read_all(counters) && nr_readings < MAX_READINGS)
		nr_readings++;
	/* If all tries were slow, reading itself has become slower, as with more threads. */
	if (nr_readings == MAX_READINGS)
		counters->quickest = clock__ns(CLOCK_MONOTONIC) - counters->time;

	for (struct batch_event *event = counters->events; event->evsel; event++) {
		if (event->on)
			accumulate(counters, event);
	}
}

void batch_counters__begin(struct batch_counters *counters, enum batch_kind kind, const char *label)
{
	counters->open = true;
	counters->batch = (struct batch){ .kind = kind, .start = counters->time };
	strlcpy(counters->batch.label, label, sizeof(counters->batch.label));
	memset(counters->counted, 0, counters->nr_cells * sizeof(*counters->counted));
}

void batch_counters__end(struct batch_counters *counters)
{
	counters->open = false;
	counters->batch.duration = counters->time - counters->batch.start;
	for (struct batch_event *event = counters->events; event->evsel; event++) {
		for (size_t i = 0; i < event->nr_cells && !event->was_on; i++)
			counters->counted[event->first_cell + i] = STAT_CELL_UNREAD;
		event->on = false;
		event->was_on = false;
	}
}

bool batch_counters__switch(struct batch_counters *counters, const char *name, bool on)
{
	const struct evsel *named = NULL;
	bool any_on = on;

	for (struct batch_event *event = counters->events; event->evsel; event++) {
		if (!*name || !strcmp(event->name, name))
			named = event->evsel;
		if (event->evsel == named || evsel__leader(event->evsel) == named)
			event->on = on;
		event->was_on |= event->on;
		any_on |= event->on;
	}
	return any_on;
}
