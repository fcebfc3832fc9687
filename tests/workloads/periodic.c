// SPDX-License-Identifier: GPL-2.0
/*
 * periodic SECONDS: wakes every millisecond. At the end it prints, in nanoseconds,
 * when each wake-up was due by CLOCK_MONOTONIC and how late it came.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#define PERIOD	1000000LL
#define SECOND	1000000000LL

static long long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

int main(int argc, char **argv)
{
	long count = argc == 2 ? (long)(strtod(argv[1], NULL) * SECOND / PERIOD) : 0;
	long long start, *delays = count > 0 ? malloc(count * sizeof(*delays)) : NULL;

	if (!delays)
		return 2;
	/* No page faults, and no slack, while it measures. */
	memset(delays, 0xff, count * sizeof(*delays));
	prctl(PR_SET_TIMERSLACK, 1);

	start = now() + PERIOD;
	for (long i = 0; i < count; i++) {
		long long due = start + i * PERIOD;
		struct timespec time = { (time_t)(due / SECOND), (long)(due % SECOND) };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
		delays[i] = now() - due;
	}
	for (long i = 0; i < count; i++)
		printf("%lld %lld\n", start + i * PERIOD, delays[i]);
	free(delays);
	return 0;
}
