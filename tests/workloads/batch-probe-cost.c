// SPDX-License-Identifier: GPL-2.0
/*
 * usage: batch-probe-cost batched|indirect|return-address
 *
 * Calls two functions in turns: the named one, which perf probes, and bare(), on which it puts a
 * uprobe and a return probe that only count. Prints the nanoseconds of a call of each, by round.
 * Or it prints for three functions whether they have their true return address.
 */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include "batch-calls.h"

#define NR_CALLS	2000
#define NR_ROUNDS	51
/* On x86, perf's own short list of system calls hides the system's. */
#if !defined(__NR_perf_event_open) && defined(__x86_64__)
#define __NR_perf_event_open 298
#endif

static const char *volatile return_address;

/* Unoptimised, they all start with a push, which is the kernel's best case. */
void bare(void)
{
	return_address = __builtin_return_address(0);
}

void batched(void)
{
	return_address = __builtin_return_address(0);
}

static void nothing(void)
{
}

static void (*volatile pointer)(void) = nothing;

void indirect(void)
{
	pointer();
	return_address = __builtin_return_address(0);
}

void own_stack(void)
{
	asm volatile("mov %%rsp, %%rax; mov %%rax, %%rsp" ::: "rax");
	return_address = __builtin_return_address(0);
}

static void check(void (*function)(void))
{
	return_address = NULL;
	function();
	puts(return_address > __executable_start && return_address < etext ? "intact" : "replaced");
}

static void probe(int is_return)
{
	FILE *file = fopen("/sys/bus/event_source/devices/uprobe/type", "r");
	char type[16] = "";
	struct perf_event_attr attr = {
		.size = sizeof(attr), .config = is_return, .config1 = (long)"/proc/self/exe",
		.config2 = (const char *)bare - __executable_start,
	};

	attr.type = file && fgets(type, sizeof(type), file) ? strtoul(type, NULL, 10) : ~0U;
	if (syscall(__NR_perf_event_open, &attr, 0, -1, -1, 0) < 0) {
		perror("uprobe");
		exit(1);
	}
	fclose(file);
}

static double cost(void (*function)(void))
{
	struct timespec start, end;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	for (int i = 0; i < NR_CALLS; i++)
		function();
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
	return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
	       NR_CALLS;
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	if (!strcmp(argv[1], "return-address")) {
		check(batched);
		check(indirect);
		check(own_stack);
		return 0;
	}
	probe(0);
	probe(1);
	for (int i = 0; i < NR_ROUNDS; i++) {
		printf("%.0f ", cost(bare));
		printf("%.0f\n", cost(strcmp(argv[1], "indirect") ? batched : indirect));
	}
	return 0;
}
