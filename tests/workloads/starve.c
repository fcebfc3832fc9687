// SPDX-License-Identifier: GPL-2.0
/*
 * The demo's application: it draws frames on one CPU, and twice a background job
 * of its own crowds it out. When a frame comes late it prints "starved", and then
 * waits for a line, so that the snapshot can be taken before it goes on.
 */
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FRAME_CPU_MS	60
#define LATE_MS		600
#define WORKERS		16

static unsigned long state = 1;

static long ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void draw_frame(void)
{
	for (long end = ms(CLOCK_THREAD_CPUTIME_ID) + FRAME_CPU_MS;
	     ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (int i = 0; i < 100000; i++)
			state += i;
	}
}

static void compress_logs(void)
{
	for (int i = 0; i < 100000; i++)
		state = state * 31 + i;
}

static void rebuild_index(void)
{
	for (int i = 0; i < 100000; i++)
		state ^= state << 7 | i;
}

static void start_job(const char *name, void (*work)(void))
{
	long end = ms(CLOCK_MONOTONIC) + 1500;

	for (int i = 0; i < WORKERS; i++) {
		if (fork())
			continue;
		prctl(PR_SET_NAME, name);
		while (ms(CLOCK_MONOTONIC) < end)
			work();
		_exit(0);
	}
}

static long timed_frame(void)
{
	long start = ms(CLOCK_MONOTONIC);

	draw_frame();
	return ms(CLOCK_MONOTONIC) - start;
}

static void incident(const char *name, void (*work)(void))
{
	long worst = 0;

	for (int i = 0; i < 10; i++) {
		timed_frame();
		usleep(140000);
	}

	start_job(name, work);
	for (int i = 0; i < 5 && worst < LATE_MS; i++) {
		long took = timed_frame();

		worst = took > worst ? took : worst;
	}
	printf("starved: a %d ms frame took %ld ms\n", FRAME_CPU_MS, worst);
	fflush(stdout);
	getchar();
	while (wait(NULL) > 0)
		;
}

int main(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof(one), &one);

	incident("log-rotator", compress_logs);
	incident("indexer", rebuild_index);
	return 0;
}
