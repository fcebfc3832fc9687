// SPDX-License-Identifier: GPL-2.0
/* Prints perf wall report's views as text. */
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/time-utils.h"
#include "wall/report.h"

/* How many threads the summary explains, with how many causes, and how many its table has. */
#define SUMMARY_THREADS	3
#define SUMMARY_CAUSES	3
#define SUMMARY_TABLE	6

static double ms(u64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static double percent(u64 part, u64 whole)
{
	return 100.0 * part / whole;
}

static void print_thread(const struct wall_thread *thread)
{
	printf(thread->tid ? "%s (%d)" : "%s", thread->shown_comm ?: thread->comm, thread->tid);
}

static void print_cause(enum wall_state state, const struct wall_stack *stack,
			const struct wall_thread *other)
{
	static const char *const phrases[WALL__NR_STATES] = {
		"running", "runnable, preempted", "runnable, woken", "blocked", "blocked on I/O",
		"blocked", "unknown",
	};

	printf("%s", phrases[state]);
	if (stack)
		printf(stack->caller ? " in %s under %s" : " in %s", stack->leaf, stack->caller);
	if (other) {
		printf("%s", wall_state__is_blocked(state) ? ", woken by " :
			     state == WALL__WOKEN ? ", behind " : " by ");
		print_thread(other);
	}
	putchar('\n');
}

/* The largest causes of the thread's time, of those with at least 1%. */
static void print_main_causes(const struct wall_sums *sums, const struct wall_thread *thread)
{
	u64 lifetime = wall_thread__lifetime(thread);
	int nr = 0;

	print_thread(thread);
	printf(" spent %.1f ms:\n", ms(lifetime));
	for (size_t i = 0; i < sums->nr_rows && nr < SUMMARY_CAUSES; i++) {
		const struct wall_row *row = sums->rows[i];

		if (row->key.thread != thread || row->ns * 100 < lifetime)
			continue;
		printf("  %3.0f%% ", percent(row->ns, lifetime));
		print_cause(row->key.state, row->key.stack, row->key.other);
		nr++;
	}
}

static void print_rest(size_t all, size_t shown, const char *option)
{
	if (all > shown)
		printf("... and %zu more; see %s\n", all - shown, option);
}

static void print_threads(const struct wall_sums *sums, size_t most, const char *option)
{
	printf("%8s %8s %12s %8s %8s %8s %8s %8s  %s\n", "PID", "TID", "Lifetime ms", "Running",
	       "Runnable", "Blocked", "of it I/O", "Unknown", "Command");
	for (size_t i = 0; i < min(most, sums->nr_threads); i++) {
		const struct wall_thread *thread = sums->threads[i];
		u64 all = wall_thread__lifetime(thread);

		printf("%8d %8d %12.3f %7.1f%% %7.1f%% %7.1f%% %8.1f%% %7.1f%%  %s\n", thread->pid,
		       thread->tid, ms(all), percent(thread->time[WALL__RUNNING], all),
		       percent(wall_thread__time(thread, WALL__PREEMPTED, WALL__WOKEN), all),
		       percent(wall_thread__time(thread, WALL__SLEEP, WALL__BLOCKED), all),
		       percent(thread->time[WALL__IO], all),
		       percent(thread->time[WALL__UNKNOWN], all), thread->shown_comm);
	}
	print_rest(sums->nr_threads, most, option);
}

static void print_waits(const struct wall_sums *sums, int most)
{
	if (sums->nr_wakeups)
		printf("Wake to run, in ms: p50 %.3f, p90 %.3f, p99 %.3f, max %.3f, of %llu\n",
		       ms(wall_sums__wake_to_run(sums, 50)),
		       ms(wall_sums__wake_to_run(sums, 90)),
		       ms(wall_sums__wake_to_run(sums, 99)), ms(sums->slowest_wakeup),
		       (unsigned long long)sums->nr_wakeups);
	for (int i = 0; i < most && sums->longest[i].thread; i++) {
		const struct wall_span *span = &sums->longest[i];
		char time[32];

		timestamp__scnprintf_usec(span->start, time, sizeof(time));
		printf("%s%12.3f ms from %s: ", i ? "" : "Longest waits:\n",
		       ms(span->end - span->start), time);
		print_thread(span->thread);
		putchar(' ');
		print_cause(span->state, span->stack,
			    wall_state__is_blocked(span->state) ? span->waker : NULL);
	}
}

/* One on each line, from the leaf. */
static void print_frames(const struct wall_stack *stack)
{
	for (size_t end = strlen(stack->frames); end;) {
		const char *separator = memrchr(stack->frames, ';', end);
		size_t start = separator ? separator + 1 - stack->frames : 0;

		printf("%32s%.*s\n", "", (int)(end - start), stack->frames + start);
		end = start - !!start;
	}
}

static void print_rows(const struct wall_sums *sums, size_t most)
{
	u64 all = 0;

	for (size_t i = 0; i < sums->nr_rows; i++)
		all += sums->rows[i]->ns;
	printf("%12s %7s %8s  %s\n", "Time ms", "Share", "Count", "Thread and cause");
	for (size_t i = 0; i < min(most, sums->nr_rows); i++) {
		const struct wall_row *row = sums->rows[i];

		printf("%12.3f %6.1f%% %8llu  ", ms(row->ns), percent(row->ns, all),
		       (unsigned long long)row->count);
		if (row->key.thread)
			print_thread(row->key.thread);
		else
			printf("%s", row->key.comm);
		putchar(' ');
		print_cause(row->key.state, row->key.stack, row->key.other);
		if (sums->view == VIEW__STACK && row->key.stack)
			print_frames(row->key.stack);
	}
	print_rest(sums->nr_rows, most, "--rows");
}

void wall__print_text(const struct wall_sums *sums, size_t most)
{
	if (sums->view == VIEW__SUMMARY) {
		for (size_t i = 0; i < min_t(size_t, SUMMARY_THREADS, sums->nr_threads); i++)
			print_main_causes(sums, sums->threads[i]);
		putchar('\n');
		print_threads(sums, min_t(size_t, most, SUMMARY_TABLE), "--by thread");
		putchar('\n');
		print_waits(sums, SUMMARY_CAUSES);
	} else if (sums->view == VIEW__THREAD) {
		print_threads(sums, most, "--rows");
	} else if (sums->view == VIEW__WAIT) {
		print_waits(sums, min_t(size_t, most, WALL_LONGEST));
	} else {
		print_rows(sums, most);
	}
}
