// SPDX-License-Identifier: GPL-2.0
/* The tracker and the parallelism counts, against machines whose every tick is known. */
#include <linux/kernel.h>
#include <math.h>
#include <stdlib.h>
#include "latency/lost-time.h"
#include "latency/tracker.h"
#include "tests/unit/unit.h"

#define START		1000000000ULL
#define TICK		10000ULL
#define NR_TICKS	8000
#define PERIOD_TICKS	25
#define PERIOD		(PERIOD_TICKS * TICK)
#define MAX_CPUS	256
#define NR_SCOPES	2
#define CYCLES_PER_NS	3

static const int machine_sizes[] = { 4, 7, 64, MAX_CPUS };

enum source { FROM_SWITCHES, FROM_CLOCK, FROM_CYCLES };

struct record {
	enum { SAMPLE, SWITCH_IN, SWITCH_OUT, LOST } type;
	u32	cpu, tid, nr_lost;
	u64	time;
};

/* A thread's scope is its tid modulo NR_SCOPES. Those with a tid of 2 or 3 are main threads. */
static u16 running[NR_TICKS][MAX_CPUS];
static u32 true_counts[NR_TICKS][NR_SCOPES];
static struct record records[NR_TICKS * MAX_CPUS / 8];
static size_t nr_records, nr_gaps;

struct result {
	u64	nr_samples, nr_exact, running_ticks, gap_ticks;
	/* Of all samples' parallelism. */
	u64	sum, true_sum;
	/* The main thread's percentage of each scope's wall time, by the samples' weights. */
	double	main_share[NR_SCOPES], uncertain;
};

static struct scoped_tid who_is(u32 tid)
{
	return (struct scoped_tid){ tid, tid % NR_SCOPES };
}

static bool is_main(u32 tid)
{
	return tid / NR_SCOPES == 1;
}

static void run(int cpu, int from, int to, int tid)
{
	for (int tick = from; tick < min(to, NR_TICKS - 1); tick++) {
		running[tick][cpu] = tid;
		true_counts[tick][tid % NR_SCOPES]++;
	}
}

static void clear_schedule(void)
{
	memset(running, 0, sizeof(running));
	memset(true_counts, 0, sizeof(true_counts));
}

/* Each scope has half of the CPUs, and is by turns serial, parallel and sometimes idle. */
static void schedule_phases(int nr_cpus)
{
	clear_schedule();
	for (int scope = 0; scope < NR_SCOPES; scope++) {
		int own = nr_cpus / NR_SCOPES, first = scope * own;

		for (int tick = 0; tick < NR_TICKS; tick += unit__random(3) ? 0 : 300) {
			int middle = tick + 200 + (int)unit__random(400);
			int end = middle + 200 + (int)unit__random(400);

			run(first + (int)unit__random(own), tick, middle, NR_SCOPES + scope);
			for (int i = own - 1 - (int)unit__random(own / 2); i >= 0; i--)
				run(first + i, middle, end, (2 + i) * NR_SCOPES + scope);
			tick = end;
		}
	}
}

/* Threads of both scopes take turns on every CPU, many of them shorter than a period. */
static void schedule_turns(int nr_cpus)
{
	clear_schedule();
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		for (int tick = 0, end; tick < NR_TICKS; tick = end) {
			end = tick + 1 + (int)unit__random(100);
			if (unit__random(3))
				run(cpu, tick, end, 4 * (cpu + 1) + (int)unit__random(4));
		}
	}
}

static void append(struct record record)
{
	CHECK(nr_records < ARRAY_SIZE(records));
	records[nr_records++] = record;
}

/* Each CPU that loses records does so for 3 ms in every 20, at a time of its own. */
static void emit(struct record record, bool loses, u32 *nr_lost)
{
	u64 tick = (record.time - START) / TICK;

	if (loses && tick > 100 && (tick + record.cpu * 377ULL) % 2000 < 300) {
		(*nr_lost)++;
		return;
	}
	if (*nr_lost)
		append((struct record){ LOST, record.cpu, 0, *nr_lost, record.time });
	*nr_lost = 0;
	append(record);
}

static void record_schedule(u32 nr_cpus, enum source source, bool loses)
{
	u32 nr_lost[MAX_CPUS] = {};

	nr_records = 0;
	for (int tick = 0; tick < NR_TICKS; tick++) {
		u64 time = START + tick * TICK;

		for (u32 cpu = 0; cpu < nr_cpus && source == FROM_SWITCHES; cpu++) {
			u32 prev = tick ? running[tick - 1][cpu] : 0, next = running[tick][cpu];

			if (prev && prev != next)
				emit((struct record){ SWITCH_OUT, cpu, prev, 0, time }, loses,
				     &nr_lost[cpu]);
			if (next && prev != next)
				emit((struct record){ SWITCH_IN, cpu, next, 0, time }, loses,
				     &nr_lost[cpu]);
		}
		for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
			struct record sample = { SAMPLE, cpu, running[tick][cpu], 0, time + 1 };

			if (sample.tid && (tick + cpu * 7) % PERIOD_TICKS == 0)
				emit(sample, loses, &nr_lost[cpu]);
		}
	}
}

