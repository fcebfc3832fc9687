// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <internal/xyarray.h>
#include <linux/string.h>
#include <perf/threadmap.h>
#include <stdlib.h>
#include <unistd.h>
#include "stat/batch/record/meter.h"
#include "common/clock.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"

/* The longest wait for a task that is half gone, and may have been preempted there. */
#define MAX_EXIT_WAIT ((u64)2 * NSEC_PER_SEC)
/* A reading that takes this much over twice the quickest was interrupted, and is taken again. */
#define READING_SLACK ((u64)NSEC_PER_MSEC)
#define MAX_READINGS 4
/* The kernel limits the size of one read. */
#define MAX_GROUP 256

/* The size and two times, then a value and an id for each member. */
static size_t words_size(size_t nr_events)
{
	return (3 + 2 * nr_events) * sizeof(u64);
}

static bool can_regroup(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (!evsel__is_group_leader(evsel) || evsel->core.nr_members > 1 ||
	    evsel__is_tool(evsel) || attr->pinned || attr->exclusive)
		return false;
	return attr->type == PERF_TYPE_TRACEPOINT ||
	       (attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_EMULATION_FAULTS);
}

/*
 * Software events are never multiplexed, so those that stand alone lose nothing in
 * a group, and gain by one read, and one interrupt of their CPU, for all of them.
 */
