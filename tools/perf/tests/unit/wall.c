// SPDX-License-Identifier: GPL-2.0
/* perf wall's timeline and sums, against a simulated scheduler whose every tick is known. */
#include <linux/kernel.h>
#include "tests/unit/unit.h"
#include "wall/alloc.h"
#include "wall/lost-records.h"
#include "wall/sums.h"
#include "wall/timeline.h"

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
	/* For a tick in which a thread is blocked: who later wakes it, or 0. */
	u8	wakers[NR_TICKS][NR_TIDS];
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
static struct wall_cpu_histories histories;
static struct wall_sums sums;
static struct gaps gaps;
static size_t path_limit = WALL_PATH_SPANS;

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
		if (wall_state__is_queued(threads[tid].state) && threads[tid].cpu == cpu &&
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

	for (int past = threads[tid].since; past < tick; past++)
		truth.wakers[past][tid] = running[cpu];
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
			if (wall_state__is_queued(threads[tid].state))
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
	if (in->type == WAKEUP)
		wall_timeline__wake(&timeline, thread_of(in->tid), in->time,
				    thread_or_idle(in->other), 0);
	if (in->type != SWITCH)
		return;
	wall_cpu_histories__switch(&histories, in->cpu, in->time, thread_or_idle(in->tid),
				   thread_or_idle(in->other));
	if (in->tid)
		wall_timeline__switch_out(&timeline, thread_of(in->tid), in->time, in->cpu,
					  in->state, NULL);
	if (in->other)
		wall_timeline__switch_in(&timeline, thread_of(in->other), in->time, in->cpu, 0);
}

static void begin_reading(enum wall_view view, wall_span_fn *take)
{
	histories = (struct wall_cpu_histories){};
	wall_sums__init(&sums, (struct wall_question){ .view = view }, &histories);
	wall_timeline__init(&timeline, &gaps, take, &sums);
	timeline.since = START;
	timeline.records_all = true;
	timeline.has_wakeups = true;
}

static void read_records(enum wall_view view)
{
	begin_reading(view, check_span);
	sums.paths.limit = path_limit;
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
	wall_cpu_histories__exit(&histories);
}