static void read_record(struct tracker *tracker, struct lost_time *lost, enum source source,
			const struct record *in)
{
	const struct gap *gap;

	for (; (gap = lost_time__take_gap(lost, in->time)); nr_gaps++)
		tracker__gap(tracker, gap->cpu, gap->start, gap->end, gap->nr_lost);
	if (in->type == LOST) {
		tracker__reset(tracker, in->time);
		lost_time__read_lost(lost, in->cpu, in->time, in->nr_lost);
	} else if (in->type == SWITCH_IN) {
		tracker__switch_in(tracker, in->cpu, in->time, who_is(in->tid));
	} else if (in->type == SWITCH_OUT) {
		tracker__switch_out(tracker, in->cpu, in->time, who_is(in->tid));
	} else if (source == FROM_CYCLES) {
		tracker__cycles(tracker, in->cpu, in->time, who_is(in->tid),
				PERIOD * CYCLES_PER_NS);
	} else {
		tracker__sample(tracker, in->cpu, in->time, who_is(in->tid), PERIOD);
	}
	lost_time__read(lost, in->cpu, in->time);
}

static void preview_from(struct lost_time *lost, size_t first)
{
	lost_time__begin_preview(lost);
	for (const struct record *in = records + first; in < records + nr_records; in++)
		CHECK(lost_time__preview(lost, in->cpu, in->time, in->nr_lost));
	gaps__sort(&lost->gaps);
}

/* As perf report does it: the tracker has the records some periods before they are weighed. */
static struct result measure(u32 nr_cpus, enum source source, bool loses)
{
	double weights[NR_SCOPES][2] = {};
	struct result result = {};
	struct tracker tracker;
	struct lost_time lost;
	size_t ahead = 0;

	record_schedule(nr_cpus, source, loses);
	tracker__init(&tracker, source == FROM_SWITCHES, PERIOD);
	CHECK(lost_time__init(&lost, nr_cpus, PERIOD));
	lost.first_time = START;
	nr_gaps = 0;
	for (const struct record *in = records; in < records + nr_records; in++) {
		u32 nr, scope = in->tid % NR_SCOPES;

		if ((in - records) % (nr_records / 5 + 1) == 0)
			preview_from(&lost, ahead);
		while (ahead < nr_records &&
		       records[ahead].time <= in->time + LOOKAHEAD_PERIODS * PERIOD)
			read_record(&tracker, &lost, source, &records[ahead++]);
		if (in->type != SAMPLE)
			continue;
		nr = tracker__parallelism(&tracker, in->cpu, in->time, who_is(in->tid));
		CHECK(nr >= 1 && nr <= nr_cpus);
		result.nr_samples++;
		result.nr_exact += nr == true_counts[(in->time - START) / TICK][scope];
		result.sum += nr;
		result.true_sum += true_counts[(in->time - START) / TICK][scope];
		weights[scope][is_main(in->tid)] += 1.0 / nr;
	}
	tracker__finish(&tracker, lost.last_time);
	CHECK(!tracker.counts.out_of_memory);
	/* No gap is taken twice. One before a CPU's first record has no known start. */
	CHECK(nr_gaps <= lost.nr_resets && nr_gaps + nr_cpus >= lost.nr_resets);
	for (int i = 0; i < NR_SCOPES; i++)
		result.main_share[i] = 100 * weights[i][1] / (weights[i][0] + weights[i][1]);
	result.running_ticks = tracker.counts.running_time / TICK;
	result.gap_ticks = tracker.counts.gap_time / TICK;
	result.uncertain = lost_time__uncertain_share(&lost);
	tracker__exit(&tracker);
	lost_time__exit(&lost);
	return result;
}

static u64 true_running_ticks(void)
{
	u64 nr = 0;

	for (int tick = 0; tick < NR_TICKS; tick++)
		nr += true_counts[tick][0] || true_counts[tick][1];
	return nr;
}

/* The worse scope's error, in percentage points. */
static double share_error(const struct result *result)
{
	double worst = 0;

	for (u32 scope = 0; scope < NR_SCOPES; scope++) {
		double serial = 0, busy = 0;

		for (int tick = 0; tick < NR_TICKS; tick++) {
			busy += true_counts[tick][scope] > 0;
			for (int cpu = 0; cpu < MAX_CPUS && true_counts[tick][scope] == 1; cpu++)
				serial += running[tick][cpu] == NR_SCOPES + scope;
		}
		worst = fmax(worst, fabs(result->main_share[scope] - 100 * serial / busy));
	}
	return worst;
}

