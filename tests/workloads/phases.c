// SPDX-License-Identifier: GPL-2.0
/*
 * Alternates a serial and a parallel phase, and prints the percentage of wall time in the first.
 *
 * usage: phases THREADS ROUNDS SERIAL_MS PARALLEL_MS [bounds]
 *
 * With "bounds" it prints the least and the most that the serial phase can have of the time in
 * which any thread ran. On a quiet machine both are that percentage.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __aarch64__
/* QEMU's CPUs take turns. Without short ones, their interrupts are so late that samples merge. */
#define SPIN_TURNS	1000
#define end_turn()	__asm__("yield")
#else
#define SPIN_TURNS	20000
#define end_turn()
#endif

static pthread_barrier_t barrier;
static double parallel_ms;
static int rounds;
/* The workers' CPU time in the current round. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double sum_ms, longest_ms;

static double clock_ms(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static double now_ms(void)
{
	return clock_ms(CLOCK_MONOTONIC);
}

static void add_cpu_time(double ms)
{
	pthread_mutex_lock(&lock);
	sum_ms += ms;
	longest_ms = ms > longest_ms ? ms : longest_ms;
	pthread_mutex_unlock(&lock);
}

static inline __attribute__((always_inline)) void spin(double ms)
{
	for (double end = now_ms() + ms; now_ms() < end;) {
		for (volatile int i = 0; i < SPIN_TURNS; i++)
			;
		end_turn();
	}
}

static void serial_phase(double ms)
{
	spin(ms);
}

static void *parallel_phase(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	for (int i = 0; i < rounds; i++) {
		double before = clock_ms(CLOCK_THREAD_CPUTIME_ID);

		pthread_barrier_wait(&barrier);
		spin(parallel_ms);
		add_cpu_time(clock_ms(CLOCK_THREAD_CPUTIME_ID) - before);
		pthread_barrier_wait(&barrier);
	}
	return unused;
}

int main(int argc, char **argv)
{
	double start = now_ms(), serial = 0, least = 0, most = 0, own;
	pthread_t thread;

	if (argc != 5 && argc != 6)
		return 2;
	rounds = atoi(argv[2]);
	parallel_ms = atof(argv[4]);
	pthread_barrier_init(&barrier, NULL, atoi(argv[1]) + 1);
	for (int i = 0; i < atoi(argv[1]); i++)
		pthread_create(&thread, NULL, parallel_phase, NULL);

	for (int i = 0; i < rounds; i++) {
		double parallel;

		serial -= now_ms();
		serial_phase(atof(argv[3]));
		serial += now_ms();
		parallel = -now_ms();
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
		parallel += now_ms();
		least += longest_ms;
		most += sum_ms < parallel ? sum_ms : parallel;
		longest_ms = 0;
		sum_ms = 0;
	}
	own = clock_ms(CLOCK_THREAD_CPUTIME_ID);
	if (argc == 6)
		printf("%.2f %.2f\n", 100 * own / (own + most), 100 * own / (own + least));
	else
		printf("%.2f\n", 100 * serial / (now_ms() - start));
	return 0;
}
