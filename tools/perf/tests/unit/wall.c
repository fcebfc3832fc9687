// SPDX-License-Identifier: GPL-2.0
/* perf wall's timeline and sums, against a simulated scheduler whose every tick is known. */
#include <linux/kernel.h>
#include "tests/unit/unit.h"
#include "wall/alloc.h"
#include "wall/cpu-history.h"
#include "wall/lost-records.h"
#include "wall/sums.h"

#define START		1000000000ULL
#define TICK		1000ULL
#define NR_TICKS	20000
#define CPUS		3
/* 0 is idle. */
#define NR_TIDS		9

struct record {
	enum { SWITCH, WAKEUP, LOST } type;
	int		cpu, tid, other;
	/* What a switch leaves @tid in. */
	enum wall_state	state;
	u64		time, nr_lost;
};

/* The truth, which is counted tick by tick. */
static struct {
	u8	states[NR_TICKS][NR_TIDS];
	u64	time[NR_TIDS][WALL__NR_STATES];
	u64	by_waker[NR_TIDS][NR_TIDS], by_preemptor[NR_TIDS][NR_TIDS];
	u64	waits[NR_TICKS], nr_wakeups, longest_wait, nr_lost;
} truth;

static struct {
	enum wall_state	state;
	int		cpu, since;
} threads[NR_TIDS];

static int running[CPUS];
static u64 nr_lost[CPUS];
static bool loses_records;
static struct record records[NR_TICKS];
static size_t nr_records;

static struct wall_timeline timeline;
static struct hashmap histories;
static struct wall_sums sums;
static struct gaps gaps;

/* A CPU loses its records for 300 ticks in every 4000. Those of two CPUs overlap. */
static void emit(struct record record, int tick)
{
	record.time = START + tick * TICK;
	if (loses_records && (tick + record.cpu * record.cpu * 200) % 4000 > 3700) {
		nr_lost[record.cpu]++;
		truth.nr_lost++;
		return;
	}
	CHECK(nr_records + 2 <= ARRAY_SIZE(records));
	records[nr_records++] = record;
	if (nr_lost[record.cpu])
		records[nr_records++] = (struct record){
			LOST, record.cpu, .time = record.time, .nr_lost = nr_lost[record.cpu],
		};
	nr_lost[record.cpu] = 0;
}

static void enter(int tid, enum wall_state state, int tick)
{
	u64 ns = (tick - threads[tid].since) * TICK;

	if (tid && threads[tid].state == WALL__WOKEN && ns)
		truth.waits[truth.nr_wakeups++] = ns;
	if (tid && threads[tid].state != WALL__RUNNING)
		truth.longest_wait = max(truth.longest_wait, ns);
	threads[tid].state = state;
	threads[tid].since = tick;
}

/* Gives the CPU to the thread that has waited longest for it. */
static void schedule(int cpu, int tick)
{
	static const enum wall_state reasons[] = { WALL__SLEEP, WALL__IO, WALL__PREEMPTED };
	u32 luck = unit__random(100);
	int prev = running[cpu], next = 0;

	for (int tid = 1; tid < NR_TIDS; tid++) {
		if (wall_state__is_runnable(threads[tid].state) && threads[tid].cpu == cpu &&
		    (!next || threads[tid].since < threads[next].since))
			next = tid;
	}
	if (prev ? luck > 2 || (luck == 2 && !next) : !next)
		return;
	enter(prev, reasons[prev ? luck : 0], tick);
	emit((struct record){ SWITCH, cpu, prev, next, threads[prev].state, 0, 0 }, tick);
	enter(next, WALL__RUNNING, tick);
	running[cpu] = next;
}

static void wake(int tid, int tick)
{
	int cpu = (int)unit__random(CPUS);

	truth.by_waker[tid][running[cpu]] += (tick - threads[tid].since) * TICK;
	emit((struct record){ .type = WAKEUP, .cpu = cpu, .tid = tid, .other = running[cpu] },
	     tick);
	enter(tid, WALL__WOKEN, tick);
	threads[tid].cpu = (int)unit__random(CPUS);
}

