// SPDX-License-Identifier: GPL-2.0
/* Prints perf wall report's views as text. */
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/time-utils.h"
#include "wall/phrases.h"
#include "wall/report.h"

/* How many roles the summary explains, with how many causes and paths; how many its table has. */
#define SUMMARY_ROLES	3
#define SUMMARY_CAUSES	3
#define SUMMARY_PATHS	2
#define SUMMARY_TABLE	6
#define FRAME_INDENT	32

static double ms(u64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * part / whole;
}

/* Where the role's waits for other threads led, if a path has a tenth of its time. */
static void print_main_paths(const struct wall_rows *paths, const struct wall_thread *role)
{
	int nr = 0;

	for (size_t i = 0; i < paths->nr && nr < SUMMARY_PATHS; i++) {
		const struct wall_row *row = paths->all[i];

		if (row->key.thread != role || !row->end ||
		    row->ns * 10 < wall_thread__lifetime(role))
			continue;
		if (nr++) {
			printf("  and");
		} else {
			wall__say_thread(role);
			printf(" waited %.1f ms, of which",
			       ms(wall_thread__time(role, WALL__SLEEP, WALL__BLOCKED)));
		}
		printf(" %.1f ", ms(row->ns));
		wall__say_path(row);
		putchar('\n');
	}
}

/* The largest causes of the role's time, of those with at least 1%. */
static void print_main_causes(const struct wall_rows *causes, const struct wall_thread *role)
{
	u64 lifetime = wall_thread__lifetime(role);
	int nr = 0;

	wall__say_thread(role);
	printf(" spent %.1f ms:\n", ms(lifetime));
	for (size_t i = 0; i < causes->nr && nr < SUMMARY_CAUSES; i++) {
		const struct wall_row *row = causes->all[i];

		if (row->key.thread != role || row->ns * 100 < lifetime)
			continue;
		printf("  %3.0f%% ", percent(row->ns, lifetime));
		wall__say_cause(row);
		putchar('\n');
		if (row->ns * 10 >= lifetime)
			wall__say_callers(row, 9);
		nr++;
	}
}

static void print_rest(size_t all, size_t shown, const char *option)
{
	if (all > shown)
		printf("... and %zu more; see %s\n", all - shown, option);
}

static void print_id(int id)
{
	printf(id > 0 ? "%7d " : "      - ", id);
}

static void print_thread(const struct wall_thread *thread)
{
	const struct wall_totals *totals = &thread->totals;
	u64 all = wall_thread__lifetime(thread);

	print_id(thread->pid);
	print_id(thread->tid);
	printf("%12.3f %6.1f%% %7.1f%% %6.1f%% %9.1f%% %6.1f%% %6.1f%% %6.1f%%  ", ms(all),
	       percent(totals->time[WALL__RUNNING], all),
	       percent(wall_thread__time(thread, WALL__PREEMPTED, WALL__THROTTLED), all),
	       percent(totals->time[WALL__THROTTLED], all), percent(totals->idle_exit, all),
	       percent(wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED), all),
	       percent(totals->time[WALL__IO], all), percent(totals->time[WALL__UNKNOWN], all));
	if (thread->nr_members)
		wall__say_thread(thread);
	else
		printf("%s", thread->shown_comm);
	putchar('\n');
}

/* An idle crowd gets one line, at the place of its first thread. */
static void print_threads(struct wall_thread **threads, size_t nr, size_t most, const char *option)
{
	size_t nr_lines = 0;

	printf("%7s %7s %12s %7s %8s %7s %10s %7s %7s %7s  %s\n", "PID", "TID", "Lifetime ms",
	       "Running", "Runnable", "(quota)", "(idle CPU)", "Blocked", "(I/O)", "Unknown",
	       "Command");
	for (size_t i = 0; i < nr; i++) {
		const struct wall_thread *thread = threads[i];

		if (thread->totals.is_idle && thread->role)
			thread = thread->role->first == thread ? thread->role : NULL;
		if (thread && nr_lines++ < most)
			print_thread(thread);
	}
	print_rest(nr_lines, most, option);
}

static int leaf_of(const struct wall_stack *stack)
{
	return stack ? stack->nr_calls - 1 : -1;
}

