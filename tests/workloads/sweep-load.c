// SPDX-License-Identifier: GPL-2.0
/*
 * usage: sweep-load threads|processes|mappings|binaries|turns COUNT
 *
 * Makes so many of these, and takes a turn in each: it works for 0.1 ms, and naps. A binary is a
 * copy of this program in the current folder. It prints a line before all that, and one after, and
 * then works a tenth of the time until its input ends.
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

#define TURN_NS 100000L

typedef void loop_fn(long count);

static sem_t *has_worked;

static void movable_loop(long count)
{
	while (count--)
		__asm__("");
}

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec % 2 * 1000000000 + time.tv_nsec;
}

static void work(loop_fn *loop, long ns)
{
	for (long start = now(); labs(now() - start) < ns;)
		loop(2000);
}

/* perf probes this one. */
static __attribute__((noinline)) void take_turn(loop_fn *loop)
{
	work(loop, TURN_NS);
	usleep(1);
}

static void *task(void *arg)
{
	take_turn(movable_loop);
	sem_post(has_worked);
	pause();
	return arg;
}

static void add_thread(void)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 1 << 17);
	if (pthread_create(&thread, &attr, task, NULL))
		exit(1);
	sem_wait(has_worked);
}

static void add_process(void)
{
	pid_t pid = fork();

	if (pid < 0)
		exit(1);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		task(NULL);
	}
	sem_wait(has_worked);
}

/* The code is as far into the file as it is from the page of the program's headers. */
static void add_mapping(int fd)
{
	size_t offset = (size_t)movable_loop - (getauxval(AT_PHDR) & ~4095UL);
	char *code = mmap(NULL, offset + 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	if (code == MAP_FAILED)
		exit(1);
	take_turn((loop_fn *)(code + offset));
}

static void add_binary(int program, long number)
{
	off_t from = 0;
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "binary%ld", number);
	fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0700);
	if (sendfile(fd, program, &from, 1 << 20) <= 0)
		exit(1);
	add_mapping(fd);
	close(fd);
}

int main(int argc, char **argv)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	int program = open("/proc/self/exe", O_RDONLY);

	if (argc != 3)
		return 2;
	has_worked = mmap(NULL, sizeof(*has_worked), PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sem_init(has_worked, 1, 0);
	dprintf(STDOUT_FILENO, "started\n");
	for (long i = strtol(argv[2], NULL, 10); i > 0; i--) {
		if (!strcmp(argv[1], "threads"))
			add_thread();
		else if (!strcmp(argv[1], "processes"))
			add_process();
		else if (!strcmp(argv[1], "mappings"))
			add_mapping(program);
		else if (!strcmp(argv[1], "binaries"))
			add_binary(program, i);
		else if (!strcmp(argv[1], "turns"))
			take_turn(movable_loop);
		else
			return 2;
	}
	dprintf(STDOUT_FILENO, "ready\n");
	while (!poll(&input, 1, 9))
		work(movable_loop, 10 * TURN_NS);
	return 0;
}
