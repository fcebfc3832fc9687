// SPDX-License-Identifier: GPL-2.0
/* Prints the nanoseconds that each way of marking costs, in rounds that take turns. */
#include <papi.h>
#include <perfctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Enough that the median is past the first lap of the ring, whose pages fault. */
#define ROUNDS	601
#define TIMES	1000

static int papi_region(void)
{
	return PAPI_hl_region_begin("packets") || PAPI_hl_region_end("packets");
}

static int batch(void)
{
	return perfctl_batch_begin("packets") || perfctl_batch_end(32);
}

static int next(void)
{
	return perfctl_batch_next(32, "packets");
}

static int region(void)
{
	return perfctl_region_begin("packets") || perfctl_region_end();
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void print_cost(int (*mark)(void))
{
	double start = now();

	for (int i = 0; i < TIMES; i++) {
		if (mark())
			exit(1);
	}
	printf("%.1f ", (now() - start) / TIMES);
}

int main(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		print_cost(papi_region);
		print_cost(batch);
		perfctl_batch_begin("packets");
		print_cost(next);
		print_cost(region);
		perfctl_batch_end(0);
		putchar('\n');
	}
	return 0;
}