static void print_waits(const struct wall_waits *waits, int most)
{
	if (waits->nr_wakeups)
		printf("Wake to run, in ms: p50 %.3f, p90 %.3f, p99 %.3f, max %.3f, of %llu\n",
		       ms(wall_waits__wake_to_run(waits, 50)),
		       ms(wall_waits__wake_to_run(waits, 90)),
		       ms(wall_waits__wake_to_run(waits, 99)), ms(waits->slowest_wakeup),
		       (unsigned long long)waits->nr_wakeups);
	for (int i = 0; i < most && waits->longest[i].thread; i++) {
		const struct wall_span *span = &waits->longest[i];
		char time[32];

		timestamp__scnprintf_usec(span->start, time, sizeof(time));
		printf("%s%12.3f ms from %s: ", i ? "" : "Longest waits:\n",
		       ms(wall_span__length(span)), time);
		wall__say_thread(span->thread);
		putchar(' ');
		wall__say_cause(&(struct wall_row){
			{ .stack = span->stack, .state = span->state },
			.leaf = leaf_of(span->stack),
			.other = wall_state__is_blocked(span->state) ? span->waker : NULL });
		putchar('\n');
	}
}

static void print_row(struct wall_row row, enum wall_view view, u64 all)
{
	printf("%12.3f %6.1f%% ", ms(row.ns), percent(row.ns, all));
	if (view != VIEW__PATH)
		printf("%8.0f ", row.count);
	putchar(' ');
	if (row.key.thread)
		wall__say_thread(row.key.thread);
	else
		printf("%s", row.key.comm);
	printf(row.end ? " waited " : " ");
	if (view == VIEW__PATH) {
		wall__say_path(&row);
	} else {
		row.leaf = leaf_of(row.key.stack);
		wall__say_cause(&row);
	}
	putchar('\n');
	if (view == VIEW__STACK && row.key.stack)
		wall__say_frames(row.key.stack, FRAME_INDENT);
	if (view == VIEW__WAKER)
		wall__say_callers(&row, FRAME_INDENT - 2);
	if (row.key.waker_stack)
		wall__say_frames(row.key.waker_stack, FRAME_INDENT);
}

static bool is_folded(const struct wall_row *row)
{
	return row->key.thread && row->key.thread->totals.is_idle;
}

static void print_rows(const struct wall_rows *rows, enum wall_view view, size_t most)
{
	size_t nr_lines = 0;
	u64 all = 0;

	for (size_t i = 0; i < rows->nr; i++)
		all += is_folded(rows->all[i]) ? 0 : rows->all[i]->ns;
	printf("%12s %7s %s %s\n", "Time ms", "Share", view == VIEW__PATH ? "" : "   Count ",
	       view == VIEW__WAKER ? "Thread and cause, and the waker's stack" :
				     "Thread and cause");
	for (size_t i = 0; i < rows->nr; i++) {
		if (!is_folded(rows->all[i]) && nr_lines++ < most)
			print_row(*rows->all[i], view, all);
	}
	print_rest(nr_lines, most, "--rows");
}

static void print_folded_crowds(const struct wall_roles *roles, size_t first)
{
	for (size_t i = first; i < roles->nr; i++) {
		const struct wall_thread *role = roles->all[i];
		const struct wall_stack *stack;

		if (!role->totals.is_idle)
			continue;
		stack = role->first->totals.main_stack;
		printf("Left out, unless --idle is given: ");
		wall__say_thread(role);
		putchar(' ');
		wall__say_cause(&(struct wall_row){
			{ .stack = stack, .state = WALL__BLOCKED }, .leaf = leaf_of(stack) });
		putchar('\n');
	}
}

static void print_summary(const struct wall_sums *sums, size_t most)
{
	const struct wall_roles *roles = &sums->roles;

	for (size_t i = 0; i < min_t(size_t, SUMMARY_ROLES, roles->nr); i++) {
		if (!roles->all[i]->totals.is_idle)
			print_main_paths(&sums->path_rows, roles->all[i]);
		print_main_causes(&sums->rows, roles->all[i]);
	}
	print_folded_crowds(roles, SUMMARY_ROLES);
	putchar('\n');
	print_threads(roles->all, roles->nr, min_t(size_t, most, SUMMARY_TABLE), "--by thread");
	putchar('\n');
	print_waits(&sums->waits, SUMMARY_CAUSES);
}

void wall__print_text(const struct wall_sums *sums, size_t most)
{
	enum wall_view view = sums->question.view;

	if (view == VIEW__SUMMARY) {
		print_summary(sums, most);
	} else if (view == VIEW__THREAD) {
		print_threads(sums->threads, sums->nr_threads, most, "--rows");
	} else {
		if (view == VIEW__WAIT)
			print_waits(&sums->waits, min_t(size_t, most, WALL_LONGEST));
		else
			print_rows(&sums->rows, view, most);
		print_folded_crowds(&sums->roles, 0);
	}
}
