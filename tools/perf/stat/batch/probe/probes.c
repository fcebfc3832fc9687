// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>
#include <perf/threadmap.h>
#include <poll.h>
#include <stdlib.h>
#include "common/compat.h"
#include "common/spawn.h"
#include "common/text.h"
#include "stat/batch/probe/callers.h"
#include "stat/batch/probe/counters.h"
#include "stat/batch/probe/empty.h"
#include "stat/batch/probe/family.h"
#include "stat/batch/probe/lookup.h"
#include "stat/batch/probe/probes.h"
#include "stat/rows.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/symbol.h"
#include "util/thread_map.h"
#include "bpf_skel/batch.skel.h"

#define PERIOD_MS	50
/* Each takes a descriptor, and some milliseconds to remove. */
#define MAX_LINKS	128

struct batch_probes {
	const struct probe_opts	*opts;
	struct probe_sites	sites;
	struct probe_counters	counters;
	struct batch_bpf	*bpf;
	struct probe_links	links;
	/* The process that has the probes, or -1 for all. */
	pid_t			pid;

	struct probe_output	output;
	struct ring_buffer	*ring;
	pthread_t		thread;
	bool			has_thread, is_ending, has_new_callers;
	/* The row being passed on, and the cell of each event. */
	struct batch		batch;
	struct stat_cell	*cells;
	size_t			cell_of[PROBE_MAX_EVENTS];
};

static int look_up_one(struct batch_probes *probes, const char *text, u32 role, pid_t pid,
		       const char *command)
{
	char spec[PATH_MAX], label[LABEL_MAX + 1];

	if (text__word(text, spec, sizeof(spec)))
		return probe__complain("a probe needs a name, of under %d bytes", PATH_MAX);
	if (role != ROLE__END) {
		strlcpy(label, probe_spec__name(spec), sizeof(label));
		label__mend(label, probes->batch.label);
	}
	return probe_sites__look_up(&probes->sites, spec, role, pid, command);
}

static int look_up(struct batch_probes *probes, pid_t pid, const char *command)
{
	const struct probe_opts *opts = probes->opts;

	if (opts->function)
		return look_up_one(probes, opts->function, ROLE__CALL, pid, command);
	return look_up_one(probes, opts->begin, ROLE__BEGIN, pid, command) ?:
	       look_up_one(probes, opts->end, ROLE__END, pid, command);
}

static int look_up_in_processes(struct batch_probes *probes)
{
	struct perf_thread_map *processes = thread_map__new_by_tid_str(probes->opts->pids);
	int err = processes ? 0 : probe__complain("-p takes process ids");

	for (int i = 0; !err && i < perf_thread_map__nr(processes); i++)
		err = look_up(probes, perf_thread_map__pid(processes, i), NULL);
	perf_thread_map__put(processes);
	return err;
}

struct batch_probes *batch_probes__new(const struct probe_opts *opts, const char *command)
{
	struct batch_probes *probes = zalloc(sizeof(*probes));

	if (!probes)
		return NULL;
	probes->opts = opts;
	probes->batch.items = 1;
	symbol_conf.try_vmlinux_path = false;
	if (symbol__init(NULL) ||
	    (opts->pids ? look_up_in_processes(probes) : look_up(probes, 0, command)))
		batch_probes__finish(&probes);
	return probes;
}

static void take_caller(struct batch_probes *probes, const struct probe_caller *caller)
{
	size_t nr_before = probes->sites.nr;

	if (!probes->links.nr || probes->links.nr >= MAX_LINKS ||
	    probe_sites__add_caller(&probes->sites, caller) || probes->sites.nr == nr_before ||
	    probe_links__add(&probes->links, &probes->sites, probes->pid))
		return;
	probes->bpf->bss->generation = probes->links.generation;
	if (!probes->has_new_callers)
		probe__complain("%s can end in a tail call, so the first calls %s",
				probes->batch.label, "through a pointer may be incomplete");
	probes->has_new_callers = true;
}

