// SPDX-License-Identifier: GPL-2.0
/* The series of busy CPUs, and the time that a sample of cycles stands for. */
#include "sched/busy-cpus.h"
#include "tests/unit/unit.h"

#define START	5000
#define LENGTH	3000

/* The truth counts the busy CPUs in each nanosecond. */
UNIT_TEST(sched_busy_cpus_are_those_of_each_moment)
{
	for (int round = 0; round < 200; round++) {
		u32 truth[LENGTH] = {};
		struct busy_cpus series;

		CHECK(busy_cpus__init(&series, START, 1 + unit__random(50), 2 + unit__random(80)));
		for (int i = 0; i < 100; i++) {
			int end = (int)unit__random(LENGTH + 100) - 100, span = unit__random(300);

			busy_cpus__add(&series, START + end, span);
			for (int at = max(end - span, 0); at < end; at++)
				truth[at]++;
		}
		CHECK(series.nr <= series.max_slots);
		for (size_t at = 0; at < LENGTH; at++) {
			CHECK(!truth[at] || at / series.step < series.nr);
			if (truth[at])
				series.slots[at / series.step] -= truth[at];
		}
		for (size_t i = 0; i < series.nr; i++)
			CHECK_EQ(series.slots[i], 0);
		busy_cpus__exit(&series);
	}
}

/* A CPU runs in bursts, and each sample has another period, as with -F. */
UNIT_TEST(sched_cycles_give_the_time_that_a_cpu_ran)
{
	for (u64 ghz = 1; ghz <= 4; ghz++) {
		double latest = 0, measured = 0, ran = 0;
		struct cycle_speed speed = {};
		u64 time = 1000000000;

		for (int i = 0; i < 5000; i++) {
			u64 span = 1000 + unit__random(1000000);

			time += span + (unit__random(10) ? 0 : unit__random(50000000));
			ran += span;
			measured += cycle_speed__span(&speed, &latest, time, span * ghz, false);
		}
		CHECK(fabs(measured / ran - 1) < 0.02);
	}
}
