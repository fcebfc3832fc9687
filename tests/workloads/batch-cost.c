// SPDX-License-Identifier: GPL-2.0
/*
 * Prints what a batch costs its caller, in nanoseconds.
 *
 * usage: batch-cost control CTL_FD ACK_FD   enable and disable, each with its ack
 *        batch-cost serve CTL_FD ACK_FD COMMAND...   the least that perf must do for those
 *        batch-cost library                 libperfctl, two bare grouped reads, and their ratio
 *        batch-cost idle                    one call of libperfctl, for a run without perf
 *        batch-cost rate PER_SECOND BATCHES the rate that it reached, instead
 */
#include <linux/perf_event.h>
#include <perfctl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 201

static int ctl_fd, ack_fd, group_fd = -1;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static double median(double *rounds)
{
	qsort(rounds, ROUNDS, sizeof(*rounds), ascending);
	return rounds[ROUNDS / 2];
}

static inline __attribute__((always_inline)) double mean_cost(void (*batch)(void), int times)
{
	double start = now();

	for (int i = 0; i < times; i++)
		batch();
	return (now() - start) / times;
}

static void toggle(void)
{
	char ack[5];

	if (write(ctl_fd, "enable\n", 7) != 7 || read(ack_fd, ack, 5) != 5 ||
	    write(ctl_fd, "disable\n", 8) != 8 || read(ack_fd, ack, 5) != 5)
		exit(1);
}

static void call_library(void)
{
	/* The barriers stand for the program's work, which keeps each call's test in the loop. */
	perfctl_batch_begin("packets");
	__asm__ volatile("" ::: "memory");
	perfctl_batch_end(32);
	__asm__ volatile("" ::: "memory");
}

static void read_twice(void)
{
	__u64 before[7], after[7];

	if (read(group_fd, before, sizeof(before)) < 0 || read(group_fd, after, sizeof(after)) < 0)
		exit(1);
}

static void open_group(pid_t pid)
{
	static const int events[] = {
		PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS,
		PERF_COUNT_SW_CONTEXT_SWITCHES, PERF_COUNT_SW_CPU_MIGRATIONS,
	};

	for (int i = 0; i < 4; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = events[i],
			.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = !i, .inherit = !!pid,
		};
		int fd = (int)syscall(SYS_perf_event_open, &attr, pid, -1, group_fd, 0);

		if (fd < 0)
			exit(1);
		group_fd = i ? group_fd : fd;
	}
	ioctl(group_fd, PERF_EVENT_IOC_ENABLE, 0);
}

static void leave(int signo)
{
	_exit(signo != SIGCHLD);
}

/* It never looks at a command, and keeps no count. */
static int serve(char **command)
{
	pid_t client = fork();
	char text[64];
	__u64 counts[7];

	if (!client) {
		execvp(command[0], command);
		_exit(1);
	}
	signal(SIGCHLD, leave);
	open_group(client);
	while (read(ctl_fd, text, sizeof(text)) > 0 && read(group_fd, counts, sizeof(counts)) > 0 &&
	       write(ack_fd, "ack\n", 5) > 0)
		;
	return 1;
}

static void keep_rate(double per_second, long batches)
{
	double start = now();

	for (long i = 0; i < batches; i++) {
		while (now() - start < (double)i * 1e9 / per_second)
			;
		call_library();
	}
	printf("%.0f\n", (double)batches * 1e9 / (now() - start));
}

int main(int argc, char **argv)
{
	double ours[ROUNDS], bare[ROUNDS], ratios[ROUNDS];

	if (argc == 4 && !strcmp(argv[1], "control")) {
		ctl_fd = atoi(argv[2]);
		ack_fd = atoi(argv[3]);
		for (int i = 0; i < ROUNDS; i++)
			ours[i] = mean_cost(toggle, 50);
		printf("%.0f\n", median(ours));
	} else if (argc > 4 && !strcmp(argv[1], "serve")) {
		ctl_fd = atoi(argv[2]);
		ack_fd = atoi(argv[3]);
		return serve(argv + 4);
	} else if (argc == 2 && !strcmp(argv[1], "library")) {
		open_group(0);
		for (int i = 0; i < ROUNDS; i++) {
			ours[i] = mean_cost(call_library, 5000);
			bare[i] = mean_cost(read_twice, 5000);
			ratios[i] = ours[i] / bare[i];
		}
		printf("%.0f %.0f %.3f\n", median(ours), median(bare), median(ratios));
	} else if (argc == 2 && !strcmp(argv[1], "idle")) {
		for (int i = 0; i < ROUNDS; i++)
			ours[i] = mean_cost(call_library, 500000) / 2;
		printf("%.2f\n", median(ours));
	} else if (argc == 4 && !strcmp(argv[1], "rate")) {
		keep_rate(atof(argv[2]), atol(argv[3]));
	} else {
		return 2;
	}
	return 0;
}
