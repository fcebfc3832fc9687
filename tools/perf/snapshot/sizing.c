// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include <sys/resource.h>
#include <unistd.h>
#include <internal/lib.h>
#include "common/compat.h"
#include "common/log.h"
#include "common/memcg.h"
#include "common/units.h"
#include "snapshot/sizing.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"

#define TYPICAL_FRAMES		8
#define TYPICAL_BRANCHES	32
/* About what a chunk's header and its task notes take. */
#define CHUNK_OVERHEAD		1024

/* Packing divides a sample's size by at least this much on most loads, down to these bytes. */
#define PACKING_GAIN		4
#define LEAST_PACKED		20

#define MAX_DEFAULT_MEMORY	(1ULL << 30)
/* What the cap does not count: the recorder's code, and a dump's buffers and unwritten pages. */
#define UNCAPPED_MEMORY		(16ULL << 20)
#define MAX_RING		(8U << 20)
/* Rings may grow into an eighth of the cap. */
#define RINGS_SHARE		8
/* A ring should last this long: beside real-time tasks, the others get a turn once a second. */
#define RING_SECONDS		2
#define MIN_TICK		(20ULL * NSEC_PER_MSEC)
#define MAX_TICK		(200ULL * NSEC_PER_MSEC)

static u64 sample_size(const struct perf_event_attr *attr)
{
	/* Each field has a word; the header is another. */
	u64 type = attr->sample_type, words = 1 + hweight64(type);

	if (type & PERF_SAMPLE_CALLCHAIN)
		words += TYPICAL_FRAMES;
	if (type & PERF_SAMPLE_BRANCH_STACK)
		words += TYPICAL_BRANCHES * sizeof(struct perf_branch_entry) / sizeof(u64);
	if (type & PERF_SAMPLE_REGS_USER)
		words += hweight64(attr->sample_regs_user);
	if (type & PERF_SAMPLE_REGS_INTR)
		words += hweight64(attr->sample_regs_intr);
	return words * sizeof(u64) + (type & PERF_SAMPLE_STACK_USER ? attr->sample_stack_user : 0);
}

static u64 size_in_history(u64 size)
{
	if (size <= PACKING_MAX_RECORD)
		size = max_t(u64, size / PACKING_GAIN, LEAST_PACKED);
	/* Add its share of the unused end of a chunk. */
	return CHUNK_SIZE / max_t(u64, 1, ((CHUNK_SIZE - CHUNK_OVERHEAD) / size));
}

/* The event's rate on a busy CPU, or 0 if that cannot be told. */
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

static void estimate_rate(struct sizing *sizing)
{
	struct evlist *evlist = sizing->host->evlist;
	struct record_opts *opts = sizing->host->opts;
	int nr_cpus = perf_cpu_map__nr(evlist__core(evlist)->user_requested_cpus);
	int nr_threads = perf_thread_map__nr(evlist__core(evlist)->threads);
	struct evsel *evsel;
	u64 in_rings = 0, in_history = 0;

	sizing->is_partial = opts->record_switch_events;
	evlist__for_each_entry(evlist, evsel) {
		u64 samples = samples_per_second(evsel), size = sample_size(&evsel->core.attr);

		if (evsel__is_dummy_event(evsel))
			continue;
		sizing->is_partial |= !samples;
		/* On a hybrid machine, each event has only some of the CPUs. */
		samples *= min_t(int, perf_cpu_map__nr(evsel->core.cpus), nr_cpus);
		in_rings += samples * size;
		in_history += samples * size_in_history(size);
	}
	sizing->cpu_rate = in_rings / nr_cpus;

	if (target__has_cpu(&opts->target))
		sizing->busy_cpus = nr_cpus;
	else
		sizing->busy_cpus = min(nr_threads, (int)sysconf(_SC_NPROCESSORS_ONLN));
	sizing->rate = in_history / nr_cpus * sizing->busy_cpus;
}

/*
 * The cap for the size that was @asked for, or the default for 0. Being killed at a cgroup's
 * limit would lose the whole queue, so the cap stays well within the @room that is left there.
 */
static u64 memory_cap(u64 asked, u64 room)
{
	u64 ram = (u64)sysconf(_SC_PHYS_PAGES) * page_size;
	u64 most = room > UNCAPPED_MEMORY ? (room - UNCAPPED_MEMORY) / 4 * 3 : 0;

	if (asked)
		return asked <= most ? asked : most & ~0xfffffULL;
	most = min(most, room / 4);
	most = min(most, ram / 8);
	return min_t(u64, (most & ~0xfffffULL), MAX_DEFAULT_MEMORY);
}

int sizing__init(struct sizing *sizing, const struct snapshot_opts *opts,
		 const struct snapshot_host *host, u64 inherited)
{
	u64 room = memcg__room(inherited);

	*sizing = (struct sizing){
		.opts = opts, .host = host, .cap = memory_cap(opts->memory, room),
		.inherited = inherited, .has_ring_size = host->opts->mmap_pages != UINT_MAX,
	};
	if (!sizing->cap) {
		pr_err("The memory cgroup has only %s left, too little for --snapshot-queue; raise its limit\n",
		       units__size(room).s);
		return -ENOMEM;
	}
	if (sizing->cap < opts->memory)
		log__error("--snapshot-memory lowered to %s, as its cgroup has only %s left",
			   units__size(sizing->cap).s, units__size(room).s);
	return 0;
}

