// SPDX-License-Identifier: GPL-2.0
/*
 * Marks regions around known numbers of page faults. Each argument is a step:
 *
 *   [LABEL  ]  |LABEL   begin a batch, end it, or go on to the next
 *   (NAME   )           begin a region, or end it
 *   NUMBER              fault on that many pages
 *   faults              print getrusage's faults since the last such step
 *   fork                the child takes the remaining steps, and then the parent
 *   xNUMBER, tNUMBER    take the remaining steps that many times, or in that many threads
 */
#include <perfctl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void touch(long nr)
{
	long size = nr * getpagesize();
	volatile char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise((void *)pages, size, MADV_NOHUGEPAGE);
	for (long at = 0; at < size; at += getpagesize())
		pages[at] = 1;
	munmap((void *)pages, size);
}

static void print_faults(void)
{
	static long last;
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	printf("%ld\n", usage.ru_minflt + usage.ru_majflt - last);
	getrusage(RUSAGE_THREAD, &usage);
	last = usage.ru_minflt + usage.ru_majflt;
}

static void *run(void *arg);

static void run_in_threads(char **steps, int nr)
{
	pthread_t threads[nr];

	for (int i = 0; i < nr; i++)
		pthread_create(&threads[i], NULL, run, steps);
	for (int i = 0; i < nr; i++)
		pthread_join(threads[i], NULL);
}

static void take_step(const char *step)
{
	if (*step == '[')
		perfctl_batch_begin(step + 1);
	else if (*step == ']')
		perfctl_batch_end(1);
	else if (*step == '|')
		perfctl_batch_next(1, step + 1);
	else if (*step == '(')
		perfctl_region_begin(step + 1);
	else if (*step == ')')
		perfctl_region_end();
	else if (!strcmp(step, "faults"))
		print_faults();
	else if (strcmp(step, "fork"))
		touch(atol(step));
	else if (fork())
		wait(NULL);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void *run(void *arg)
{
	char **step = arg;

	for (; *step && **step != 'x' && **step != 't'; step++)
		take_step(*step);
	if (*step && **step == 't')
		run_in_threads(step + 1, atoi(*step + 1));
	for (int i = *step && **step == 'x' ? atoi(*step + 1) : 0; i > 0; i--)
		run(step + 1);
	return NULL;
}

int main(int argc, char **argv)
{
	/* Fault on the code's own pages first. */
	take_step("1");
	return argc < 2 || run(argv + 1);
}
