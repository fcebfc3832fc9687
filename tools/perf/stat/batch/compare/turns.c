// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <unistd.h>
#include "common/clock.h"
#include "stat/batch/compare/recorder.h"
#include "stat/batch/compare/turns.h"
#include "stat/batch/report/runs.h"

#define DEFAULT_TIME_LIMIT	(20ULL * NSEC_PER_SEC)
/* The default limit waits for this many pairs, so that slow commands are judged too. */
#define DEFAULT_MIN_PAIRS	6
/* How often progress is shown on a terminal, and in a log. */
#define TERMINAL_PERIOD		(100ULL * NSEC_PER_MSEC)
#define LOG_PERIOD		(2ULL * NSEC_PER_SEC)

static const char * const side_names[] = { "the old command", "the new command" };

struct turns {
	const struct compare_opts	*opts;
	struct recorder			recorders[NR_SIDES];
	struct batch_runs		runs;
	struct batch_losses		losses[NR_SIDES];
	size_t				nr_pairs;
	int				first_side;
	/* The latest look, and the risk of the one that decided. */
	struct look			look;
	double				risk;
	u64				start, next_progress;
	/* On a terminal, the progress is one line that is written over. */
	bool				on_terminal, has_open_line, has_warned[NR_SIDES];
};

static void clear_progress(struct turns *turns)
{
	if (turns->has_open_line)
		fputs("\r\033[K", stderr);
	turns->has_open_line = false;
}

static void show_progress(struct turns *turns, bool is_last)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (turns->opts->quiet || (!is_last && now < turns->next_progress))
		return;
	turns->next_progress = now + (turns->on_terminal ? TERMINAL_PERIOD : LOG_PERIOD);
	clear_progress(turns);
	fprintf(stderr, "perf batch: %zu", turns->nr_pairs);
	if (turns->opts->nr_runs)
		fprintf(stderr, " of %u", turns->opts->nr_runs);
	fprintf(stderr, " run%s of each command in %.1fs",
		turns->nr_pairs == 1 && !turns->opts->nr_runs ? "" : "s",
		(double)(now - turns->start) / NSEC_PER_SEC);
	if (turns->look.nr_open && !is_last)
		fprintf(stderr, "; %zu of %zu lines undecided", turns->look.nr_open,
			turns->runs.nr_lines);
	turns->has_open_line = turns->on_terminal && !is_last;
	if (!turns->has_open_line)
		fputc('\n', stderr);
}

/* What -e has named is both recorded and compared. Every file has the duration, as column 0. */
static bool choose_columns(const struct record_args *record, struct batch_reader *reader)
{
	if (reader->nr_columns <= record->nr_events) {
		batch__complain("leave out of -e the events that cannot be counted here");
		return false;
	}
	if (!record->nr_events && !record->has_duration)
		return true;
	for (size_t i = 0; i < reader->nr_columns; i++)
		reader->columns[i].is_shown = i ? record->nr_events : record->has_duration;
	return true;
}

static bool has_marks(const struct batch_reader *reader)
{
	static const struct batch_losses none;

	return reader->batch.number > 1 || memcmp(reader->losses.nr, none.nr, sizeof(none.nr));
}

static void add_losses(struct batch_losses *sum, const struct batch_losses *losses)
{
	for (int i = 0; i < NR_BATCH_LOSSES; i++)
		sum->nr[i] += losses->nr[i];
	if (*losses->reason)
		strlcpy(sum->reason, losses->reason, sizeof(sum->reason));
}

/*
 * The first run shows whether the command marks batches. If it does, that run is dropped: the
 * counters for the whole command may have kept the batches' own off the PMU.
 */
static bool read_run(struct turns *turns, int side)
{
	struct recorder *recorder = &turns->recorders[side];
	struct batch_input input;
	bool ok = batch_input__open(&input, recorder->path, &turns->opts->diff.view);

	input.path = side_names[side];
	ok = ok && choose_columns(&turns->opts->record, &input.reader) &&
	     batch_input__load_labels(&input) &&
	     (!input.reader.problem || batch_input__conclude(&input));
	if (ok && recorder->counts_whole && !turns->nr_pairs && has_marks(&input.reader)) {
		recorder->counts_whole = false;
	} else if (ok) {
		add_losses(&turns->losses[side], &input.reader.losses);
		ok = batch_runs__add(&turns->runs, side, &input);
	}
	batch_input__close(&input);
	return ok;
}

