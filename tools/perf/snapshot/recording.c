// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <poll.h>
#include <internal/lib.h>
#include "common/compat.h"
#include "common/hash.h"
#include "snapshot/recording.h"
#include "util/cpumap.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/record.h"
#include "util/symbol_conf.h"

#define DEFAULT_WINDOW		(10ULL * NSEC_PER_SEC)
#define LOOKUPS_PER_TICK	32
#define TRIM_SIZE		(1 << 20)
/* How often to search for tasks whose EXIT was missed: after a loss, and otherwise. */
#define SWEEP_SOON		(2ULL * NSEC_PER_SEC)
#define SWEEP_ANYWAY		(60ULL * NSEC_PER_SEC)

static void look_up(struct memory_store *store, u32 pid, u32 tid, u64 time)
{
	struct procfs *procfs = &container_of(store, struct recording, store)->procfs;

	procfs__look_up(procfs, store, pid, tid, time);
	if (!--procfs->lookups_left)
		store->look_up = NULL;
}

/* Returns a ring that may have overflowed, or NULL. */
static const struct ring *read_rings(struct recording *recording, u64 now, bool for_take)
{
	const struct ring *full = NULL;
	u64 until;

	do {
		const struct ring *found;

		until = min(source_rings__fill(&recording->sourced, for_take), now);
		found = rings__drain(&recording->rings, until, memory_store__add,
				     &recording->store);
		full = full ?: found;
	} while (until < now);
	return full;
}

u64 recording__drain(struct recording *recording, bool for_take)
{
	struct memory_store *store = &recording->store;
	u64 now = clock__ns(recording->clock);
	const struct ring *full;

	store->look_up = !for_take && recording->procfs.lookups_left ? look_up : NULL;
	store->history.packs = !for_take;
	full = read_rings(recording, now, for_take);
	hashmap__clear(&recording->procfs.changes);
	if (full) {
		history__stalled(&store->history, min(full->time, now), now);
		memory_store__lost_so_far(store, reopener__nr_lost(&recording->reopener), full->cpu,
					  now);
	}
	history__store(&store->history, now);
	snapshot_queue__follow(&store->queue, now);
	recording->drain_due = false;
	return now;
}

/* After a fork storm, malloc would keep memory that the cap no longer counts. */
static void trim_heap(struct recording *recording)
{
	u64 tables = recording->store.budget.tables;

	recording->tables_peak = max(recording->tables_peak, tables);
	if (recording->tables_peak - tables < max_t(u64, TRIM_SIZE, tables))
		return;
	recording->tables_peak = tables;
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

static void read_time_of_day(struct recording *recording)
{
	recording->store.history.to_wall_time = clock__ns(CLOCK_REALTIME) -
						clock__ns(recording->clock);
}

u64 recording__tick(struct recording *recording)
{
	struct task_table *tasks = &recording->store.tasks;
	u64 now;

	coverage__tick(&recording->coverage);
	read_time_of_day(recording);
	recording->procfs.lookups_left = LOOKUPS_PER_TICK;
	now = recording__drain(recording, false);
	if (now - recording->last_sweep > (tasks->needs_sweep ? SWEEP_SOON : SWEEP_ANYWAY)) {
		task_table__sweep(tasks, procfs__is_alive, now);
		recording->last_sweep = now;
	}
	jit_follower__tick(&recording->jit, now);
	memory_store__age(&recording->store, now);
	trim_heap(recording);
	binary_holder__submit(&recording->holder);
	return now;
}

/* Gives all events the same id fields, and returns a sample type that has them. */
static u64 adjust_events(struct evlist *evlist)
{
	bool cpu = false;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel)
		cpu |= !!(evsel->core.attr.sample_type & PERF_SAMPLE_CPU);
	evlist__for_each_entry(evlist, evsel) {
		if (cpu)
			evsel__set_sample_bit(evsel, CPU);
	}
	evlist__set_id_pos(evlist);
	return evlist__first(evlist)->core.attr.sample_type;
}

int recording__init(struct recording *recording, const struct snapshot_opts *opts,
		    const struct snapshot_host *host, u64 memory)
{
	const struct store_config config = {
		.memory = memory, .window = opts->window ?: DEFAULT_WINDOW,
		.aftermath = opts->after, .length = opts->length, .when_full = opts->when_full,
		.sample_type = adjust_events(host->evlist), .binder = &recording->holder.binder,
		.crash = &recording->folder.store,
	};

#ifdef M_MMAP_THRESHOLD
	/* So that a chunk that is freed goes back to the system. */
	mallopt(M_MMAP_THRESHOLD, CHUNK_SIZE / 2);
#endif
	recording->host = host;
	recording->clock = host->opts->clockid;
	binary_holder__init(&recording->holder, recording->clock, !host->no_buildid_cache);
	memory_store__init(&recording->store, &config, clock__ns(recording->clock));
	return coverage__init(&recording->coverage);
}