UNIT_TEST(wall_time_in_each_state)
{
	simulate(false);
	read_records(VIEW__THREAD);
	for (int tid = 1; tid < NR_TIDS; tid++) {
		for (int state = 0; state < WALL__NR_STATES; state++)
			CHECK_EQ(thread_of(tid)->totals.time[state], truth.time[tid][state]);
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
		u64 unknown = thread_of(tid)->totals.time[WALL__UNKNOWN] / TICK;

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
	wall_timeline__switch_in(&timeline, thread, START, 1, 0);
	wall_timeline__switch_out(&timeline, thread, START + 70, 0, WALL__EXITED, NULL);
	CHECK_EQ(thread->totals.time[WALL__RUNNING], 10);
	CHECK_EQ(thread->totals.time[WALL__UNKNOWN], 60);
	end_reading();
	free(gaps.all);
}

/* The rows with a waker or a preemptor must add up to @want, and come with the longest first. */
static void check_rows(enum wall_view view, u64 want[NR_TIDS][NR_TIDS])
{
	u64 got[NR_TIDS][NR_TIDS] = {};

	read_records(view);
	for (size_t i = 0; i < sums.rows.nr; i++) {
		const struct wall_row *row = sums.rows.all[i];

		CHECK(!i || row->ns <= sums.rows.all[i - 1]->ns);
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

/* Each thread's blocked time, by who was doing what at the end of its path, to within @error. */
static void check_paths(u64 error)
{
	static s64 excess[NR_TIDS][NR_TIDS][WALL__NR_STATES];
	u64 by_others = 0;

	memset(excess, 0, sizeof(excess));
	for (int tick = 0; tick < NR_TICKS; tick++) {
		for (int tid = 1, end; tid < NR_TIDS; tid++) {
			for (end = tid; truth.wakers[tick][end];)
				end = truth.wakers[tick][end];
			if (wall_state__is_blocked(truth.states[tick][tid]))
				excess[tid][end][truth.states[tick][end]] -= TICK;
		}
	}
	read_records(VIEW__PATH);
	for (size_t i = 0; i < sums.rows.nr; i++) {
		const struct wall_key *key = &sums.rows.all[i]->key;

		excess[key->thread->tid][(key->end ?: key->thread)->tid][key->state] +=
			(s64)sums.rows.all[i]->ns;
		by_others += key->via ? sums.rows.all[i]->ns : 0;
	}
	for (size_t i = 0; i < sizeof(excess) / sizeof(s64); i++)
		CHECK((u64)llabs(((s64 *)excess)[i]) <= error);
	CHECK(by_others > NR_TICKS * TICK / 10);
	end_reading();
}

UNIT_TEST(wall_paths_are_exact_while_they_fit)
{
	simulate(false);
	check_paths(0);
}

UNIT_TEST(wall_paths_on_a_grid)
{
	simulate(false);
	path_limit = 3000;
	check_paths(NR_TICKS * TICK * 6 / 100);
}

static int compare_u64(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

UNIT_TEST(wall_percentiles_and_longest_waits)
{
	const struct wall_span *longest = sums.waits.longest;

	simulate(false);
	read_records(VIEW__WAIT);
	CHECK_EQ(sums.waits.nr_wakeups, truth.nr_wakeups);
	qsort(truth.waits, truth.nr_wakeups, sizeof(u64), compare_u64);
	for (unsigned int percent = 1; percent <= 100; percent++) {
		u64 want = truth.waits[DIV_ROUND_UP(truth.nr_wakeups * percent, 100) - 1];
		u64 got = wall_waits__wake_to_run(&sums.waits, percent);

		CHECK(got >= want && got <= want + (percent < 100 ? want / 64 : 0));
	}
	CHECK_EQ(wall_span__length(longest), truth.longest_wait);
	for (int i = 1; i < WALL_LONGEST; i++)
		CHECK(longest[i].thread &&
		      wall_span__length(&longest[i]) <= wall_span__length(&longest[i - 1]));
	end_reading();
}

static void add_part(void *by_tid, const struct wall_span *span __maybe_unused,
		     const struct wall_thread *other, u64 ns)
{
	((u64 *)by_tid)[other ? other->tid : 0] += ns;
}

static struct wall_thread waiter = { .tid = 1 }, hog = { .tid = 2 }, napper = { .tid = 3 };

UNIT_TEST(wall_cpu_history_with_switches_missing)
{
	struct wall_span wait = { &waiter, .start = 100, .end = 300 };
	u64 by_tid[4] = {}, long_wait[4] = {};

	/* The file lacks the switch from the one to the other, so each gets half. */
	histories.parts_left = ~0ULL;
	wall_cpu_histories__switch(&histories, 0, 100, &waiter, &hog);
	wall_cpu_histories__switch(&histories, 0, 300, &napper, &hog);
	wall_cpu_histories__split(&histories, &wait, add_part, by_tid);
	CHECK(by_tid[hog.tid] == 100 && by_tid[napper.tid] == 100 && !by_tid[0]);

	/* Of a wait that is longer than the history, the start has no preemptor. */
	for (int i = 0; i < 2 * WALL_HISTORY_LENGTH; i++)
		wall_cpu_histories__switch(&histories, 0, ++wait.end, i % 2 ? &napper : &hog,
					   i % 2 ? &hog : &napper);
	wait.end++;
	wall_cpu_histories__split(&histories, &wait, add_part, long_wait);
	CHECK_EQ(long_wait[hog.tid], WALL_HISTORY_LENGTH / 2);
	CHECK_EQ(long_wait[napper.tid], WALL_HISTORY_LENGTH / 2);
	CHECK_EQ(long_wait[0], wait.end - wait.start - WALL_HISTORY_LENGTH);
	wall_cpu_histories__exit(&histories);
}

/* The hog has 9 parts in 10, to a rhythm. With no parts left, waits are only probed. */
UNIT_TEST(wall_probes_of_long_queues_are_fair)
{
	u64 by_tid[4] = {}, time = 1000;

	for (int round = 0; round < 1000; round++) {
		struct wall_span wait = { &waiter, .start = time };

		for (int i = 0; i < 2 * WALL_SPLIT_PROBES; i++, time += 1000) {
			wall_cpu_histories__switch(&histories, 0, time, &napper, &hog);
			wall_cpu_histories__switch(&histories, 0, time + 900, &hog, &napper);
		}
		wait.end = time;
		wall_cpu_histories__split(&histories, &wait, add_part, by_tid);
	}
	CHECK_EQ(by_tid[hog.tid] + by_tid[napper.tid], time - 1000);
	CHECK(by_tid[napper.tid] > time * 8 / 100 && by_tid[napper.tid] < time * 12 / 100);
	wall_cpu_histories__exit(&histories);
}

UNIT_TEST(wall_a_moved_thread_waits_for_each_cpu_in_turn)
{
	struct wall_span wait = { &waiter, WALL__PREEMPTED, .cpu = 1, .start = 100, .end = 1000 };
	u64 by_tid[4] = {};

	histories.is_exact = true;
	waiter.now = wait;
	wall_cpu_histories__switch(&histories, 1, 10, &hog, &wall_idle);
	wall_cpu_histories__switch(&histories, 0, 100, &waiter, &hog);
	wall_timeline__move(&waiter, 400, 0);
	wall_cpu_histories__switch(&histories, 1, 1000, &napper, &waiter);
	wall_cpu_histories__split(&histories, &wait, add_part, by_tid);
	CHECK(by_tid[hog.tid] == 300 && by_tid[napper.tid] == 600 && !by_tid[0]);
	wall_cpu_histories__exit(&histories);
	free(waiter.moves);
}

/* A sample with @stack comes at the end of each 1000 ns but the first, which has @first. */
static struct wall_thread *run_for(int tid, const char *comm, u64 ns,
				   const struct wall_stack *first, const struct wall_stack *stack)
{
	struct wall_thread *thread = wall_timeline__begin(&timeline, tid, START, WALL__RUNNING,
							  NULL);

	thread->comm = comm;
	for (u64 time = 1000; time <= ns; time += 1000)
		wall_timeline__sample(&timeline, thread, START + time, time > 1000 ? stack : first,
				      1000);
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
			run_for(1 + i, names[100 * run + i], 1000, NULL, NULL);
		wall_sums__finish(&sums);
		CHECK_EQ(sums.rows.nr, 100);
		for (int i = 0; i < 100; i++)
			order[run][i] = sums.rows.all[i]->key.comm - names[100 * run];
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
	first = run_for(1, pool, 4000, &cold, &hot);
	second = run_for(2, pool, 1500, &hot, NULL);
	run_for(3, "unsampled", 70, NULL, NULL);
	wall_sums__finish(&sums);

	CHECK_EQ(sums.rows.nr, 3);
	CHECK(sums.rows.all[0]->key.stack == &hot && sums.rows.all[0]->key.comm == pool);
	CHECK(sums.rows.all[0]->ns == 4400 && sums.rows.all[0]->count == 4);
	CHECK(sums.rows.all[1]->key.stack == &cold && sums.rows.all[1]->ns == 1100);
	CHECK(!sums.rows.all[2]->key.stack && sums.rows.all[2]->ns == 70);
	CHECK(sums.threads[0] == first && sums.threads[1] == second);
	end_reading();
}

/* Waits of very different lengths take turns. Each gets a stack as BPF would give it. */
UNIT_TEST(wall_sampled_stacks_get_their_true_shares)
{
	static const u64 lengths[] = { 5000, 80000, 700000, 3000000 }, often[] = { 300, 20, 2, 1 };
	static const struct wall_stack stacks[ARRAY_SIZE(lengths)];
	const u32 period = 1000000;
	u64 time = START, all = 0;
	struct wall_thread *thread;

	begin_reading(VIEW__STACK, wall_sums__add_span);
	timeline.is_packed = true;
	thread = wall_timeline__begin(&timeline, 1, START, WALL__RUNNING, NULL);
	for (size_t i = 0; time < START + 10000000000ULL; i = (i + 1) % ARRAY_SIZE(lengths)) {
		for (u64 nr = 0; nr < often[i]; nr++) {
			u32 weight = lengths[i] >= period ? SCHED_WEIGHT_OWN :
				     unit__random(period) < lengths[i] ? period : 0;

			wall_timeline__switch_out(&timeline, thread, time, 0, WALL__SLEEP, NULL);
			time += lengths[i];
			wall_timeline__wake(&timeline, thread, time, &wall_interrupt, weight);
			wall_timeline__switch_in(&timeline, thread, time, 0, 0);
			if (weight)
				wall_timeline__wait_stack(&timeline, thread, &stacks[i]);
		}
	}
	wall_timeline__pause(&timeline, time);
	wall_sums__finish(&sums);
	CHECK_EQ(sums.rows.nr, ARRAY_SIZE(lengths));
	for (size_t i = 0; i < sums.rows.nr; i++) {
		const struct wall_row *row = sums.rows.all[i];
		size_t which = row->key.stack - stacks;
		double share = (double)(lengths[which] * often[which]) / 7500000;

		CHECK(llabs((s64)row->ns - (s64)(share * (double)(time - START))) < 150000000);
		all += row->ns;
	}
	CHECK(llabs((s64)(all - (time - START))) < 4);
	end_reading();
}
