// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads for the tests and benchmarks. Each ends by itself, in case its test does not.
 *
 *   spin SECONDS         burns CPU in SPIN(), under caller(); prints its CPU time in ms
 *   burn SECONDS         the same for that much CPU time, however busy the machine is
 *   threads SECONDS      spins in two threads, of which "brief" and the leader exit early;
 *                        each prints its name and its CPU time
 *   turnover SECONDS     spins, and every 2 ms starts a thread that sleeps for up to a second
 *   memfd SECONDS        spins from a copy of itself that is only in memory
 *   naps COUNT           sleeps that often; prints its context switches
 *   naps-as COUNT PID    the same in a new process with that id
 *   churn COUNT          that many short-lived processes; every tenth execs
 *   crowd COUNT SECONDS  that many sleeping processes; prints a line when they are there
 */
#include <fcntl.h>
#include <limits.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The same on every architecture, and not in older headers. */
#define CLONE3 435

#ifndef SPIN
#define SPIN spin_alpha
#endif

static double seconds;

static double now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void SPIN(double duration)
{
	for (double end = now(CLOCK_MONOTONIC) + duration; now(CLOCK_MONOTONIC) < end;) {
		for (int i = 0; i < 100000; i++)
			__asm__("");
	}
}

static void caller(double duration)
{
	SPIN(duration);
}

static void print_cpu_time(void)
{
	printf("%.0f\n", now(CLOCK_PROCESS_CPUTIME_ID) * 1e3);
}

static void *thread(void *name)
{
	prctl(PR_SET_NAME, name);
	caller(strcmp(name, "brief") ? seconds : seconds / 4);
	printf("%s %.0f\n", (char *)name, now(CLOCK_THREAD_CPUTIME_ID) * 1e3);
	return NULL;
}

static void threads(void)
{
	pthread_t brief, lasting;

	pthread_create(&brief, NULL, thread, "brief");
	pthread_create(&lasting, NULL, thread, "lasting");
	pthread_join(brief, NULL);
	pthread_exit(NULL);
}

static void *doze(void *us)
{
	usleep((long)us);
	return NULL;
}

static void turnover(void)
{
	double end = now(CLOCK_MONOTONIC) + seconds;

	for (long i = 0; now(CLOCK_MONOTONIC) < end; i++) {
		pthread_t id;

		caller(0.002);
		if (!pthread_create(&id, NULL, doze, (void *)(i * 37 % 100 * 10000)))
			pthread_detach(id);
	}
}

static void from_memory(char **argv)
{
	int fd = memfd_create("secret", 0);

	sendfile(fd, open("/proc/self/exe", O_RDONLY), NULL, INT_MAX);
	argv[1] = "spin";
	fexecve(fd, argv, environ);
}

static void naps(int count)
{
	struct rusage usage;

	while (count--)
		usleep(1000);
	getrusage(RUSAGE_SELF, &usage);
	printf("%ld\n", usage.ru_nvcsw + usage.ru_nivcsw);
}

static int naps_as(int count, pid_t pid)
{
	struct clone_args args = {
		.exit_signal = SIGCHLD, .set_tid = (unsigned long)&pid, .set_tid_size = 1,
	};

	if (syscall(CLONE3, &args, sizeof(args)))
		return wait(NULL) != pid;
	naps(count);
	return 0;
}

static void churn(int count)
{
	while (count--) {
		if (!fork()) {
			if (count % 10 == 0)
				execl("/bin/true", "true", NULL);
			_exit(0);
		}
		wait(NULL);
	}
}

static void crowd(int count, unsigned int duration)
{
	while (count--) {
		if (!fork()) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			sleep(duration);
			_exit(0);
		}
	}
	puts("ready");
	fflush(stdout);
	sleep(duration);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	seconds = strtod(argv[2], NULL);

	if (!strcmp(argv[1], "spin")) {
		caller(seconds);
		print_cpu_time();
	} else if (!strcmp(argv[1], "burn")) {
		while (now(CLOCK_PROCESS_CPUTIME_ID) < seconds)
			caller(0.01);
		print_cpu_time();
	} else if (!strcmp(argv[1], "threads")) {
		threads();
	} else if (!strcmp(argv[1], "turnover")) {
		turnover();
	} else if (!strcmp(argv[1], "memfd")) {
		from_memory(argv);
		return 1;
	} else if (!strcmp(argv[1], "naps")) {
		naps((int)seconds);
	} else if (!strcmp(argv[1], "naps-as") && argc > 3) {
		return naps_as((int)seconds, strtol(argv[3], NULL, 10));
	} else if (!strcmp(argv[1], "churn")) {
		churn((int)seconds);
	} else if (!strcmp(argv[1], "crowd") && argc > 3) {
		crowd((int)seconds, strtoul(argv[3], NULL, 10));
	} else {
		return 2;
	}
	return 0;
}
