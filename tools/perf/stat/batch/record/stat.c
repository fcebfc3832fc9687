// SPDX-License-Identifier: GPL-2.0
/* Sets up the parts of perf stat --batch and perf batch record, and ends them. */
#include <inttypes.h>
#include <perf/threadmap.h>
#include <string.h>
#include <sys/wait.h>
#include "common/clock.h"
#include "common/compat.h"
#include "stat/batch/probe/probes.h"
#include "stat/batch/record/calibrate.h"
#include "stat/batch/record/hooks.h"
#include "stat/batch/record/layout.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/target.h"

static int fail(int err, const char *what)
{
	if (err)
		fprintf(stderr, "perf: cannot %s: %s\n", what, strerror(-err));
	return err ? -1 : 0;
}

int batch_stat__prepare(struct batch_stat *batches, struct evlist *evlist,
			struct perf_stat_config *config, struct target *target, const char *command)
{
	int err;

	if (!batches->opts.enabled)
		return 0;
	if (batch_opts__check_events(evlist))
		return -1;
	if (probe_opts__any(&batches->opts.probes)) {
		probe_opts__restore(&batches->opts.probes, target);
		batches->probes = batch_probes__new(&batches->opts.probes, command);
		if (!batches->probes)
			return -1;
	}
	batches->evlist = evlist;
	batches->config = config;
	batches->target = target;
	/*
	 * Only the read of a group waits for a context switch that is under way. The read of a lone
	 * event would give the new count with the times of the previous switch.
	 */
	config->group_reads = true;
	err = fail(batch_counters__init(&batches->commands.counters, evlist,
					target__has_task(target) && !config->no_inherit),
		   "start") ?:
	      fail(batch_shm__init(&batches->shm, batches->opts.buffer), "set up shared memory");
	if (!err && target->pid)
		err = fail(batch_counters__let_threads_end(&batches->commands.counters), "start");
	if (!err)
		batches->shm.ring.shared->true_times_wanted = !!batches->opts.companion;
	return err;
}

void batch_stat__share(struct batch_stat *batches)
{
	if (batches->opts.enabled)
		batch_shm__share(&batches->shm, !batches->probes);
}

void batch_stat__before_open(struct batch_stat *batches, struct evsel *evsel)
{
	if (batches->opts.enabled)
		batch_counters__replace_leader(&batches->commands.counters, evsel);
}

static int open_sink(struct batch_stat *batches)
{
	const char *path = batches->opts.path;
	struct perf_thread_map *threads = evlist__core(batches->evlist)->threads;
	struct stat_rows *rows = &batches->rows;
	int err = stat_rows__init(rows, batches->evlist, batches->target, batches->config);

	/* A thread that perf has dropped has no row. */
	if (rows->config.aggr_mode == AGGR_THREAD)
		rows->config.aggr_map->nr = perf_thread_map__nr(threads);
	batches->origin = (struct batch_origin){
		clock__ns(CLOCK_MONOTONIC), clock__ns(CLOCK_REALTIME), batches->opts.companion,
	};
	if (err || !batches->opts.to_file)
		return fail(err ?: batch_printer__new(&batches->sink, rows), "set up the output");
	err = batch_store__new(&batches->sink, rows, path, batches->opts.to_file,
			       &batches->origin);
	if (err)
		fprintf(stderr, "perf: cannot write '%s': %s. Choose another place with -o.\n",
			path, strerror(-err));
	return err ? -1 : 0;
}

static void add_probed(void *collector, const struct batch *batch, const struct stat_cell *cells)
{
	batch_collector__push(collector, batch, cells);
}

static void flush_probed(void *collector, const struct batch_losses *losses)
{
	batch_collector__flush(collector, losses);
}

static int start_probes(struct batch_stat *batches)
{
	const struct probe_output output = {
		.add = add_probed, .flush = flush_probed, .ctx = &batches->collector,
		.buffer = batches->opts.buffer, .wants_empty_batches = batches->opts.to_file,
	};

	return batch_probes__start(batches->probes, batches->evlist, &output);
}

