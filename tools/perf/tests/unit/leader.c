// SPDX-License-Identifier: GPL-2.0
/* The aligner against simulated rings, and the packing of events against a simulated PMU. */
#include <errno.h>
#include <linux/kernel.h>
#include "stat/leader/packing.h"
#include "ticks.h"
#include "unit.h"

#define NR_RINGS	256
#define NR_ROWS	600
#define STEP	1000000ULL
#define START	(7 * STEP + 123)

struct machine {
	struct sim_group	groups[NR_RINGS];
	int			nr;
	struct stat_cell	cells[NR_RINGS * NR_EVENTS];
	u8			marks[NR_RINGS * NR_EVENTS];
	struct leader_row	row;
};

static struct machine machine;

static void boot(int nr, u64 step, u64 ring_size)
{
	machine.nr = nr;
	machine.row = (struct leader_row){
		.nr = (size_t)nr * NR_EVENTS, .cells = machine.cells, .marks = machine.marks,
	};
	for (int i = 0; i < nr; i++)
		sim_group__init(&machine.groups[i], (size_t)i * NR_EVENTS, step, ring_size, START);
}

static void halt(void)
{
	for (int i = 0; i < machine.nr; i++)
		sim_group__exit(&machine.groups[i]);
}

static void make_row(u64 time)
{
	for (int i = 0; i < machine.nr; i++) {
		aligner__poll(&machine.groups[i].aligner);
		aligner__advance(&machine.groups[i].aligner, time);
		aligner__fill(&machine.groups[i].aligner, time, &machine.row);
		aligner__release(&machine.groups[i].aligner);
	}
}

static void run_until(struct sim_group *sim, u64 time)
{
	sim->ena = time - START;
	sim->run = sim->ena;
	sim->values[0] = sim->ena;
	sim->values[1] += unit__random(3);
	sim->values[2] += unit__random(1000);
}

/* What a cell must show: the counts of the row's own tick, or the reason for none. */
static struct {
	u64		value;
	enum tick_mark	mark;
} truth[NR_ROWS + 1][NR_RINGS];

static void simulate_tick(int cpu, int row, bool *throttled)
{
	/* Each CPU has a phase of its own, and an interrupt is late by up to 0.4 steps. */
	u64 time = START + row * STEP + cpu * STEP / 2 / NR_RINGS - STEP / 4 +
		   unit__random(STEP * 4 / 10);
	struct sim_group *sim = &machine.groups[cpu];
	enum tick_mark before = truth[row - 1][cpu].mark, mark = TICK__NO_MARK;
	u64 body[3] = { time };

	run_until(sim, time);
	if (*throttled && !unit__random(5))
		*throttled = !sim_group__write(sim, PERF_RECORD_UNTHROTTLE, body, sizeof(body));

	if (*throttled) {
		mark = TICK__THROTTLED;
	} else if (!before && cpu % 4 == 1 && !unit__random(20)) {
		mark = TICK__MISSED;
	} else {
		/* Only where the ring has room to spare. */
		if (cpu % 4 == 2 && !unit__random(40))
			*throttled = sim_group__write(sim, PERF_RECORD_THROTTLE, body,
						      sizeof(body));
		mark = sim_group__tick(sim, time) ? TICK__NO_MARK : TICK__LOST;
	}
	truth[row][cpu].mark = mark;
	truth[row][cpu].value = mark ? truth[row - 1][cpu].value : sim->values[2];
}

UNIT_TEST(leader_256_rings_with_wrap_skew_and_loss)
{
	static bool throttled[NR_RINGS];
	int nr_marked[TICK__NR_MARKS] = {}, next_row = 1;

	boot(NR_RINGS, STEP, 16384);
	for (int cpu = 3; cpu < NR_RINGS; cpu += 4) {
		machine.groups[cpu].size = 1024;
		machine.groups[cpu].aligner.ring.size = 1024;
	}

	for (int row = 1; row <= NR_ROWS; row++) {
		for (int cpu = 0; cpu < NR_RINGS; cpu++)
			simulate_tick(cpu, row, &throttled[cpu]);
		/* The reader comes at odd times, and too seldom for the small rings. */
		if (row - next_row < 60 && row < NR_ROWS && unit__random(12))
			continue;
		for (; next_row <= row; next_row++) {
			make_row(START + next_row * STEP);
			for (size_t cpu = 0; cpu < NR_RINGS; cpu++) {
				size_t cell = cpu * NR_EVENTS + 2;

				CHECK_EQ(machine.marks[cell], truth[next_row][cpu].mark);
				CHECK_EQ(machine.cells[cell].val, truth[next_row][cpu].value);
				CHECK_EQ(machine.cells[cell].ena, machine.cells[cell - 2].val);
				nr_marked[machine.marks[cell]]++;
			}
		}
	}
	for (int mark = TICK__MISSED; mark <= TICK__LOST; mark++)
		CHECK(nr_marked[mark] > 1000);

	/* The last row has all that is left. */
	for (int cpu = 0; cpu < NR_RINGS; cpu++) {
		struct sim_group *sim = &machine.groups[cpu];
		union sim_tick read = sim_group__read(sim, START + (NR_ROWS + 1) * STEP);

		CHECK(sim->page.data_head > 2 * sim->size);
		aligner__take_final(&sim->aligner, &read.tick);
		aligner__fill(&sim->aligner, read.tick.time, &machine.row);
		for (int i = 0; i < NR_EVENTS; i++) {
			CHECK_EQ(machine.cells[cpu * NR_EVENTS + i].val, sim->values[i]);
			CHECK_EQ(machine.marks[cpu * NR_EVENTS + i], TICK__NO_MARK);
		}
	}
	halt();
}

