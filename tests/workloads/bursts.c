// SPDX-License-Identifier: GPL-2.0
/*
 * usage: bursts COUNT [BURST_US [PERIOD_US]]
 *
 * Faults pages in for 5 ms of every 100. If $BURSTS_TAG is set, it calls getsid() for that
 * number with each fault, which a test can filter for, and prints how often it did.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static long long now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

int main(int argc, char **argv)
{
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long long burst = argc > 2 ? atoi(argv[2]) : 5000;
	long long period = argc > 3 ? atoi(argv[3]) : 100000;
	long long next = now_us() + period / 2, calls = 0;
	const char *tag = getenv("BURSTS_TAG");

	if (argc < 2 || page == MAP_FAILED)
		return 1;
	for (int i = atoi(argv[1]); i > 0; i--, next += period) {
		struct timespec at = { (time_t)(next / 1000000), (long)(next % 1000000 * 1000) };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &at, NULL);
		for (long long end = now_us() + burst; now_us() < end; calls++) {
			*page = 1;
			madvise((void *)page, 1, MADV_DONTNEED);
			if (tag)
				getsid(atoi(tag));
		}
	}
	if (tag)
		printf("%lld\n", calls);
	return 0;
}
