// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <math.h>
#include <stdio.h>
#include "common/json.h"
#include "common/units.h"
#include "stat/batch/explain/causes.h"
#include "stat/batch/explain/print.h"
#include "stat/batch/report/time-of-day.h"
#include "wall/phrases.h"
#include "wall/report.h"

#define MAX_CAUSES	10
#define MAX_PATHS	3
/* A cause gets a line if it has this part of the batch's time, and a path if it has that. */
#define CAUSE_PART	100
#define PATH_PART	10
/* With fewer CPU samples than this, the split of running time is a rough guess. */
#define FEW_SAMPLES	10
#define CAUSE_COLUMN	34

void batch_excess__print_json(const struct batch_excess *excess, const struct batch *batch)
{
	struct json json = { .is_spaced = true };

	for (size_t i = 0; i < excess->nr_rows; i++) {
		const struct wall_row *row = &excess->rows[i].row;
		const struct wall_thread *thread = row->end ?: excess->thread;
		enum wall_state state = row->key.state;

		json__begin_object(&json, NULL);
		json__u64(&json, "batch", batch->number);
		json__string(&json, "state", wall_state__name(state));
		json__string(&json, "stack", row->key.stack ? row->key.stack->frames : NULL);
		json__literal(&json, "ms", units__decimal(row->ns, 6).s);
		json__literal(&json, "typical_ms", units__decimal(excess->rows[i].typical_ns, 6).s);
		json__u64(&json, "count", llround(row->count));
		if (wall_state__is_blocked(state) || wall_state__is_queued(state))
			wall__add_json_other(&json, wall_state__is_blocked(state) ? "waker" :
					     "preemptor", row->other);
		json__string(&json, "comm", thread->shown_comm ?: thread->comm);
		json__int(&json, "tid", thread->tid);
		json__string(&json, "label", batch->label);
		json__string(&json, "time", batch__time_of_day(batch));
		json__print_line(&json);
	}
	json__exit(&json);
}

static double ms(s64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static const char *plural(u64 nr)
{
	return nr == 1 ? "" : "s";
}

static void print_heading(const struct batch_excess *excess, const struct batch *batch)
{
	const struct windows *typical = excess->typical_windows;

	printf("Batch %" PRIu64, batch->number);
	if (*batch->label)
		printf(" (%s)", batch->label);
	printf(" %s %.3f ms", batch->kind == BATCH__INCOMPLETE ? "was cut off after" : "took",
	       ms(batch->duration));
	if (typical->nr)
		printf("; a typical one of the %" PRIu64 " other%s takes %.3f ms.\n",
		       typical->nr_offered, plural(typical->nr_offered), ms(excess->typical_ns));
	else
		printf("; there is no other to compare it with.\n");
	printf("It began at %s", batch__time_of_day(batch));
	if (excess->thread) {
		printf(", in ");
		wall__say_thread(excess->thread);
	} else {
		printf(". The times are summed over all threads");
	}
	printf(".\n");
}

static void print_times(const struct excess_row *cause)
{
	printf("%+10.3f %10.3f %10.3f  ", ms(excess_row__excess(cause)), ms(cause->row.ns),
	       ms(cause->typical_ns));
}

static void print_cause(const struct excess_row *cause, bool has_named_runs)
{
	const struct wall_row *row = &cause->row;
	u64 count = llround(row->count);

	print_times(cause);
	if (row->end) {
		wall__say_thread(row->end);
		printf(": ");
	}
	wall__say_cause(row);
	if (row->key.state == WALL__RUNNING && count)
		printf("%s (%" PRIu64 " sample%s)", row->leaf < 0 && has_named_runs ?
		       " elsewhere" : "", count, plural(count));
	else if (row->key.state == WALL__RUNNING)
		printf(" (no sample)");
	else if (wall_state__is_blocked(row->key.state) && !row->key.stack)
		printf(" (no stack was taken)");
	putchar('\n');
	wall__say_callers(row, CAUSE_COLUMN + 2);
}

static void print_causes(const struct excess_row *causes, size_t nr, u64 duration)
{
	struct excess_row rest = {};
	bool has_named_runs = false;
	size_t nr_printed = 0;

	for (size_t i = 0; i < nr; i++)
		has_named_runs |= causes[i].row.key.state == WALL__RUNNING &&
				  causes[i].row.leaf >= 0;
	printf("\n%10s %10s %10s\n", "excess ms", "this batch", "typical");
	for (const struct excess_row *cause = causes; cause < causes + nr; cause++) {
		if (cause->row.ns > duration / CAUSE_PART && nr_printed++ < MAX_CAUSES) {
			print_cause(cause, has_named_runs);
			continue;
		}
		rest.row.ns += cause->row.ns;
		rest.typical_ns += cause->typical_ns;
	}
	if (rest.row.ns || rest.typical_ns) {
		print_times(&rest);
		printf("all else\n");
	}
}

static void print_paths(const struct wall_rows *paths, u64 duration)
{
	size_t nr_printed = 0;

	for (size_t i = 0; i < paths->nr && nr_printed < MAX_PATHS; i++) {
		const struct wall_row *row = paths->all[i];

		if (!row->end || row->ns < duration / PATH_PART)
			continue;
		printf("%sIt waited %.3f ms ", nr_printed++ ? "" : "\n", ms(row->ns));
		wall__say_path(row);
		putchar('\n');
	}
}

/* Only if the first cause depends on samples. */
static void print_caveat(const struct batch_excess *excess, const struct wall_row *first)
{
	u64 nr = excess->chosen.nr_samples;

	if (first->key.state == WALL__UNKNOWN)
		printf("\nUnknown time is that for which the recording has no records.\n");
	if (first->key.state != WALL__RUNNING)
		return;
	printf("\nThe time spent running is exact. ");
	if (!nr)
		printf("No CPU sample fell in this batch, so its functions are unknown.\n");
	else
		printf("Its split among functions is %s from %" PRIu64 " sample%s.\n",
		       nr < FEW_SAMPLES ? "a rough guess" : "an estimate", nr, plural(nr));
}

void batch_excess__print_text(struct batch_excess *excess, const struct batch *batch)
{
	excess->nr_rows = excess_rows__to_causes(excess->rows, excess->nr_rows);
	print_heading(excess, batch);
	print_causes(excess->rows, excess->nr_rows, batch->duration);
	print_paths(&excess->path_rows, batch->duration);
	print_caveat(excess, &excess->rows->row);
}
