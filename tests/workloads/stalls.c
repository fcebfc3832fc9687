// SPDX-License-Identifier: GPL-2.0
/*
 * usage: stalls MS. Spins, and prints the percentage of that time in which it did not
 * run. Unlike its rate of work, that does not vary with the CPU's speed.
 */
#include <stdio.h>
#include <stdlib.h>
#include "common/clock.h"

#define STALL_NS 500

int main(int argc, char **argv)
{
	u64 start = clock__ns(CLOCK_MONOTONIC), last = start, lost = 0;

	while (argc > 1 && last - start < strtoull(argv[1], NULL, 10) * NSEC_PER_MSEC) {
		u64 now = clock__ns(CLOCK_MONOTONIC);

		if (now - last > STALL_NS)
			lost += now - last;
		last = now;
	}
	printf("%f\n", 100.0 * (double)lost / (double)(last - start));
	return 0;
}