int batch_stat__start(struct batch_stat *batches, struct stat_control *control)
{
	struct batch_commands *commands = &batches->commands;
	bool has_control = batches->config->ctl_fd >= 0;
	bool starts_at_exec = target__enable_on_exec(batches->target);
	int err;

	batches->control = control;
	commands->collector = &batches->collector;
	commands->wants_probe = batches->opts.to_file;
	batch_commands__install(commands, control);
	batch_shm__share(&batches->shm, false);

	err = fail(batch_counters__start(&commands->counters), "start");
	err = err ?: fail(batch_layout__choose(&batches->shm, batches->evlist,
					       batches->target, batches->opts.to_file),
			  "choose the events");
	err = err ?: open_sink(batches);
	err = err ?: batch_companion__start(batches->opts.companion, batches);
	err = err ?: fail(batch_collector__start(&batches->collector, &batches->shm,
						 batches->sink, commands->counters.nr_cells,
						 batches->origin.monotonic),
			  "start a thread");
	/* Now, while the command cannot fork yet. Otherwise the PMU is left to libperfctl. */
	if (!err && (has_control || (batches->opts.whole_command && !starts_at_exec)))
		batch_counters__enable(&commands->counters);
	if (!err && batches->opts.to_file && has_control)
		err = fail(batch__calibrate(commands, control), "measure empty batches");
	if (!err && batches->probes)
		err = start_probes(batches);

	if (!err && batches->opts.whole_command)
		batch_commands__count_whole(commands, control, starts_at_exec);
	stat_control__catch_signals(control);
	return err;
}

static void summarize(const struct batch_stat *batches)
{
	const struct batch_collector *collector = &batches->collector;
	const char *who = batches->opts.to_file ? "perf batch" : "perf stat";
	static const struct batch_losses none;

	batch_losses__print(&collector->losses, who);
	if (collector->err)
		fprintf(stderr, "%s: up to %" PRIu64 " of %" PRIu64 " batches are not written\n",
			who, collector->nr_batches - collector->nr_written, collector->nr_batches);
	else if (!collector->nr_batches && !memcmp(collector->losses.nr, none.nr, sizeof(none.nr)))
		pr_warning("%s: no batch was marked%s\n", who,
			   probe_opts__any(&batches->opts.probes) ? ": no probe was reached" :
			   ", over --control or with libperfctl");
	else if (batches->opts.to_file && !quiet)
		fprintf(stderr, "[ perf batch: wrote %" PRIu64 " batches to %s ]\n",
			collector->nr_batches, batches->opts.path);
}

int batch_stat__finish(struct batch_stat *batches, int status, int usual)
{
	batch_probes__finish(&batches->probes);
	batch_collector__finish(&batches->collector, !batches->control->stopped);
	summarize(batches);
	evlist__close(batches->evlist);
	if (batch_companion__stop(batches->opts.companion) || batches->collector.err)
		return 1;
	if (stat_control__exit_status())
		return stat_control__exit_status();
	if (!batches->opts.to_file)
		return usual ?: WEXITSTATUS(status);
	/* The counts of a whole command that was cut short would pass for an improvement. */
	if (batches->control->timed_out && batches->opts.whole_command &&
	    batches->collector.nr_batches <= 1) {
		pr_err("perf batch: the command did not end within --timeout\n");
		return 1;
	}
	/* A job that uses the file must know of a crash, and must not take --timeout for one. */
	if (WIFSIGNALED(status) &&
	    !(batches->control->timed_out && WTERMSIG(status) == SIGTERM))
		return 128 + WTERMSIG(status);
	return WEXITSTATUS(status);
}

void batch_stat__exit(struct batch_stat *batches)
{
	batch_probes__finish(&batches->probes);
	batch_collector__stop(&batches->collector);
	batch_companion__stop(batches->opts.companion);
	if (batches->sink)
		batches->sink->delete(batches->sink);
	stat_rows__exit(&batches->rows);
	batch_counters__exit(&batches->commands.counters);
	batch_shm__exit(&batches->shm);
}
