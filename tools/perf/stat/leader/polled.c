// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <internal/xyarray.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/compat.h"
#include "perf-sys.h"
#include "stat/leader/polled.h"
#include "stat/rows.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"

#define TICK_WORDS (sizeof(struct tick) / sizeof(u64) + 1)

static bool is_polled(struct evsel *evsel)
{
	if (!evsel->supported || evsel__is_duration(evsel))
		return false;
	return evsel__is_open(evsel) || !evsel__has_counter(evsel) || evsel__is_retire_lat(evsel);
}

/* An uncore event has no CPU here, as the kernel moves it off one that goes offline. */
static const struct leader_cpu *find_cpu(const struct leader_cpus *cpus, struct evsel *evsel,
					 int idx)
{
	const struct perf_pmu *pmu = evsel__find_pmu(evsel);

	if (!evsel__has_counter(evsel) || (pmu && pmu->is_uncore))
		return NULL;
	idx = perf_cpu_map__idx(evlist__core(evsel->evlist)->all_cpus,
				perf_cpu_map__cpu(evsel__cpus(evsel), idx));
	return idx < 0 ? NULL : &cpus->all[idx];
}

int polled__init(struct polled_events *polled, struct evlist *evlist,
		 const struct leader_cpus *cpus, u64 interval)
{
	const char *named = "";
	struct evsel *evsel;
	int event_idx = 0;

	polled->cells = calloc(evlist__nr_cells(evlist) + 1, sizeof(*polled->cells));
	if (!polled->cells)
		return -ENOMEM;

	evlist__for_each_entry(evlist, evsel) {
		for (int i = 0; i < evsel__nr_cpus(evsel) && is_polled(evsel); i++) {
			struct polled_cell *cell = &polled->cells[polled->nr++];

			cell->evsel = evsel;
			cell->event_idx = event_idx;
			cell->cpu_map_idx = i;
			cell->cpu = find_cpu(cpus, evsel, i);
			if (aligner__init(&cell->aligner, 1, interval))
				return -ENOMEM;
			cell->aligner.members->cell = evsel__first_cell(evsel) + i;
			cell->aligner.members->on = true;
			cell->aligner.due_from = 0;
		}

		/* An uncore event is listed once for each of its PMUs, but is named once. */
		if (is_polled(evsel) && !evsel__name_is(evsel, named)) {
			named = evsel__name(evsel);
			pr_warning("perf stat: no leader can sample %s, so perf wakes to read it for each row\n",
				   named);
		}
		event_idx++;
	}
	return 0;
}

void polled__exit(struct polled_events *polled)
{
	for (size_t i = 0; i < polled->nr; i++)
		aligner__exit(&polled->cells[i].aligner);
	free(polled->cells);
}

static int fd_of(struct evsel *evsel, int cpu_map_idx)
{
	return *(int *)xyarray__entry(evsel->core.fd, cpu_map_idx, 0);
}

static bool is_leader_dead(const struct polled_events *polled, const struct polled_cell *member)
{
	for (const struct polled_cell *cell = polled->cells; cell < member; cell++) {
		if (cell->evsel == evsel__leader(member->evsel) && cell->cpu == member->cpu)
			return cell->is_dead;
	}
	return false;
}

/* Opens the event anew under its old descriptor, so that perf's enable and disable reach it. */
static void reopen(struct polled_cell *cell)
{
	struct evsel *evsel = cell->evsel, *leader = evsel__leader(evsel);
	struct perf_event_attr attr = evsel->core.attr;
	int idx = perf_cpu_map__idx(evsel__cpus(leader), cell->cpu->id), fd;

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = 1;
	fd = sys_perf_event_open(&attr, evsel->cgrp ? evsel->cgrp->fd : -1, cell->cpu->id.cpu,
				 evsel == leader ? -1 : fd_of(leader, idx),
				 PERF_FLAG_FD_CLOEXEC | (evsel->cgrp ? PERF_FLAG_PID_CGROUP : 0));
	if (fd < 0)
		return;
	if ((!evsel->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter)) &&
	    ((evsel == leader && evsel->disabled) || !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0)) &&
	    dup3(fd, fd_of(evsel, cell->cpu_map_idx), O_CLOEXEC) >= 0) {
		cell->base = cell->latest;
		cell->nr_outages = cell->cpu->nr_outages;
		cell->is_dead = false;
	}
	close(fd);
}