/* All threads begin as woken. For the last ticks none is woken, so that all end blocked. */
static void simulate(bool loses)
{
	loses_records = loses;
	for (int tid = 1; tid < NR_TIDS; tid++) {
		threads[tid].state = WALL__WOKEN;
		threads[tid].cpu = tid % CPUS;
	}
	for (int tick = 0; tick < NR_TICKS; tick++) {
		for (int cpu = 0; cpu < CPUS && tick; cpu++)
			schedule(cpu, tick);
		for (int tid = 1; tid < NR_TIDS; tid++) {
			if (wall_state__is_blocked(threads[tid].state) &&
			    threads[tid].since < tick &&
			    tick < NR_TICKS - 1000 && !unit__random(60))
				wake(tid, tick);
			truth.states[tick][tid] = threads[tid].state;
			truth.time[tid][threads[tid].state] += TICK;
			if (wall_state__is_runnable(threads[tid].state))
				truth.by_preemptor[tid][running[threads[tid].cpu]] += TICK;
		}
	}
	for (int tid = 1; tid < NR_TIDS; tid++) {
		CHECK(wall_state__is_blocked(threads[tid].state));
		enter(tid, WALL__EXITED, NR_TICKS);
	}
}

/* Every span must be true in each of its ticks, or else be unknown. */
static void check_span(void *ctx, const struct wall_span *span)
{
	for (u64 time = span->start; time < span->end && span->state != WALL__UNKNOWN; time += TICK)
		CHECK_EQ(span->state, truth.states[(time - START) / TICK][span->thread->tid]);
	wall_sums__add_span(ctx, span);
}

static struct wall_thread *thread_of(int tid)
{
	return wall_timeline__thread(&timeline, tid);
}

static const struct wall_thread *thread_or_idle(int tid)
{
	return tid ? thread_of(tid) : &wall_idle;
}

static void read_record(const struct record *in)
{
	struct wall_cpu_history *history = idmap__find_or_add(&histories, in->cpu,
							      sizeof(*history));

	if (in->type == WAKEUP)
		wall_timeline__wake(&timeline, thread_of(in->tid), in->time,
				    thread_or_idle(in->other));
	if (in->type != SWITCH)
		return;
	wall_cpu_history__switch(history, in->time, thread_or_idle(in->tid),
				 thread_or_idle(in->other));
	if (in->tid)
		wall_timeline__switch_out(&timeline, thread_of(in->tid), in->time, in->cpu,
					  in->state, NULL);
	if (in->other)
		wall_timeline__switch_in(&timeline, thread_of(in->other), in->time, in->cpu);
}

static void begin_reading(enum wall_view view, wall_span_fn *take)
{
	idmap__init(&histories);
	wall_sums__init(&sums, view, &histories);
	wall_timeline__init(&timeline, &gaps, take, &sums);
	timeline.since = START;
	timeline.records_all = true;
	timeline.has_wakeups = true;
}

static void read_records(enum wall_view view)
{
	begin_reading(view, check_span);
	for (int tid = 1; tid < NR_TIDS; tid++)
		wall_timeline__begin(&timeline, tid, START, WALL__WOKEN, NULL);
	for (size_t i = 0; i < nr_records; i++)
		read_record(&records[i]);
	wall_timeline__pause(&timeline, START + NR_TICKS * TICK);
	wall_sums__finish(&sums);
	CHECK_EQ(sums.nr_threads, NR_TIDS - 1);
}

static void end_reading(void)
{
	wall_sums__exit(&sums);
	wall_timeline__exit(&timeline);
	idmap__free(&histories);
}

UNIT_TEST(wall_time_in_each_state)
{
	simulate(false);
	read_records(VIEW__THREAD);
	for (int tid = 1; tid < NR_TIDS; tid++) {
		for (int state = 0; state < WALL__NR_STATES; state++)
			CHECK_EQ(thread_of(tid)->time[state], truth.time[tid][state]);
	}
	end_reading();
}

