// SPDX-License-Identifier: GPL-2.0
/* Estimates the data rate before there is any data, and sizes things by it. */
#include <limits.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <sys/resource.h>
#include <unistd.h>
#include <internal/lib.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/history.h"
#include "snapshot/sizing.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"

#define TYPICAL_FRAMES		8
#define TYPICAL_BRANCHES	32
/* A chunk's header and task notes. */
#define CHUNK_OVERHEAD		1024

#define MAX_DEFAULT_MEMORY	(1ULL << 30)
/* For the recorder's code, and a dump's buffers and unwritten pages. */
#define UNCAPPED_MEMORY		(16ULL << 20)
#define MAX_RING		(8U << 20)
/* Rings may grow into an eighth of the cap. */
#define RINGS_SHARE		8
/* When real-time tasks hog a CPU, the kernel gives the others a turn once a second. */
#define RING_SECONDS		2
#define MIN_TICK		(20ULL * NSEC_PER_MSEC)
#define MAX_TICK		(200ULL * NSEC_PER_MSEC)

static u64 sample_size(const struct perf_event_attr *attr)
{
	/* Each field has a word; the header is another. */
	u64 type = attr->sample_type, words = 1 + hweight64(type), size;

	if (type & PERF_SAMPLE_CALLCHAIN)
		words += TYPICAL_FRAMES;
	if (type & PERF_SAMPLE_BRANCH_STACK)
		words += TYPICAL_BRANCHES * sizeof(struct perf_branch_entry) / sizeof(u64);
	if (type & PERF_SAMPLE_REGS_USER)
		words += hweight64(attr->sample_regs_user);
	if (type & PERF_SAMPLE_REGS_INTR)
		words += hweight64(attr->sample_regs_intr);
	size = words * sizeof(u64) + (type & PERF_SAMPLE_STACK_USER ? attr->sample_stack_user : 0);

	/* With its share of the end of a chunk, which is too short for another. */
	return CHUNK_SIZE / max_t(u64, 1, ((CHUNK_SIZE - CHUNK_OVERHEAD) / size));
}

/* On a busy CPU; 0 if that cannot be told. */
static u64 samples_per_second(struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;

	if (evsel__is_clock(evsel) && !attr->freq)
		return attr->sample_period ? NSEC_PER_SEC / attr->sample_period : 0;
	if (evsel__is_clock(evsel) || attr->type == PERF_TYPE_HARDWARE ||
	    (attr->type != PERF_TYPE_SOFTWARE && evsel->core.is_pmu_core))
		return attr->freq ? attr->sample_freq : 0;
	return 0;
}

struct data_rate sizing__rate(struct evlist *evlist, struct record_opts *opts)
{
	struct data_rate rate = { .partial = opts->record_switch_events };
	int nr_cpus = perf_cpu_map__nr(evlist->core.user_requested_cpus);
	int nr_threads = perf_thread_map__nr(evlist->core.threads);
	struct evsel *evsel;
	u64 sum = 0;

	evlist__for_each_entry(evlist, evsel) {
		u64 bytes = samples_per_second(evsel) * sample_size(&evsel->core.attr);

		if (evsel__is_dummy_event(evsel))
			continue;
		rate.partial |= !bytes;
		/* On a hybrid machine, each event has only some of the CPUs. */
		sum += bytes * min(perf_cpu_map__nr(evsel->core.cpus), nr_cpus);
	}
	rate.per_cpu = sum / nr_cpus;

	if (target__has_cpu(&opts->target))
		rate.busy_cpus = nr_cpus;
	else
		rate.busy_cpus = min(nr_threads, (int)sysconf(_SC_NPROCESSORS_ONLN));
	rate.total = rate.per_cpu * rate.busy_cpus;
	return rate;
}

/*
 * The cap, for @asked or else by default. Being killed at a cgroup's limit would
 * lose the whole queue, so it keeps well within the @room that is left there.
 */
u64 sizing__memory(u64 asked, u64 room)
{
	u64 ram = (u64)sysconf(_SC_PHYS_PAGES) * page_size;
	u64 most = room > UNCAPPED_MEMORY ? (room - UNCAPPED_MEMORY) / 4 * 3 : 0;

	if (asked)
		return asked <= most ? asked : most & ~0xfffffULL;
	most = min(most, room / 4);
	most = min(most, ram / 8);
	return min_t(u64, (most & ~0xfffffULL), MAX_DEFAULT_MEMORY);
}

/* Unless they have been given a size. */
void sizing__grow_rings(struct record_opts *opts, int nr_rings, const struct data_rate *rate,
			u64 memory)
{
	u64 usual = evlist__mmap_size(UINT_MAX) - page_size, size = usual;
	u64 spare = memory / RINGS_SHARE;
	struct rlimit lockable;

	if (opts->mmap_pages != UINT_MAX || !usual)
		return;
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &lockable))
		spare = min_t(u64, spare, lockable.rlim_cur);

	while (size < rate->per_cpu * RING_SECONDS && size < MAX_RING &&
	       2 * size * nr_rings <= spare)
		size *= 2;
	opts->mmap_pages = size / page_size;
}

/* The memory that the evlist's rings take beyond perf's default. */
u64 sizing__ring_growth(const struct evlist *evlist)
{
	u64 usual = evlist__mmap_size(UINT_MAX), size = evlist->core.mmap_len;

	return size > usual ? (size - usual) * evlist->core.nr_mmaps : 0;
}

/* --switch-in's rings have their size whatever the cap. The default leaves history its share. */
u64 sizing__default_with_rings(u64 cap, u64 rings, u64 room)
{
	u64 share = cap / RINGS_SHARE;

	return rings > share ? max(cap, sizing__memory(cap + rings - share, room)) : cap;
}

/*
 * How often to drain the rings. It bounds the work of a take, the time for which
 * a new binary is not held, and how long starvation goes unnoticed.
 */
u64 sizing__tick(u64 ring_size, const struct data_rate *rate)
{
	u64 tick = rate->per_cpu ? ring_size * NSEC_PER_SEC / rate->per_cpu / 4 : MAX_TICK;

	return tick < MIN_TICK ? MIN_TICK : tick > MAX_TICK ? MAX_TICK : tick;
}

/* The window's first and last chunks are only partly of use. */
#define WINDOW_SLACK (2 * CHUNK_SIZE)

u64 sizing__window_that_fits(const struct budget *budget, u64 rate)
{
	u64 bytes = budget__window(budget);
	double ns;

	if (bytes <= WINDOW_SLACK)
		return 0;
	ns = (double)(bytes - WINDOW_SLACK) / (double)rate * NSEC_PER_SEC;
	return ns < (double)LLONG_MAX ? (u64)ns : LLONG_MAX;
}

/* In whole megabytes, with a little to spare, since the tables differ from run to run. */
u64 sizing__memory_needed(const struct budget *budget, u64 rate, u64 window)
{
	u64 bytes = (u64)((double)rate * (double)window / NSEC_PER_SEC) + WINDOW_SLACK;
	u64 memory = bytes * 100 / BUDGET_WINDOW_PERCENT + budget->tables;

	/* A larger cap lets the rings grow into an eighth of it. */
	return (memory + memory / 7 + (1 << 20)) & ~0xfffffULL;
}