static int take(void *ctx, void *data, size_t size)
{
	struct batch_probes *probes = ctx;
	struct batch *batch = &probes->batch;
	const struct probe_row *row = data;

	if (size == sizeof(struct probe_caller)) {
		take_caller(probes, data);
		return 0;
	}
	batch->kind = row->is_empty ? BATCH__EMPTY :
		      row->is_complete ? BATCH__COMPLETE : BATCH__INCOMPLETE;
	batch->tid = row->tid;
	batch->start = row->start;
	batch->duration = row->duration;
	for (u32 i = 0; i < probes->counters.nr_events; i++) {
		const struct probe_count *count = &row->counts[i];
		struct stat_cell cell = { count->val, count->ena, min(count->run, count->ena) };

		probes->cells[probes->cell_of[i]] =
			stat_cell__is_unread(&cell) ? STAT_CELL_UNREAD : cell;
	}
	probes->output.add(probes->output.ctx, batch, probes->cells);
	return 0;
}

static void drain(struct batch_probes *probes, u64 nr_open)
{
	const struct probe_losses *lost = &probes->bpf->bss->losses;
	struct batch_losses losses = { .reason = "the kernel had no memory for a thread" };

	ring_buffer__consume(probes->ring);
	losses.nr[BATCH_LOSS__FULL] = lost->nr_full;
	losses.nr[BATCH_LOSS__NO_EVENTS] = lost->nr_no_memory;
	losses.nr[BATCH_LOSS__STRAY_END] = lost->nr_no_begin;
	losses.nr[BATCH_LOSS__NEVER_ENDED] = nr_open;
	probes->output.flush(probes->output.ctx, &losses);
}

static u64 count_open_batches(struct batch_probes *probes)
{
	u64 *nr = calloc(probes->counters.nr_cpus, sizeof(*nr)), sum = 0;
	u32 zero = 0;

	if (nr && !bpf_map_lookup_elem(bpf_map__fd(probes->bpf->maps.nr_open), &zero, nr)) {
		for (u32 cpu = 0; cpu < probes->counters.nr_cpus; cpu++)
			sum += nr[cpu];
	}
	free(nr);
	return sum;
}

static void *take_rows(void *arg)
{
	struct batch_probes *probes = arg;
	struct pollfd wakeup = { .fd = ring_buffer__epoll_fd(probes->ring), .events = POLLIN };

	raise_priority();
	while (!__atomic_load_n(&probes->is_ending, __ATOMIC_RELAXED)) {
		poll(&wakeup, 1, PERIOD_MS);
		drain(probes, 0);
	}
	return NULL;
}

static int load(struct batch_probes *probes)
{
	const struct probe_counters *counters = &probes->counters;
	struct bpf_test_run_opts run = { .sz = sizeof(run) };
	u32 size = getpagesize();
	struct batch_bpf *bpf = batch_bpf__open();

	probes->bpf = bpf;
	if (!bpf)
		return -errno;
	while (size * 2ULL <= probes->output.buffer)
		size *= 2;
	bpf->rodata->nr_events = counters->nr_events;
	bpf->rodata->software_events = counters->software_events;
	bpf->rodata->clock_events = counters->clock_events;
	bpf->rodata->switch_events = counters->switch_events;
	bpf->rodata->migration_events = counters->migration_events;
	bpf->rodata->fault_events = counters->fault_events;
	bpf->rodata->follows_children = probes->opts->follows_children;
	bpf->rodata->matches_calls = probes->opts->function;
	bpf->rodata->reports_callers = probes->sites.needs_callers;
	bpf->rodata->wakeup_size = size / 8;
	if (libbpf_find_vmlinux_btf_id("sched_exit_tp", BPF_TRACE_RAW_TP) < 0)
		bpf_program__set_autoload(bpf->progs.after_switch, false);
	probes->links.program = bpf->progs.on_probe;
	return bpf_map__set_max_entries(bpf->maps.rows, size) ?:
	       bpf_map__set_max_entries(bpf->maps.counters,
					counters->nr_cpus * counters->nr_events + 1) ?:
	       batch_bpf__load(bpf) ?:
	       bpf_prog_test_run_opts(bpf_program__fd(bpf->progs.find_pid_level), &run) ?:
	       batch_bpf__attach(bpf);
}