UNIT_TEST(wall_lost_time_is_unknown_and_the_rest_true)
{
	struct wall_lost lost = {};

	simulate(true);
	idmap__init(&lost.rings);
	for (const struct record *in = records; in < records + nr_records; in++) {
		if (in->type == LOST)
			wall_lost__add(&lost, in->cpu, false, in->time, in->nr_lost);
		else
			wall_lost__note_record(&lost, in->cpu, false, in->time);
		wall_lost__add_total(&lost, in->cpu, in->nr_lost);
	}
	/* One ring is still full at the end. */
	CHECK(nr_lost[0] + nr_lost[1] + nr_lost[2] > 0);
	for (int cpu = 0; cpu < CPUS; cpu++)
		wall_lost__add_total(&lost, cpu, nr_lost[cpu]);
	wall_lost__finish(&lost);
	CHECK_EQ(lost.nr, truth.nr_lost);

	gaps = lost.gaps;
	read_records(VIEW__THREAD);
	for (int tid = 1; tid < NR_TIDS; tid++) {
		u64 unknown = thread_of(tid)->time[WALL__UNKNOWN] / TICK;

		CHECK_EQ(wall_thread__lifetime(thread_of(tid)), NR_TICKS * TICK);
		CHECK(unknown > NR_TICKS / 10 && unknown < NR_TICKS * 3 / 10);
	}
	end_reading();
	idmap__free(&lost.rings);
	free(gaps.all);
}

/* It leaves CPU 1 and gets CPU 0, each within a gap. CPU 1's gap comes first. */
UNIT_TEST(wall_running_time_ends_at_the_gap_of_its_own_cpu)
{
	struct wall_thread *thread;

	CHECK(gaps__add(&gaps, (struct gap){ START + 10, START + 50, .cpu = 1 }));
	CHECK(gaps__add(&gaps, (struct gap){ START + 40, START + 60, .cpu = 0 }));
	gaps__sort(&gaps);
	begin_reading(VIEW__THREAD, wall_sums__add_span);
	thread = wall_timeline__begin(&timeline, 1, START, WALL__WOKEN, NULL);
	wall_timeline__switch_in(&timeline, thread, START, 1);
	wall_timeline__switch_out(&timeline, thread, START + 70, 0, WALL__EXITED, NULL);
	CHECK_EQ(thread->time[WALL__RUNNING], 10);
	CHECK_EQ(thread->time[WALL__UNKNOWN], 60);
	end_reading();
	free(gaps.all);
}

/* The rows with a waker or a preemptor must add up to @want, and come with the longest first. */
static void check_rows(enum wall_view view, u64 want[NR_TIDS][NR_TIDS])
{
	u64 got[NR_TIDS][NR_TIDS] = {};

	read_records(view);
	for (size_t i = 0; i < sums.nr_rows; i++) {
		const struct wall_row *row = sums.rows[i];

		CHECK(!i || row->ns <= sums.rows[i - 1]->ns);
		if (row->key.other)
			got[row->key.thread->tid][row->key.other->tid] += row->ns;
	}
	CHECK(!memcmp(got, want, sizeof(got)));
	end_reading();
}

UNIT_TEST(wall_wakers_and_preemptors)
{
	simulate(false);
	check_rows(VIEW__WAKER, truth.by_waker);
	check_rows(VIEW__PREEMPTOR, truth.by_preemptor);
}