void sizing__grow_rings(struct sizing *sizing)
{
	const struct perf_evlist *evlist = evlist__core(sizing->host->evlist);
	int nr_rings = perf_cpu_map__has_any_cpu_or_is_empty(evlist->all_cpus) ?
		       perf_thread_map__nr(evlist->threads) :
		       (int)perf_cpu_map__nr(evlist->all_cpus);
	u64 size = evlist__mmap_size(UINT_MAX) - page_size, spare = sizing->cap / RINGS_SHARE;
	struct rlimit lockable;

	if (sizing->host->opts->mmap_pages != UINT_MAX || !size)
		return;
	if (geteuid() && !getrlimit(RLIMIT_MEMLOCK, &lockable))
		spare = min_t(u64, spare, lockable.rlim_cur);

	estimate_rate(sizing);
	while (size < sizing->cpu_rate * RING_SECONDS && size < MAX_RING &&
	       2 * size * nr_rings <= spare)
		size *= 2;
	sizing->host->opts->mmap_pages = size / page_size;
}

/* @rings is what --switch-in's rings take. The others count only beyond perf's default size. */
static int charge_rings(const struct sizing *sizing, struct budget *budget, u64 rings)
{
	const struct perf_evlist *evlist = evlist__core(sizing->host->evlist);
	u64 usual = evlist__mmap_size(UINT_MAX), share = budget->cap / RINGS_SHARE;

	if (!sizing->has_ring_size && evlist->mmap_len > usual)
		rings += (evlist->mmap_len - usual) * evlist->nr_mmaps;
	budget->tables += rings;
	/* --switch-in sizes its rings whatever the cap. A default cap grows to make up for that. */
	if (!sizing->opts->memory && rings > share)
		budget->cap = max(budget->cap, memory_cap(budget->cap + rings - share,
							  memcg__room(sizing->inherited)));
	if (rings < budget->cap / 4 * 3)
		return 0;
	pr_err("--snapshot-memory=%s is too little: the rings of --switch-in, --wakeups or --wall take %s\n",
	       units__size(budget->cap).s, units__size(rings).s);
	return -ENOMEM;
}

static u64 window_that_fits(const struct budget *budget, u64 rate)
{
	u64 bytes = budget__window(budget);
	double ns;

	if (bytes <= WINDOW_SLACK)
		return 0;
	ns = (double)(bytes - WINDOW_SLACK) / (double)rate * NSEC_PER_SEC;
	return ns < (double)LLONG_MAX ? (u64)ns : LLONG_MAX;
}

/* In whole megabytes, with a little to spare, since the tables differ from run to run. */
static u64 memory_needed(const struct budget *budget, u64 rate, u64 window)
{
	u64 bytes = (u64)((double)rate * (double)window / NSEC_PER_SEC) + WINDOW_SLACK;
	u64 memory = bytes * 100 / BUDGET_WINDOW_PERCENT + budget->tables;

	/* A larger cap lets the rings grow into an eighth of it. */
	return (memory + memory / 7 + (1 << 20)) & ~0xfffffULL;
}

static int fit_window(const struct sizing *sizing, struct memory_store *store)
{
	const struct budget *budget = &store->budget;
	u64 after = sizing->opts->after, window = store->history.window + after;
	u64 fits = window_that_fits(budget, sizing->rate ?: 1);

	if (store->lost.task_updates || !fits) {
		pr_err("--snapshot-memory=%s is too little for the running tasks and their maps; raise it\n",
		       units__size(budget->cap).s);
		return -ENOMEM;
	}
	if (sizing->opts->window ? fits < window : fits <= after) {
		pr_err("A window of %s%s does not fit in %s of memory: at about %s a second, %s would.\n"
		       "Use --snapshot-memory=%s, a shorter --snapshot-window, or a lower -F.\n",
		       units__duration(window).s, after ? ", with --snapshot-after," : "",
		       units__size(budget->cap).s,
		       units__size(sizing->rate).s, units__duration(fits).s,
		       units__size(memory_needed(budget, sizing->rate, window)).s);
		return -ENOMEM;
	}
	store->history.window = min(window, fits) - after;
	return 0;
}

int sizing__fit(struct sizing *sizing, struct memory_store *store, u64 source_bytes)
{
	/* Again, since perf may have fallen back from cycles to cpu-clock as it opened them. */
	estimate_rate(sizing);
	return charge_rings(sizing, &store->budget, source_bytes) ?: fit_window(sizing, store);
}

u64 sizing__tick(const struct sizing *sizing, u64 ring_size)
{
	u64 tick = sizing->cpu_rate ? ring_size * NSEC_PER_SEC / sizing->cpu_rate / 4 : MAX_TICK;

	return clamp(tick, (u64)MIN_TICK, (u64)MAX_TICK);
}

void sizing__announce(const struct sizing *sizing, const struct memory_store *store)
{
	const struct budget *budget = &store->budget;
	char fits[128];

	if (sizing->rate)
		scnprintf(fits, sizeof(fits), "about %s of history with %d busy CPU%s%s",
			  units__duration(window_that_fits(budget, sizing->rate)).s,
			  sizing->busy_cpus, sizing->busy_cpus == 1 ? "" : "s",
			  sizing->is_partial ? ", less for events with no set rate" : "");
	else
		scnprintf(fits, sizeof(fits), "%s of history, as long as the events' rate makes it",
			  units__size(budget__window(budget)).s);
	log__info("Queue of %u snapshots of %s, pid %d; %s of memory fits %s",
		  store->queue.max_length, units__duration(store->history.window).s, getpid(),
		  units__size(budget->cap).s, fits);
}
