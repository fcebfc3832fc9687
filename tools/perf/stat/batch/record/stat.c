// SPDX-License-Identifier: GPL-2.0
/* Puts the parts of --batch together, and ends them. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include "stat/batch/record/stat.h"
#include "util/debug.h"
#include "util/stat.h"

static int fail(int err, const char *what)
{
	if (err)
		fprintf(stderr, "perf: cannot %s: %s\n", what, strerror(-err));
	return err ? -1 : 0;
}

int batch_stat__new(struct batch_stat **result, const struct batch_opts *opts,
		    struct evlist *evlist, struct perf_stat_config *config, struct target *target)
{
	struct batch_stat *batches;

	if (!opts->enabled)
		return 0;
	if (batch_opts__check_events(evlist))
		return -1;
	batches = malloc(sizeof(*batches));
	if (!batches)
		return fail(-ENOMEM, "start");
	*batches = (struct batch_stat){
		.opts = *opts, .evlist = evlist, .config = config, .target = target,
	};
	*result = batches;
	/*
	 * Only the read of a group waits for a context switch that is under way. That of a
	 * lone event then gives the new count with the times of the switch before.
	 */
	config->group_reads = true;
	return fail(batch_counters__init(&batches->counters, evlist), "start") ?:
	       fail(batch_shm__init(&batches->shm, opts->buffer), "set up shared memory");
}

void batch_stat__offer(struct batch_stat *batches)
{
	if (batches)
		batch_shm__share(&batches->shm, true);
}

static int open_sink(struct batch_stat *batches)
{
	const char *path = batches->opts.path;
	int err;

	if (!batches->opts.to_file)
		return fail(batch_printer__new(&batches->sink, batches->evlist, batches->target,
					       batches->config), "set up the output");
	err = batch_store__new(&batches->sink, batches->evlist, batches->target, batches->config,
			       path);
	if (err)
		fprintf(stderr, "perf: cannot write '%s': %s. Choose another place with -o.\n",
			path, strerror(-err));
	return err ? -1 : 0;
}

int batch_stat__start(struct batch_stat *batches, struct stat_control *control)
{
	int err;

	if (!batches)
		return 0;
	batches->control = control;
	control->commands = batch_stat__commands;
	control->stopping = batch_stat__end_incomplete;
	control->priv = batches;
	batch_shm__share(&batches->shm, false);

	err = fail(batch_counters__start(&batches->counters), "start");
	err = err ?: fail(batch_shm__choose_events(&batches->shm, batches->evlist,
						   batches->target, batches->opts.to_file),
			  "choose the events");
	err = err ?: open_sink(batches);
	err = err ?: fail(batch_collector__start(&batches->collector, &batches->shm,
						 batches->sink, batches->counters.nr_cells),
			  "start a thread");
	if (!err && batches->opts.to_file && batches->config->ctl_fd >= 0)
		err = fail(batch_stat__calibrate(batches), "measure empty batches");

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
		pr_warning("%s: no batch was marked, over --control or with libperfctl\n", who);
	else if (batches->opts.to_file && !quiet)
		fprintf(stderr, "[ perf batch: wrote %" PRIu64 " batches to %s ]\n",
			collector->nr_batches, batches->opts.path);
}

int batch_stat__finish(struct batch_stat *batches, int status)
{
	batch_collector__finish(&batches->collector, !batches->control->stopped);
	summarize(batches);
	if (batches->collector.err)
		return 1;
	if (stat_control__exit_status())
		return stat_control__exit_status();
	/* perf stat exits with 0 then, but a job that gates on the file must know of a crash. */
	if (batches->opts.to_file && WIFSIGNALED(status) &&
	    !(batches->control->timed_out && WTERMSIG(status) == SIGTERM))
		return 128 + WTERMSIG(status);
	return WEXITSTATUS(status);
}

void batch_stat__delete(struct batch_stat *batches)
{
	if (!batches)
		return;
	batch_collector__stop(&batches->collector);
	if (batches->sink)
		batches->sink->delete(batches->sink);
	batch_counters__exit(&batches->counters);
	batch_shm__exit(&batches->shm);
	free(batches);
}