UNIT_TEST(latency_from_switches_is_exact)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(machine_sizes); i++) {
		struct result result;

		(i % 2 ? schedule_turns : schedule_phases)(machine_sizes[i / 2]);
		result = measure(machine_sizes[i / 2], FROM_SWITCHES, false);
		CHECK(result.nr_samples > 400);
		CHECK_EQ(result.nr_exact, result.nr_samples);
		CHECK_EQ(result.running_ticks, true_running_ticks());
		CHECK(!result.gap_ticks && !result.uncertain);
	}
}

UNIT_TEST(latency_from_samples_keeps_short_phases)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(machine_sizes); i++) {
		struct result result;

		schedule_phases(machine_sizes[i / 2]);
		result = measure(machine_sizes[i / 2], i % 2 ? FROM_CYCLES : FROM_CLOCK, false);
		CHECK(share_error(&result) < 1);
		CHECK(result.nr_exact * 100 > result.nr_samples * 98);
		CHECK(labs((long)(result.running_ticks - true_running_ticks())) < NR_TICKS / 100);
	}
}

/* 15% of the records are lost. If CPUs in a gap were taken for idle, counts would lack as much. */
UNIT_TEST(latency_across_lost_records)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(machine_sizes); i++) {
		struct result result;

		schedule_phases(machine_sizes[i / 2]);
		result = measure(machine_sizes[i / 2], i % 2 ? FROM_SWITCHES : FROM_CLOCK, true);
		CHECK(result.sum * 100 > result.true_sum * 90);
		CHECK(result.sum * 100 < result.true_sum * 103);
		CHECK(share_error(&result) < (machine_sizes[i / 2] < 64 ? 6 : 3.5));
		/* Time in which all running threads were hidden counts as lost, and not as idle. */
		CHECK(result.running_ticks + result.gap_ticks > true_running_ticks() - 50);
		CHECK(result.uncertain > 0.3);
	}
}

/* One CPU's thread is sampled throughout, but its records are lost from 10 ms to 20 ms. */
UNIT_TEST(latency_lost_time_is_neither_running_nor_idle)
{
	struct tracker tracker;
	struct lost_time lost;

	nr_records = 0;
	for (u32 i = 0; i <= 160; i++) {
		if (i == 80)
			append((struct record){ LOST, 0, 0, 39, START + i * PERIOD });
		if (i <= 40 || i >= 80)
			append((struct record){ SAMPLE, 0, 5, 0, START + i * PERIOD });
	}
	tracker__init(&tracker, false, PERIOD);
	CHECK(lost_time__init(&lost, 1, PERIOD));
	lost.first_time = START;
	preview_from(&lost, 0);
	for (size_t i = 0; i < nr_records; i++)
		read_record(&tracker, &lost, FROM_CLOCK, &records[i]);
	tracker__finish(&tracker, lost.last_time);

	CHECK(tracker.counts.gap_time >= 38 * PERIOD && tracker.counts.gap_time <= 40 * PERIOD);
	CHECK(tracker.counts.running_time >= 120 * PERIOD);
	CHECK(tracker.counts.running_time <= 122 * PERIOD);
	CHECK_EQ(lost.nr_resets, 1);
	CHECK(fabs(lost_time__uncertain_share(&lost) - 0.25) < 0.01);
	tracker__exit(&tracker);
	lost_time__exit(&lost);
}

/* Runs are added in any order, and may overlap on a CPU or show a thread on two. */
UNIT_TEST(latency_counts_take_each_thread_and_cpu_once)
{
	enum { CPUS = 6, NR_TIDS = 9, LENGTH = 1000 };
	static u16 tids[LENGTH], cpus[LENGTH];
	struct cpu_scopes scopes[CPUS] = {};
	struct parallelism counts;

	parallelism__init(&counts);
	for (int i = 0; i < 150; i++) {
		u32 tid = 1 + unit__random(NR_TIDS), cpu = unit__random(CPUS);
		u32 start = unit__random(LENGTH - 60), end = start + 1 + unit__random(59);
		struct active_thread *thread = parallelism__get(&counts,
								(struct scoped_tid){ tid, 0 });

		parallelism__add(&counts, &scopes[cpu], thread, THREAD__STOPS, end, EXACT);
		parallelism__add(&counts, &scopes[cpu], thread, THREAD__STARTS, start, EXACT);
		parallelism__put(&counts, thread);
		for (; start < end; start++) {
			tids[start] |= 1 << tid;
			cpus[start] |= 1 << cpu;
		}
	}
	for (u32 time = 0; time < LENGTH; time++) {
		struct scoped_tid who = { 1 + unit__random(NR_TIDS), 0 };
		u32 cpu = unit__random(CPUS);

		CHECK_EQ(parallelism__count(&counts, time, who, &scopes[cpu], CPUS),
			 min(__builtin_popcount(tids[time] | 1 << who.tid),
			     __builtin_popcount(cpus[time] | 1 << cpu)));
	}
	CHECK(!hashmap__size(&counts.threads) && !hashmap__size(&counts.scopes));
	parallelism__exit(&counts);
	for (int i = 0; i < CPUS; i++)
		free(scopes[i].users);
}
