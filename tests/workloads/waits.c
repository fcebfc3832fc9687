// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that wait in known ways.
 *
 *   client COUNT  asks the thread "backend" so often; works 2 ms, and waits 4 ms for each reply
 *   sleeps        one sleep of 1 s in sleep_long(), and a hundred of 1 ms in sleep_short();
 *                 prints the ms that each function took
 *   paths         sleeps 100 ms in sleep_short() by each of two ways
 *   exec          a second thread execs "sleep 0.3" after 100 ms
 *   mixed COUNT   so often: works 2 ms, moves to another CPU and sleeps; prints the ns that it
 *                 ran, and that it waited for a CPU
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static int requests[2], replies[2];

static long long clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static long long cpu_us(void)
{
	return clock_us(CLOCK_THREAD_CPUTIME_ID);
}

static void work(long us)
{
	for (long long end = cpu_us() + us; cpu_us() < end;) {
		for (int i = 0; i < 20000; i++)
			__asm__("");
	}
}

static void *backend(void *arg)
{
	char byte;

	prctl(PR_SET_NAME, "backend");
	while (read(requests[0], &byte, 1) == 1) {
		usleep(4000);
		if (write(replies[1], &byte, 1) != 1)
			break;
	}
	return arg;
}

static int wait_reply(void)
{
	char byte;

	return read(replies[0], &byte, 1) != 1;
}

static int client(long count)
{
	pthread_t thread;

	if (pipe(requests) || pipe(replies) || pthread_create(&thread, NULL, backend, NULL))
		return 1;
	while (count--) {
		work(2000);
		if (write(requests[1], "", 1) != 1 || wait_reply())
			return 1;
	}
	return 0;
}

static void sleep_long(void)
{
	sleep(1);
}

static void sleep_short(void)
{
	for (int i = 0; i < 100; i++)
		usleep(1000);
}

static void other_way(void)
{
	sleep_short();
}

static void *exec_sleep(void *arg)
{
	usleep(100000);
	execlp("sleep", "sleep", "0.3", NULL);
	return arg;
}

struct schedstat {
	long long running, queued;
};

static struct schedstat read_schedstat(void)
{
	FILE *file = fopen("/proc/self/schedstat", "r");
	struct schedstat stat;
	char line[128], *rest;

	if (!file || !fgets(line, sizeof(line), file))
		exit(1);
	fclose(file);
	stat.running = strtoll(line, &rest, 10);
	stat.queued = strtoll(rest, NULL, 10);
	return stat;
}

static long long off_cpu_us(void)
{
	return clock_us(CLOCK_MONOTONIC) - cpu_us();
}

/*
 * Returns the ns of the wait that schedstat misses. An idle CPU queues the task only once it has
 * woken up itself, which in a VM can take hundreds of microseconds.
 */
static long long move_to(int cpu)
{
	long long queued = read_schedstat().queued, start = off_cpu_us(), missed;
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	sched_setaffinity(0, sizeof(one), &one);
	missed = (off_cpu_us() - start) * 1000;
	missed -= read_schedstat().queued - queued;
	return missed > 0 ? missed : 0;
}

static int mixed(long count)
{
	struct schedstat stat;
	long long missed = 0;
	cpu_set_t allowed;
	int cpu = 0;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	while (count--) {
		work(2000);
		do {
			cpu = (cpu + 1) % CPU_SETSIZE;
		} while (!CPU_ISSET(cpu, &allowed));
		missed += move_to(cpu);
		usleep(3000);
	}
	stat = read_schedstat();
	return printf("%lld %lld\n", stat.running, stat.queued + missed) < 0;
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "sleeps")) {
		long long start = clock_us(CLOCK_MONOTONIC), middle;

		sleep_long();
		middle = clock_us(CLOCK_MONOTONIC);
		sleep_short();
		printf("%.3f %.3f\n", (double)(middle - start) / 1e3,
		       (double)(clock_us(CLOCK_MONOTONIC) - middle) / 1e3);
		return 0;
	}
	if (argc == 2 && !strcmp(argv[1], "paths")) {
		sleep_short();
		other_way();
		return 0;
	}
	if (argc == 2 && !strcmp(argv[1], "exec"))
		return pthread_create(&(pthread_t){ 0 }, NULL, exec_sleep, NULL) ?: pause();
	if (argc != 3)
		return 2;
	return (strcmp(argv[1], "client") ? mixed : client)(strtol(argv[2], NULL, 10));
}
