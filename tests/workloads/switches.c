// SPDX-License-Identifier: GPL-2.0
/*
 * switches ROUNDS THREADS NAPS: in each round, so many threads sleep that often, each time on
 * another CPU. Each then prints its id, the kernel's count of its switches, and when that held.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 64

static cpu_set_t allowed;
static long nr_naps;

static long nr_switches(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

static void move_on(void)
{
	int cpu = sched_getcpu();
	cpu_set_t one;

	do {
		cpu = (cpu + 1) % CPU_SETSIZE;
	} while (!CPU_ISSET(cpu, &allowed));
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
}

static void *thread(void *arg)
{
	struct timespec now;
	long count;

	for (long i = 0; i < nr_naps; i++) {
		move_on();
		usleep(200);
	}
	do {
		count = nr_switches();
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while (count != nr_switches());
	printf("%d %ld %ld.%09ld\n", gettid(), count, now.tv_sec, now.tv_nsec);
	return arg;
}

int main(int argc, char **argv)
{
	long nr_threads = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t threads[MAX_THREADS];

	if (nr_threads < 1 || nr_threads > MAX_THREADS)
		return 2;
	nr_naps = strtol(argv[3], NULL, 10);
	sched_getaffinity(0, sizeof(allowed), &allowed);

	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
		for (long i = 0; i < nr_threads; i++)
			pthread_create(&threads[i], NULL, thread, NULL);
		for (long i = 0; i < nr_threads; i++)
			pthread_join(threads[i], NULL);
	}
	return 0;
}