static void add_ring(struct recording *recording, const struct perf_mmap *map)
{
	rings__add(&recording->rings, map->base, map->base + page_size, (size_t)map->mask + 1,
		   max_t(int, map->cpu.cpu, 0));
}

/* Both -d and DWARF call graphs ask for the mappings that hold no code. */
static bool wants_data_maps(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.mmap_data)
			return true;
	}
	return false;
}

int recording__add_rings(struct recording *recording, struct machine *machine)
{
	struct evlist *evlist = recording->host->evlist;
	struct record_source *source = *recording->host->source;
	/* With room for the CPUs that are offline now. */
	int most = evlist__core(evlist)->nr_mmaps + (source ? source->nr_rings : 0) +
		   cpu__max_present_cpu().cpu;
	int err = rings__init(&recording->rings, most, recording->store.history.layout.sample_type);

	recording->procfs = (struct procfs){
		.machine = machine, .rings = &recording->rings,
		.data_maps = wants_data_maps(evlist),
	};
	idmap__init(&recording->procfs.changes);
	for (int i = 0; i < evlist__core(evlist)->nr_mmaps && !err; i++) {
		if (evlist__mmap(evlist)[i].core.base)
			add_ring(recording, &evlist__mmap(evlist)[i].core);
	}
	return err ?: source_rings__init(&recording->sourced, source, &recording->rings);
}

bool recording__target_has_ended(const struct recording *recording)
{
	return !recording->nr_live_events && target__has_task(&recording->host->opts->target);
}

static bool follows_task(const struct fdarray *fds, int index)
{
	return fds->entries[index].fd >= 0 &&
	       !(fds->priv[index].flags & fdarray_flag__nonfilterable);
}

static void on_descriptor(struct evlist_watch *watch, int index, bool hung_up)
{
	struct recording *recording = container_of(watch, struct recording, watch);
	struct evlist *evlist = recording->host->evlist;
	struct fdarray *fds = &evlist__core(evlist)->pollfd;

	/* Besides events there are perf record's signal wake-up, -D's timer, and --switch-in. */
	if (fds->priv[index].flags & fdarray_flag__non_perf_event) {
		recording->drain_due |= recording->sourced.nr_rings;
		fds->entries[index].revents = POLLIN;
		recording->stop_asked |=
			event_enable_timer__process(evlist__event_enable_timer(evlist)) != 0;
		return;
	}
	recording->drain_due = true;
	if (hung_up) {
		recording->nr_live_events -= follows_task(fds, index);
		recording->stop_asked |= recording__target_has_ended(recording);
	}
}

int recording__watch_events(struct recording *recording, struct loop *loop)
{
	struct evlist *evlist = recording->host->evlist;

	for (int i = 0; i < evlist__core(evlist)->pollfd.nr; i++)
		recording->nr_live_events += follows_task(&evlist__core(evlist)->pollfd, i);
	recording->watch.ready = on_descriptor;
	return evlist_watch__start(&recording->watch, evlist, loop);
}

static void on_late_ring(struct reopener *reopener, struct perf_mmap *ring)
{
	struct recording *recording = container_of(reopener, struct recording, reopener);

	add_ring(recording, ring);
	recording->store.budget.tables += (u64)ring->mask + 1;
}

static void on_late_records(struct reopener *reopener)
{
	container_of(reopener, struct recording, reopener)->drain_due = true;
}

static void drain_before_reopening(struct coverage *coverage)
{
	recording__drain(container_of(coverage, struct recording, coverage), false);
}

int recording__watch_coverage(struct recording *recording, struct loop *loop)
{
	struct coverage *coverage = &recording->coverage;

	recording->reopener = (struct reopener){
		.mapped = on_late_ring, .readable = on_late_records,
		.loop = loop, .file_ids = &recording->rings.file_ids,
	};
	coverage->drain = drain_before_reopening;
	coverage->tasks = &recording->store.tasks;
	coverage->source = *recording->host->source;
	return reopener__init(&recording->reopener, recording->host->evlist) ?:
	       coverage__start(coverage, &recording->reopener, loop);
}

void recording__start(struct recording *recording)
{
	recording->last_sweep = clock__ns(recording->clock);
	recording->store.history.floor = recording->last_sweep;
	read_time_of_day(recording);
	binary_holder__submit(&recording->holder);
}

u64 recording__stop(struct recording *recording)
{
	recording->stopped = true;
	recording->coverage.is_stopped = true;
	evlist__disable(recording->host->evlist);
	return recording__drain(recording, false);
}

void recording__exit(struct recording *recording)
{
	if (!recording->host)
		return;
	store_folder__close(&recording->folder, recording->store.queue.length);
	jit_follower__exit(&recording->jit);
	memory_store__exit(&recording->store);
	binary_holder__exit(&recording->holder);
	store_folder__exit(&recording->folder);
	coverage__exit(&recording->coverage);
	evlist_watch__exit(&recording->watch);
	reopener__exit(&recording->reopener);
	rings__exit(&recording->rings);
	source_rings__exit(&recording->sourced);
}