static int compare_u64(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

UNIT_TEST(wall_percentiles_and_longest_waits)
{
	simulate(false);
	read_records(VIEW__WAIT);
	CHECK_EQ(sums.nr_wakeups, truth.nr_wakeups);
	qsort(truth.waits, truth.nr_wakeups, sizeof(u64), compare_u64);
	for (unsigned int percent = 1; percent <= 100; percent++) {
		u64 want = truth.waits[DIV_ROUND_UP(truth.nr_wakeups * percent, 100) - 1];
		u64 got = wall_sums__wake_to_run(&sums, percent);

		CHECK(got >= want && got <= want + (percent < 100 ? want / 64 : 0));
	}
	CHECK_EQ(sums.longest[0].end - sums.longest[0].start, truth.longest_wait);
	for (const struct wall_span *span = sums.longest + 1; span < sums.longest + WALL_LONGEST;
	     span++)
		CHECK(span->thread && span->end - span->start <= span[-1].end - span[-1].start);
	end_reading();
}

static void add_part(void *by_tid, const struct wall_span *span __maybe_unused,
		     const struct wall_thread *other, u64 ns)
{
	((u64 *)by_tid)[other ? other->tid : 0] += ns;
}

UNIT_TEST(wall_cpu_history_with_switches_missing)
{
	static const struct wall_thread waiter = { .tid = 1 }, a = { .tid = 2 }, b = { .tid = 3 };
	static struct wall_cpu_history history;
	struct wall_span wait = { .start = 100, .end = 300 };
	u64 by_tid[4] = {}, long_wait[4] = {};

	/* The file lacks the switch from a to b, so each gets half. */
	wall_cpu_history__switch(&history, 100, &waiter, &a);
	wall_cpu_history__switch(&history, 300, &b, &a);
	wall_cpu_history__split(&history, &wait, add_part, by_tid);
	CHECK(by_tid[a.tid] == 100 && by_tid[b.tid] == 100 && !by_tid[0]);

	/* Of a wait that is longer than the history, the start has no preemptor. */
	for (int i = 0; i < 2 * WALL_HISTORY_LENGTH; i++)
		wall_cpu_history__switch(&history, ++wait.end, i % 2 ? &b : &a, i % 2 ? &a : &b);
	wait.end++;
	wall_cpu_history__split(&history, &wait, add_part, long_wait);
	CHECK_EQ(long_wait[a.tid], WALL_HISTORY_LENGTH / 2);
	CHECK_EQ(long_wait[b.tid], WALL_HISTORY_LENGTH / 2);
	CHECK_EQ(long_wait[0], wait.end - wait.start - WALL_HISTORY_LENGTH);
}

static struct wall_thread *run_for(int tid, const char *comm, u64 ns)
{
	struct wall_thread *thread = wall_timeline__begin(&timeline, tid, START, WALL__RUNNING,
							  NULL);

	thread->comm = comm;
	wall_timeline__switch_out(&timeline, thread, START + ns, 0, WALL__EXITED, NULL);
	return thread;
}

/* The rows' table is keyed by pointers, which differ from run to run. */
UNIT_TEST(wall_order_of_equal_rows_does_not_depend_on_addresses)
{
	static const char names[200][2];
	size_t order[2][100];

	for (size_t run = 0; run < 2; run++) {
		begin_reading(VIEW__STACK, wall_sums__add_span);
		for (int i = 0; i < 100; i++)
			run_for(1 + i, names[100 * run + i], 1000);
		wall_sums__finish(&sums);
		CHECK_EQ(sums.nr_rows, 100);
		for (int i = 0; i < 100; i++)
			order[run][i] = sums.rows[i]->key.comm - names[100 * run];
		end_reading();
	}
	CHECK(!memcmp(order[0], order[1], sizeof(order[0])));
}

UNIT_TEST(wall_samples_share_out_the_running_time)
{
	static const struct wall_stack hot, cold;
	static const char pool[] = "pool";
	struct wall_thread *first, *second;

	begin_reading(VIEW__STACK, wall_sums__add_span);
	first = run_for(1, pool, 4000);
	second = run_for(2, pool, 500);
	run_for(3, "unsampled", 70);
	for (int i = 0; i < 4; i++)
		wall_sums__add_sample(&sums, first, i ? &hot : &cold);
	wall_sums__add_sample(&sums, second, &hot);
	wall_sums__finish(&sums);

	CHECK_EQ(sums.nr_rows, 3);
	CHECK(sums.rows[0]->key.stack == &hot && sums.rows[0]->key.comm == pool);
	CHECK(sums.rows[0]->ns == 3500 && sums.rows[0]->count == 4);
	CHECK(sums.rows[1]->key.stack == &cold && sums.rows[1]->ns == 1000);
	CHECK(!sums.rows[2]->key.stack && sums.rows[2]->ns == 70);
	CHECK(sums.threads[0] == first && sums.threads[1] == second);
	end_reading();
}