int batch_meter__init(struct batch_meter *meter, struct evlist *evlist)
{
	struct evsel *evsel, *leader = NULL;

	*meter = (struct batch_meter){
		.evlist	= evlist,
		.events	= calloc(evlist->core.nr_entries + 1, sizeof(*meter->events)),
		.words	= malloc(words_size(evlist->core.nr_entries)),
	};
	if (!meter->events || !meter->words)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		struct metered_event *event = &meter->events[meter->nr_events++];

		event->evsel = evsel;
		event->regrouped = can_regroup(evsel);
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

int batch_meter__start(struct batch_meter *meter)
{
	for (struct metered_event *event = meter->events; event->evsel; event++) {
		struct evsel *evsel = event->evsel;

		event->read_with = evsel__leader(evsel);
		/* Metrics and 'enable EVENT' go by the user's groups. */
		if (event->regrouped) {
			evsel__set_leader(evsel, evsel);
			evsel->core.nr_members = 0;
		}
		event->first_cell = meter->nr_cells;
		event->nr_cells = evsel__nr_cells(evsel);
		meter->nr_cells += event->nr_cells;
		event->name = strdup(evsel__name(evsel));
		if (!event->name)
			return -ENOMEM;
	}
	meter->before = calloc(meter->nr_cells + 1, sizeof(*meter->before));
	meter->after = calloc(meter->nr_cells + 1, sizeof(*meter->after));
	meter->counted = calloc(meter->nr_cells + 1, sizeof(*meter->counted));
	return meter->before && meter->after && meter->counted ? 0 : -ENOMEM;
}

void batch_meter__exit(struct batch_meter *meter)
{
	for (size_t i = 0; i < meter->nr_events; i++)
		free(meter->events[i].name);
	free(meter->events);
	free(meter->before);
	free(meter->after);
	free(meter->counted);
	free(meter->words);
}

/* A group cannot be read while a task that inherited it has lost only some of its events. */
static bool read_words(struct batch_meter *meter, int fd)
{
	for (int tries = 1;; tries++) {
		ssize_t size = read(fd, meter->words, words_size(meter->nr_events));

		if (size >= 0 || errno != ECHILD)
			return size > 0;
		if (clock__ns(CLOCK_MONOTONIC) > meter->time + MAX_EXIT_WAIT)
			return false;
		if (tries > 10)
			usleep(tries);
	}
}

/* The values come in the order in which the members were opened, which is the list's. */
static void store_group(struct batch_meter *meter, struct metered_event *leader, size_t offset)
{
	const u64 *words = meter->words, *value = words + 3, *end = value + 2 * words[0];

	for (struct metered_event *event = leader; event->evsel && value < end; event++) {
		if (event->read_with != leader->evsel || !evsel__has_counter(event->evsel))
			continue;
		meter->after[event->first_cell + offset] =
			(struct stat_cell){ *value, words[1], words[2] };
		value += 2;
	}
}

static void read_cell(struct batch_meter *meter, struct metered_event *event, size_t offset)
{
	struct evsel *evsel = event->evsel;
	size_t nr_threads = perf_thread_map__nr(evsel->core.threads);
	const int *fd = xyarray__entry(evsel->core.fd, offset / nr_threads, offset % nr_threads);
	const u64 *words = meter->words;

	if (!fd || !read_words(meter, *fd))
		return;
	if (evsel->core.attr.read_format & PERF_FORMAT_GROUP)
		store_group(meter, event, offset);
	else
		meter->after[event->first_cell + offset] =
			(struct stat_cell){ words[0], words[1], words[2] };
}

static void accumulate(struct batch_meter *meter, const struct metered_event *event)
{
	for (size_t i = event->first_cell; i < event->first_cell + event->nr_cells; i++) {
		const struct stat_cell *before = &meter->before[i], *after = &meter->after[i];
		struct stat_cell *counted = &meter->counted[i];

		if (stat_cell__is_unread(before) || stat_cell__is_unread(after) ||
		    stat_cell__is_unread(counted)) {
			*counted = STAT_CELL_UNREAD;
			continue;
		}
		/* A snapshot event gives a level, not a count. */
		counted->val = event->evsel->snapshot ? after->val :
							counted->val + after->val - before->val;
		counted->ena += after->ena - before->ena;
		counted->run += after->run - before->run;
	}
}

/* False if perf was held up meanwhile, so that the counts and the clock are of different times. */
static bool read_all(struct batch_meter *meter)
{
	u64 took, quickest = meter->quickest;

	for (size_t i = 0; i < meter->nr_cells; i++)
		meter->after[i] = STAT_CELL_UNREAD;

	meter->time = clock__ns(CLOCK_MONOTONIC);
	for (struct metered_event *event = meter->events; event->evsel; event++) {
		if (!evsel__has_counter(event->evsel) || event->read_with != event->evsel)
			continue;
		for (size_t offset = 0; offset < event->nr_cells; offset++)
			read_cell(meter, event, offset);
	}
	took = clock__ns(CLOCK_MONOTONIC) - meter->time;
	meter->quickest = quickest && quickest < took ? quickest : took;
	return took <= 2 * quickest + READING_SLACK;
}

void batch_meter__read(struct batch_meter *meter)
{
	struct stat_cell *spare = meter->before;
	int nr_readings = 1;

	if (!meter->evlist->enabled)
		evlist__enable(meter->evlist);
	meter->before = meter->after;
	meter->after = spare;
	while (!read_all(meter) && nr_readings < MAX_READINGS)
		nr_readings++;
	/* Then reading has become slower, as it does with more threads. */
	if (nr_readings == MAX_READINGS)
		meter->quickest = clock__ns(CLOCK_MONOTONIC) - meter->time;

	for (struct metered_event *event = meter->events; event->evsel; event++) {
		if (event->on)
			accumulate(meter, event);
	}
}

void batch_meter__begin(struct batch_meter *meter, enum batch_kind kind, const char *label)
{
	meter->open = true;
	meter->batch = (struct batch){ .kind = kind, .start = meter->time };
	strlcpy(meter->batch.label, label, sizeof(meter->batch.label));
	memset(meter->counted, 0, meter->nr_cells * sizeof(*meter->counted));
}

void batch_meter__end(struct batch_meter *meter)
{
	meter->open = false;
	meter->batch.duration = meter->time - meter->batch.start;
	for (struct metered_event *event = meter->events; event->evsel; event++) {
		for (size_t i = 0; i < event->nr_cells && !event->was_on; i++)
			meter->counted[event->first_cell + i] = STAT_CELL_UNREAD;
		event->on = false;
		event->was_on = false;
	}
}

bool batch_meter__switch(struct batch_meter *meter, const char *name, bool on)
{
	const struct evsel *named = NULL;
	bool any_on = on;

	for (struct metered_event *event = meter->events; event->evsel; event++) {
		if (!*name || !strcmp(event->name, name))
			named = event->evsel;
		if (event->evsel == named || evsel__leader(event->evsel) == named)
			event->on = on;
		event->was_on |= event->on;
		any_on |= event->on;
	}
	return any_on;
}

bool batch_meter__has_event(const struct batch_meter *meter, const char *name)
{
	for (size_t i = 0; i < meter->nr_events; i++) {
		if (!strcmp(meter->events[i].name, name))
			return true;
	}
	return false;
}