UNIT_TEST(leader_any_phase_fills_the_rows)
{
	int nr_missed[NR_RINGS] = {};

	boot(NR_RINGS, STEP, 4096);
	for (int row = 1; row <= NR_ROWS; row++) {
		for (int cpu = 0; cpu < NR_RINGS; cpu++) {
			u64 time = START + row * STEP + cpu * STEP / NR_RINGS +
				   unit__random(STEP / 5);

			run_until(&machine.groups[cpu], time);
			sim_group__tick(&machine.groups[cpu], time);
		}
		make_row(START + row * STEP);
		for (size_t cpu = 0; cpu < NR_RINGS; cpu++)
			nr_missed[cpu] += machine.marks[cpu * NR_EVENTS] != TICK__NO_MARK;
	}
	/* One, where a CPU's ticks change over to the rows after them. */
	for (int cpu = 0; cpu < NR_RINGS; cpu++)
		CHECK(nr_missed[cpu] <= 1);
	halt();
}

/* Two groups take turns of four steps, and each of their events comes once a nanosecond. */
static void take_turns(u64 interval, double *estimate, int *nr_uncounted)
{
	struct sim_group *primary = &machine.groups[0], *secondary = &machine.groups[1];
	struct stat_cell before = {}, *cell = &machine.cells[NR_EVENTS];

	boot(2, STEP, 65536);
	primary->aligner.step = interval;
	secondary->aligner.primary = &primary->aligner;
	for (u64 ena = STEP; ena <= 800 * STEP; ena += STEP) {
		secondary->ena = ena;
		if (ena / STEP % 8 < 4) {
			secondary->run += STEP;
			secondary->values[0] += STEP;
			sim_group__tick(secondary, START + ena - STEP / 3);
		}
		if (ena % interval)
			continue;
		run_until(primary, START + ena);
		sim_group__tick(primary, START + ena);
		make_row(START + ena);

		CHECK_EQ(machine.marks[NR_EVENTS], TICK__NO_MARK);
		CHECK(cell->run - before.run <= cell->ena - before.ena);
		CHECK(cell->ena >= ena && cell->ena <= ena + STEP);
		if (cell->run == before.run)
			++*nr_uncounted;
		else
			*estimate += (double)(cell->val - before.val) *
				     (double)(cell->ena - before.ena) /
				     (double)(cell->run - before.run);
		before = *cell;
	}
	CHECK_EQ(cell->val, 400 * STEP);
	halt();
}

UNIT_TEST(leader_groups_that_take_turns_are_scaled_to_the_row)
{
	int nr_uncounted = 0;
	double estimate = 0;

	take_turns(20 * STEP, &estimate, &nr_uncounted);
	CHECK_EQ(nr_uncounted, 0);
	CHECK(estimate > 799.0 * STEP && estimate < 801.0 * STEP);
}

UNIT_TEST(leader_a_row_shorter_than_a_turn_invents_nothing)
{
	int nr_uncounted = 0;
	double estimate = 0;

	take_turns(STEP, &estimate, &nr_uncounted);
	CHECK_EQ(nr_uncounted, 400);
	CHECK(estimate > 399.0 * STEP && estimate < 401.0 * STEP);
}

UNIT_TEST(leader_counts_go_on_in_a_new_group)
{
	struct sim_group *sim = machine.groups;
	union sim_tick read;

	boot(1, STEP, 4096);
	*sim->values = 70;
	sim->ena = STEP / 2;
	read = sim_group__read(sim, START + STEP / 2);
	aligner__take_final(&sim->aligner, &read.tick);
	make_row(START + STEP);
	CHECK_EQ(machine.cells->val, 70);
	/* Stopped, it owes no tick. */
	make_row(START + 2 * STEP);
	CHECK_EQ(*machine.marks, TICK__NO_MARK);

	aligner__resume(&sim->aligner, START + 2 * STEP, true);
	*sim->values = 5;
	sim->ena = STEP;
	sim_group__tick(sim, START + 3 * STEP);
	make_row(START + 3 * STEP);
	CHECK_EQ(machine.cells->val, 75);
	CHECK_EQ(machine.cells->ena, STEP + STEP / 2);
	make_row(START + 4 * STEP);
	CHECK_EQ(*machine.marks, TICK__MISSED);
	halt();
}