static bool take_turn(struct turns *turns, int side)
{
	struct recorder *recorder = &turns->recorders[side];
	int status = recorder__run(recorder);
	bool ok = !status && !recorder__signal();

	if (!ok)
		clear_progress(turns);
	if (status < 0) {
		batch__complain("cannot run %s: %s", side_names[side], strerror(-status));
	} else if (status && !recorder__signal()) {
		recorder__print_log(recorder);
		batch__complain("run %zu of %s failed with status %d: %s", turns->nr_pairs + 1,
				side_names[side], status, recorder->command);
	} else if (ok && !turns->has_warned[side]) {
		recorder__print_warnings(recorder);
		turns->has_warned[side] = true;
	}
	ok = ok && read_run(turns, side);
	recorder__close(recorder);
	return ok;
}

static bool run_pair(struct turns *turns)
{
	int side = pair__first_side(turns->nr_pairs, turns->first_side, lrand48() & 1);

	turns->first_side = side;
	for (int i = 0; i < NR_SIDES; i++, side = !side) {
		while (turns->runs.nr[side] == turns->nr_pairs) {
			if (!take_turn(turns, side))
				return false;
		}
	}
	turns->nr_pairs++;
	return true;
}

/* Whether another pair, if it is a little slower than usual, would end past the limit. */
static bool is_out_of_time(const struct turns *turns)
{
	const struct compare_opts *opts = turns->opts;
	u64 spent = clock__ns(CLOCK_MONOTONIC) - turns->start;
	u64 limit = opts->time_limit ?: opts->nr_runs ? NEVER : DEFAULT_TIME_LIMIT;

	return turns->nr_pairs >= (opts->time_limit ? 2 : DEFAULT_MIN_PAIRS) &&
	       spent + spent / turns->nr_pairs * 3 / 2 > limit;
}

/* Returns false if a run has failed or was interrupted. */
static bool run_pairs(struct turns *turns)
{
	const struct compare_opts *opts = turns->opts;
	struct looks looks = {};

	turns->risk = opts->nr_runs ? TOTAL_RISK : LAST_LOOK_RISK;
	while (turns->nr_pairs < (opts->nr_runs ?: MAX_RUNS) && !is_out_of_time(turns)) {
		double risk;

		if (turns->nr_pairs)
			show_progress(turns, false);
		if (!run_pair(turns))
			return false;
		if (turns->nr_pairs >= 2 && !turns->runs.nr_lines)
			break;
		risk = opts->nr_runs ? 0 :
				       looks__spend(&looks, turns->nr_pairs, turns->runs.nr_lines);
		if (!risk)
			continue;
		turns->look = batch_runs__look(&turns->runs, risk);
		if (look__decides(&turns->look)) {
			turns->risk = risk;
			break;
		}
	}
	return true;
}

static enum diff_status conclude(struct turns *turns)
{
	struct look look = batch_runs__look(&turns->runs, turns->risk);
	enum diff_status status;

	show_progress(turns, true);
	for (int side = OLD; side < NR_SIDES; side++)
		batch_losses__print(&turns->losses[side], side_names[side]);
	status = batch_runs__print(&turns->runs, turns->risk);
	if (status == DIFF__PASSED && look.nr_open)
		batch__complain("%zu of %zu lines are undecided; %s would narrow their intervals",
				look.nr_open, turns->runs.nr_lines,
				turns->opts->nr_runs ? "more --runs" : "a longer --time-limit");
	return status;
}

int batch__compare(const struct compare_opts *opts)
{
	struct turns turns = {
		.opts = opts, .start = clock__ns(CLOCK_MONOTONIC),
		.on_terminal = isatty(STDERR_FILENO),
	};
	/* A shell takes time too, so both sides get one or neither does. */
	bool in_shell = command__needs_shell(opts->commands[OLD]) ||
			command__needs_shell(opts->commands[NEW]);
	int status = DIFF__FAILED;

	for (int side = OLD; side < NR_SIDES; side++)
		turns.recorders[side] = (struct recorder){
			.options = &opts->record, .command = opts->commands[side],
			.in_shell = in_shell, .counts_whole = true,
		};
	srand48((long)turns.start);
	recorder__catch_signals();
	batch_runs__init(&turns.runs, &opts->diff, true);
	if (run_pairs(&turns) || (recorder__signal() && turns.nr_pairs >= 2))
		status = conclude(&turns);
	batch_runs__exit(&turns.runs);
	if (!recorder__signal())
		return status;
	batch__complain("stopped by a signal: %s", strsignal(recorder__signal()));
	return 128 + recorder__signal();
}
