// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/err.h>
#include <linux/string.h>
#include <unistd.h>
#include "common/companion-option.h"
#include "stat/batch/explain/explain.h"
#include "stat/batch/explain/print.h"
#include "util/data.h"
#include "util/session.h"
#include "wall/alloc.h"
#include "wall/input.h"

struct explanation {
	const struct explain_opts	*opts;
	struct batch_origin		origin;
	struct wall_selection		wall;
	/* Its number is 0 until one is chosen. */
	struct batch			batch;
	struct windows			typical;
	/* Of the perf that recorded the batches. */
	int				own_pid;
	/* The batch file is cut short or damaged. What comes before that is used. */
	bool				is_partial;
};

static struct window window_of(const struct explanation *ex, const struct batch *batch)
{
	u64 start = ex->origin.monotonic + batch->start;

	return (struct window){ start, start + batch->duration, batch->tid };
}

static bool is_better(const struct explanation *ex, const struct batch *batch)
{
	const char *label = ex->opts->view.label;

	if (!batch__is_numbered(batch) || (label && strcmp(label, batch->label)))
		return false;
	if (ex->opts->number)
		return batch->number == ex->opts->number;
	return batch->kind == BATCH__COMPLETE &&
	       (!ex->batch.number || batch->duration > ex->batch.duration);
}

static bool choose_batch(struct explanation *ex, struct batch_input *input)
{
	const struct explain_opts *opts = ex->opts;
	const char *labelled = opts->view.label ? " with that label" : "";
	struct batch_reader *reader = &input->reader;

	ex->origin = reader->origin;
	if (!ex->origin.has_wall) {
		batch__complain("'%s' was recorded without --wall; use 'perf batch record --wall'",
				opts->path);
		return false;
	}
	while (batch_reader__next(reader)) {
		if (is_better(ex, &reader->batch))
			ex->batch = reader->batch;
	}
	ex->is_partial = !batch_input__conclude(input);
	if (!ex->batch.number && opts->number)
		batch__complain("'%s' has %" PRIu64 " batches, and no batch %" PRIu64 "%s",
				opts->path, reader->batch.number, opts->number, labelled);
	else if (!ex->batch.number)
		batch__complain("'%s' has no complete batch%s", opts->path, labelled);
	else if (!ex->batch.duration)
		batch__complain("batch %" PRIu64 " has no duration", ex->batch.number);
	return ex->batch.duration;
}

static bool find_typical(struct explanation *ex, struct batch_input *input)
{
	const struct batch *batch = &input->reader.batch;

	while (batch_reader__next(&input->reader)) {
		if (batch->kind == BATCH__COMPLETE && batch->number != ex->batch.number &&
		    !batch->tid == !ex->batch.tid && !strcmp(batch->label, ex->batch.label))
			windows__offer(&ex->typical, window_of(ex, batch));
	}
	windows__keep_typical(&ex->typical);
	return true;
}

static bool read_batches(struct explanation *ex,
			 bool (*pass)(struct explanation *ex, struct batch_input *input))
{
	struct batch_input input;
	bool ok = batch_input__open(&input, ex->opts->path, &ex->opts->view) && pass(ex, &input);

	batch_input__close(&input);
	return ok;
}

/* The id that the recorder was given, or 0. */
static u64 companion_id(const struct perf_env *env, int *parent)
{
	static const char option[] = "--" COMPANION_OPTION "=";

	for (int i = 0; env->cmdline_argv && i < env->nr_cmdline; i++) {
		char *end;

		if (!strstarts(env->cmdline_argv[i], option))
			continue;
		*parent = (int)strtol(env->cmdline_argv[i] + strlen(option), &end, 10);
		return *end ? strtoull(end + 1, NULL, 10) : 0;
	}
	return 0;
}

static bool check_wall_file(struct explanation *ex)
{
	const char *path = ex->wall.path;
	struct perf_data data = {
		.path = path, .force = ex->wall.force, .mode = PERF_DATA_MODE_READ,
	};
	struct perf_session *session;
	u64 id;

	if (access(path, F_OK) || wall__refuse_pipe(path)) {
		batch__complain("there is no file '%s'; it must be kept beside '%s'", path,
				ex->opts->path);
		return false;
	}
	session = perf_session__new(&data, NULL);
	if (IS_ERR(session)) {
		batch__complain("cannot read '%s'", path);
		return false;
	}
	id = companion_id(&session->header.env, &ex->own_pid);
	if (!session->header.env.nr_cmdline)
		batch__complain("'%s' is cut short: its recorder was killed, or is still running",
				path);
	else if (id != ex->origin.time_of_day)
		batch__complain("'%s' is not from the same recording as '%s'", path,
				ex->opts->path);
	perf_session__delete(session);
	return id == ex->origin.time_of_day;
}

static bool print(const struct explanation *ex, struct batch_excess *excess)
{
	if (!excess->chosen.ns) {
		batch__complain("'%s' has nothing of batch %" PRIu64 ": %s", ex->wall.path,
				ex->batch.number,
				"it ended early, or the thread was in another PID or time namespace");
		return false;
	}
	batch_excess__finish(excess);
	if (ex->opts->view.json)
		batch_excess__print_json(excess, &ex->batch);
	else
		batch_excess__print_text(excess, &ex->batch);
	return true;
}

static bool explain(struct explanation *ex)
{
	struct batch_excess excess = {};
	struct wall_reader reader = {};
	const struct wall_sink sink = {
		.span = batch_excess__add_span, .ctx = &excess,
		.needs_stacks = true, .needs_cpu_history = true,
	};
	bool ok;

	do {
		batch_excess__exit(&excess);
		batch_excess__init(&excess, window_of(ex, &ex->batch), &ex->typical,
				   &reader.cpu_histories);
		excess.own_pid = ex->own_pid;
		ok = !wall_input__read(&reader, &ex->wall, &sink);
	} while (ok && reader.lost.gaps.nr && !reader.known_gaps.nr);

	if (ok)
		wall_input__warn(&reader);
	ok = ok && print(ex, &excess);
	batch_excess__exit(&excess);
	wall_reader__exit(&reader);
	return ok;
}

int batch__explain(const struct explain_opts *opts)
{
	struct explanation ex = { .opts = opts, .wall.force = opts->force };
	char *wall_path;
	bool ok;

	if (wall__refuse_pipe(opts->path)) {
		batch__complain("explain reads two files, so -i must name a file and not a pipe");
		return 1;
	}
	wall__need_memory(asprintf(&wall_path, "%s" BATCH_WALL_SUFFIX, opts->path) > 0);
	ex.wall.path = wall_path;
	ok = read_batches(&ex, choose_batch) && check_wall_file(&ex) &&
	     read_batches(&ex, find_typical) && explain(&ex);
	windows__exit(&ex.typical);
	free(wall_path);
	return !ok || ex.is_partial;
}
