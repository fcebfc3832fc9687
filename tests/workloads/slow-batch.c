// SPDX-License-Identifier: GPL-2.0
/*
 * usage: slow-batch CAUSE MS [BATCHES [THREADS [MICROSECONDS]]]
 *
 * Each thread runs batches that work for 1 ms, or for MICROSECONDS. The first thread's middle batch
 * also has the CAUSE for MS: work, sleep, lock or hog. It prints what that cost, by its own clocks:
 * the milliseconds, the thread that was to blame, the time of day before the batch, and its
 * own thread.
 *
 * With CONTROL=CTL,ACK in the environment it marks batches over those descriptors. With CONTROL
 * empty it marks none, and leaves that to a probe on serve().
 */
#include <perfctl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *cause, *control;
static double planted_ms, usual_ms = 1, measured_ms;
static long nr_batches = 40;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t go, has_lock, is_ticking, never;
static volatile bool is_hog_done;
static volatile pid_t culprit;

static double now_ms(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void spin(double ms)
{
	for (double end = now_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
	     now_ms(CLOCK_THREAD_CPUTIME_ID) < end;) {
		for (volatile int i = 0; i < 2000; i++)
			;
	}
}

static void usual_work(void)
{
	spin(usual_ms);
}

static void extra_work(void)
{
	spin(planted_ms);
}

static void take_nap(void)
{
	usleep((useconds_t)(planted_ms * 1000));
}

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
}

static void *rival(void *name)
{
	pthread_setname_np(pthread_self(), name);
	sem_wait(&go);
	culprit = gettid();
	if (!strcmp(name, "hog")) {
		extra_work();
		is_hog_done = true;
	} else {
		take_lock();
		sem_post(&has_lock);
		sem_wait(&go);
		take_nap();
		pthread_mutex_unlock(&lock);
	}
	sem_wait(&never);
	return NULL;
}

/* A background thread, whose waits are the cause of nothing. */
static void *tick(void *name)
{
	pthread_setname_np(pthread_self(), name);
	sem_post(&is_ticking);
	while (!usleep(15000))
		;
	return NULL;
}

static void suffer(void)
{
	clockid_t clock = strcmp(cause, "work") ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
	double start = now_ms(clock);

	if (!strcmp(cause, "work")) {
		extra_work();
	} else if (!strcmp(cause, "sleep")) {
		take_nap();
	} else if (!strcmp(cause, "lock")) {
		sem_post(&go);
		start = now_ms(clock);
		take_lock();
	} else {
		/* The two share a CPU, so this thread is runnable for all of the hog's time. */
		sem_post(&go);
		while (!is_hog_done)
			sched_yield();
		measured_ms = planted_ms;
		return;
	}
	measured_ms = now_ms(clock) - start;
}

static void serve(bool is_slow)
{
	usual_work();
	if (is_slow)
		suffer();
}

static void mark(bool begins)
{
	char *comma, reply[5];

	if (!control && begins)
		perfctl_batch_begin("request");
	else if (!control)
		perfctl_batch_end(1);
	else if (*control &&
		 (dprintf((int)strtol(control, &comma, 10),
			  begins ? "batch begin request\n" : "batch end 1\n") < 0 ||
		  read((int)strtol(comma + 1, NULL, 10), reply, sizeof(reply)) <= 0))
		exit(1);
}

static void *run_batches(void *is_first)
{
	for (long i = 0; i < nr_batches; i++) {
		bool is_slow = is_first && i == nr_batches / 2;
		double time_of_day;

		if (is_slow && !strcmp(cause, "lock")) {
			sem_post(&go);
			sem_wait(&has_lock);
		}
		time_of_day = now_ms(CLOCK_REALTIME) / 1000;
		mark(true);
		serve(is_slow);
		mark(false);
		if (is_slow)
			printf("%.3f %d %.6f %d\n", measured_ms, culprit, time_of_day, gettid());
	}
	return NULL;
}

int main(int argc, char **argv)
{
	long nr_threads = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
	static pthread_t threads[4096];
	cpu_set_t one = {};

	if (argc < 3 || nr_threads > 4096)
		return 2;
	cause = argv[1];
	planted_ms = strtod(argv[2], NULL);
	nr_batches = argc > 3 ? strtol(argv[3], NULL, 10) : nr_batches;
	usual_ms = argc > 5 ? strtod(argv[5], NULL) / 1000 : usual_ms;
	control = getenv("CONTROL");
	sem_init(&go, 0, 0);
	sem_init(&has_lock, 0, 0);
	sem_init(&is_ticking, 0, 0);
	sem_init(&never, 0, 0);
	CPU_SET(sched_getcpu(), &one);
	if (!strcmp(cause, "hog") && sched_setaffinity(0, sizeof(one), &one))
		return 1;

	if (control && (pthread_create(threads, NULL, tick, "ticker") || sem_wait(&is_ticking)))
		return 1;
	for (long i = 0; i < nr_threads; i++) {
		if (pthread_create(&threads[i], NULL, i ? run_batches : rival,
				   i ? NULL : strcmp(cause, "hog") ? "holder" : "hog"))
			return 1;
	}
	run_batches(argv);
	for (long i = 1; i < nr_threads; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