/* perf's own read of a group would not know the new event's id. */
static bool read_reopened(struct polled_cell *cell)
{
	struct stat_cell count;

	if (read(fd_of(cell->evsel, cell->cpu_map_idx), &count, sizeof(count)) != sizeof(count))
		return false;
	cell->latest = stat_cell__sum(cell->base, count);
	if (cell->evsel->snapshot)
		cell->latest.val = count.val;
	return true;
}

static bool read_original(struct polled_cell *cell)
{
	struct evsel *evsel = cell->evsel;
	const struct perf_counts_values *count = perf_counts(evsel->counts, cell->cpu_map_idx, 0);

	/* A member's counts come with its leader's. */
	if ((evsel__is_group_leader(evsel) || !evsel__has_counter(evsel)) &&
	    evsel__read_counter(evsel, cell->cpu_map_idx, 0))
		return false;
	/* A tool event's next reading builds on this one. */
	if (!evsel__has_counter(evsel))
		*perf_counts(evsel->prev_raw_counts, cell->cpu_map_idx, 0) = *count;
	cell->latest = (struct stat_cell){ count->val, count->ena, count->run };
	return true;
}

/* After an outage the event has one last reading, and then none until the CPU is back. */
static bool read_cell(const struct polled_events *polled, struct polled_cell *cell,
		      struct tick *tick)
{
	bool has_count;

	if (cell->is_dead) {
		if (cell->cpu->generation && !is_leader_dead(polled, cell))
			reopen(cell);
		return false;
	}
	has_count = cell->nr_outages ? read_reopened(cell) : read_original(cell);
	cell->is_dead = cell->cpu && cell->cpu->nr_outages != cell->nr_outages;
	tick->ena = cell->latest.ena;
	tick->run = cell->latest.run;
	tick->values[0] = cell->latest.val;
	return has_count;
}

void polled__read(struct polled_events *polled)
{
	u64 words[TICK_WORDS] = { clock__ns(CLOCK_MONOTONIC) };

	for (size_t i = 0; i < polled->nr; i++) {
		if (read_cell(polled, &polled->cells[i], (void *)words))
			aligner__queue(&polled->cells[i].aligner, (void *)words);
	}
}

void polled__take_final(struct polled_events *polled, u64 time)
{
	u64 words[TICK_WORDS] = { clock__ns(CLOCK_MONOTONIC) };

	for (size_t i = 0; i < polled->nr; i++) {
		struct polled_cell *cell = &polled->cells[i];

		if (!aligner__is_on_time(&cell->aligner, time) &&
		    read_cell(polled, cell, (void *)words))
			aligner__take_final(&cell->aligner, (void *)words);
	}
}

bool polled__fill(struct polled_events *polled, u64 time, struct leader_row *row)
{
	int stamped = -1;

	for (size_t i = 0; i < polled->nr; i++) {
		struct aligner *aligner = &polled->cells[i].aligner;

		if (polled->cells[i].is_dead)
			aligner->gap_mark = TICK__OFFLINE;
		if (aligner__fill(aligner, time, row) && stamped != polled->cells[i].event_idx) {
			stamped = polled->cells[i].event_idx;
			row->stamps[row->nr_stamps++] = (struct leader_stamp){
				STAMP_NONE, stamped, aligner->last->time,
			};
		}
		/* A snapshot event gives a level, which unlike a count may fall. */
		if (polled->cells[i].evsel->snapshot)
			row->cells[aligner->members->cell].val = aligner->last->values[0];
	}
	return stamped >= 0;
}
