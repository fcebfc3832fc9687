// SPDX-License-Identifier: GPL-2.0
/* usage: align-cost CPUS. Prints the nanoseconds in which one CPU's tick is put into a row. */
#include <stdio.h>
#include "common/clock.h"
#include "tests/unit/ticks.h"

#define STEP		1000000
#define PASS		100
#define NR_TICKS	4000000

int main(int argc, char **argv)
{
	size_t nr = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	struct sim_group *groups = calloc(nr, sizeof(*groups));
	struct leader_row row = {
		.cells = calloc(nr * NR_EVENTS, sizeof(*row.cells)), .marks = calloc(nr, NR_EVENTS),
	};
	u64 spent = 0, done = 0;

	for (size_t cpu = 0; cpu < nr; cpu++)
		sim_group__init(&groups[cpu], cpu * NR_EVENTS, STEP, 1 << 17, 0);
	for (; done * nr < NR_TICKS; done += PASS) {
		for (struct sim_group *sim = groups; sim < groups + nr; sim++) {
			for (u64 i = done + 1; i <= done + PASS; i++)
				sim_group__tick(sim, sim->ena = i * STEP);
		}

		spent -= clock__ns(CLOCK_THREAD_CPUTIME_ID);
		for (size_t cpu = 0; cpu < nr; cpu++)
			aligner__poll(&groups[cpu].aligner);
		for (u64 i = done + 1; i <= done + PASS; i++) {
			for (size_t cpu = 0; cpu < nr; cpu++)
				aligner__advance(&groups[cpu].aligner, i * STEP);
			for (size_t cpu = 0; cpu < nr; cpu++)
				aligner__fill(&groups[cpu].aligner, i * STEP, &row);
		}
		for (size_t cpu = 0; cpu < nr; cpu++)
			aligner__release(&groups[cpu].aligner);
		spent += clock__ns(CLOCK_THREAD_CPUTIME_ID);
	}
	printf("%.1f\n", (double)spent / (double)(done * nr));
	return row.cells[nr * NR_EVENTS - 1].ena != done * STEP;
}