/*
 * A uprobe for one process misses that process's children, and cannot be inherited. So with
 * children it is set for the whole machine, and the BPF program tells the family from others.
 */
static int watch(struct batch_probes *probes, struct perf_thread_map *processes)
{
	const struct probe_opts *opts = probes->opts;

	for (int i = 0; i < perf_thread_map__nr(processes); i++) {
		pid_t pid = perf_thread_map__pid(processes, i);
		int err = probe_family__add(bpf_map__fd(probes->bpf->maps.family), pid,
					    opts->follows_children && opts->pids);

		if (err)
			return probe__complain("cannot follow process %d: %s", pid, strerror(-err));
	}
	probes->pid = opts->follows_children || perf_thread_map__nr(processes) > 1 ?
		      -1 : perf_thread_map__pid(processes, 0);
	if (probe_links__add(&probes->links, &probes->sites, probes->pid))
		return -1;
	probes->bpf->bss->generation = probes->links.generation;
	return 0;
}

static int start_thread(struct batch_probes *probes, struct evlist *evlist)
{
	struct evsel *evsel;

	probes->cells = calloc(evlist__nr_cells(evlist) + 1, sizeof(*probes->cells));
	probes->ring = ring_buffer__new(bpf_map__fd(probes->bpf->maps.rows), take, probes, NULL);
	if (!probes->cells || !probes->ring)
		return probe__complain("out of memory");
	evlist__for_each_entry(evlist, evsel)
		probes->cells[evsel__first_cell(evsel)] = STAT_CELL_UNREAD;
	for (u32 i = 0; i < probes->counters.nr_events; i++)
		probes->cell_of[i] = evsel__first_cell(probes->counters.evsels[i]);
	if (spawn_thread(&probes->thread, take_rows, probes))
		return probe__complain("cannot start a thread");
	probes->has_thread = true;
	pthread_setname_np(probes->thread, "perf-probes");
	probes->bpf->bss->is_on = true;
	return 0;
}

int batch_probes__start(struct batch_probes *probes, struct evlist *evlist,
			const struct probe_output *output)
{
	libbpf_print_fn_t print;
	int err;

	probes->output = *output;
	if (probe_counters__init(&probes->counters, evlist))
		return -1;
	print = libbpf_set_print(NULL);
	if (verbose > 0)
		libbpf_set_print(print);
	err = load(probes);
	if (err)
		probe__complain("cannot load the probes' BPF program: %s. %s", strerror(-err),
				"It needs root, and Linux 6.6 with BTF; -v says more.");
	err = err ?: probe_counters__open(&probes->counters,
					  bpf_map__fd(probes->bpf->maps.counters));
	if (!err && output->wants_empty_batches)
		err = probe__run_empty_batches(&probes->links, &probes->sites);
	err = err ?: watch(probes, evlist__core(evlist)->threads);
	err = err ?: start_thread(probes, evlist);
	libbpf_set_print(print);
	return err ? -1 : 0;
}

void batch_probes__finish(struct batch_probes **owner)
{
	struct batch_probes *probes = *owner;

	if (!probes)
		return;
	if (probes->has_thread) {
		probes->bpf->bss->is_on = false;
		__atomic_store_n(&probes->is_ending, true, __ATOMIC_RELAXED);
		pthread_join(probes->thread, NULL);
	}
	/* This waits for the probes that are under way. */
	probe_links__exit(&probes->links);
	if (probes->has_thread)
		drain(probes, count_open_batches(probes));
	ring_buffer__free(probes->ring);
	batch_bpf__destroy(probes->bpf);
	probe_counters__exit(&probes->counters);
	probe_sites__exit(&probes->sites);
	free(probes->cells);
	zfree(owner);
}