/* The kernel's times go on from where they stopped, and so must the rows'. */
UNIT_TEST(leader_a_multiplexed_group_keeps_its_times_over_a_pause)
{
	struct sim_group *sim = machine.groups;
	union sim_tick read;

	boot(1, STEP, 4096);
	sim->ena = STEP;
	sim->run = STEP / 4;
	read = sim_group__read(sim, START + STEP);
	aligner__take_final(&sim->aligner, &read.tick);
	make_row(START + STEP);

	aligner__resume(&sim->aligner, START + 2 * STEP, false);
	sim->ena += STEP;
	sim->run += STEP / 2;
	sim_group__tick(sim, START + 3 * STEP);
	make_row(START + 3 * STEP);
	CHECK_EQ(machine.cells->ena, sim->ena);
	CHECK_EQ(machine.cells->run, sim->run);
	halt();
}

/* As since Linux 6.16: the member that heads the group is told of the throttling. */
UNIT_TEST(leader_a_head_has_its_counts_first_and_the_throttling)
{
	static const enum tick_mark marks[] = {
		TICK__NO_MARK, TICK__MISSED, TICK__NO_MARK, TICK__THROTTLED, TICK__THROTTLED,
		TICK__NO_MARK, TICK__MISSED,
	};
	struct sim_group *sim = machine.groups, *head = sim + 1;

	boot(2, STEP, 4096);
	sim->aligner.has_head = true;
	sim->aligner.head_ring = head->aligner.ring;
	head->aligner.ring.page = NULL;
	for (u64 row = 1; row <= ARRAY_SIZE(marks); row++) {
		u64 time = START + row * STEP, body[3] = { time - 1 };
		union sim_tick read;

		if (row == 3 || row == 6)
			sim_group__write(head, row == 3 ? PERF_RECORD_THROTTLE :
					 PERF_RECORD_UNTHROTTLE, body, sizeof(body));
		CHECK_EQ(aligner__poll_throttled(&sim->aligner), row >= 3 && row < 6);
		run_until(sim, time);
		read = sim_group__read(sim, time);
		read.tick.first = 100 * row;
		if (!marks[row - 1])
			sim_group__write(sim, PERF_RECORD_SAMPLE, &read, sizeof(read));
	}
	for (u64 row = 1, last = 0; row <= ARRAY_SIZE(marks); row++) {
		make_row(START + row * STEP);
		last = marks[row - 1] ? last : row;
		CHECK_EQ(*machine.marks, marks[row - 1]);
		CHECK_EQ(machine.cells->val, 100 * last);
	}
	CHECK_EQ(head->page.data_tail, head->page.data_head);
	halt();
}

/* A PMU of four counters. Each unit needs as many as its place here says. */
static const int needs[] = { 0, 3, 2, 1, 0, 2, 4, 5 };
static struct pack_unit units[ARRAY_SIZE(needs)];
static size_t nr_units, nr_trials;

static int fits(void *ctx __maybe_unused, int group)
{
	int sum = 0;

	nr_trials++;
	for (size_t i = 0; i < nr_units; i++)
		sum += units[i].group == group ? needs[i] : 0;
	return sum <= 4;
}

static int pack(size_t nr)
{
	nr_units = nr;
	for (size_t i = 0; i < nr; i++)
		units[i].needs_counters = needs[i];
	return pack_units(units, nr, fits, NULL);
}

UNIT_TEST(leader_events_are_split_only_when_they_must_be)
{
	static const int groups[] = { 0, 1, 2, 1, 0, 2, 3 };

	CHECK_EQ(pack(2), 1);
	CHECK_EQ(units[1].group, PRIMARY_GROUP);
	CHECK_EQ(pack(7), 4);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		CHECK_EQ(units[i].group, groups[i]);
	CHECK_EQ(pack(8), -EBUSY);
}

UNIT_TEST(leader_another_cpu_s_groups_are_checked_and_not_trusted)
{
	CHECK_EQ(pack(7), 4);
	for (size_t i = 0; i < nr_units; i++)
		units[i].hint = units[i].group;
	nr_trials = 0;
	CHECK_EQ(pack(7), 4);
	CHECK_EQ(nr_trials, 4);

	for (int round = 0; round < 200; round++) {
		int nr_groups;

		for (size_t i = 0; i < nr_units; i++)
			units[i].hint = needs[i] ? 1 + (int)unit__random(4) : 0;
		nr_groups = pack(7);
		CHECK(nr_groups >= 4);
		for (size_t i = 0; i < nr_units; i++) {
			CHECK(units[i].group >= !!needs[i] && units[i].group < nr_groups);
			CHECK(fits(NULL, units[i].group));
		}
	}
	for (size_t i = 0; i < nr_units; i++)
		units[i].hint = PRIMARY_GROUP;
}
