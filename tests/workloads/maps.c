// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads that map code. Each prints its CPU time in ms at its end.
 *
 *   anon COUNT            maps and unmaps that many pages of code, each at a new address
 *   files COUNT           the same with pages of a file
 *   jit SECONDS           spins in generated code, which it describes in a jitdump file
 *   library PATH SECONDS  loads it, waits for a line, spins in it, unloads it, waits for EOF
 *
 * With -DSPIN=NAME it is such a library.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

typedef void loop_fn(long count);

#ifdef SPIN
loop_fn SPIN, entry;

void SPIN(long count)
{
	while (count--)
		__asm__("");
}

void entry(long count)
{
	SPIN(count);
}
#else

#define CODE		(PROT_READ | PROT_EXEC)
/* More than the loop has. */
#define CODE_SIZE	128
#define JIT_NAME	"generated_loop"

static size_t page;

static void movable_loop(long count)
{
	while (count--)
		__asm__("");
}

static uint64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void spin(loop_fn *loop, const char *seconds)
{
	uint64_t end = now(CLOCK_MONOTONIC) + (uint64_t)(strtod(seconds, NULL) * 1e9);

	while (now(CLOCK_MONOTONIC) < end)
		loop(100000);
}

static char *map(char *at, int prot, int fd)
{
	char *code = mmap(at, page, prot, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (code == MAP_FAILED)
		exit(1);
	return code;
}

static loop_fn *generate(char *at)
{
	char *code = map(at, CODE | PROT_WRITE, -1);

	memcpy(code, (void *)movable_loop, CODE_SIZE);
	__builtin___clear_cache(code, code + page);
	return (loop_fn *)code;
}

/* Every hundredth is run. */
static void churn(long count, int fd)
{
	char *base = map(NULL, PROT_NONE, -1) - (1UL << 30);

	for (long i = 0; i < count; i++) {
		char *at = base - 2 * i * page;
		bool is_run = i % 100 == 0;
		loop_fn *loop = fd < 0 && is_run ? generate(at) : (loop_fn *)map(at, CODE, fd);

		if (is_run)
			loop(50000);
		munmap(loop, page);
	}
}

static int code_file(void)
{
	int fd = open("code", O_RDWR | O_CREAT | O_TRUNC, 0600);

	return write(fd, (void *)movable_loop, CODE_SIZE) > 0 ? fd : -1;
}

/* The format is in upstream's Documentation/jitdump-specification.txt. */
static void run_generated(const char *seconds)
{
	loop_fn *loop = generate(NULL);
	uint32_t size = CODE_SIZE;
	struct {
		uint32_t magic, version, size, machine, pad, pid;
		uint64_t time, flags;
	} file = { 0x4A695444, 1, sizeof(file), 0, 0, getpid(), now(CLOCK_MONOTONIC), 0 };
	struct {
		uint32_t type, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t vma, address, code_size, index;
	} load = { 0, sizeof(load) + sizeof(JIT_NAME) + size, 0, getpid(), getpid(),
		   (uintptr_t)loop, (uintptr_t)loop, size, 1 };
	char path[32];
	FILE *dump;

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+");
	if (!dump)
		exit(1);
	map(NULL, CODE, fileno(dump));
	load.time = now(CLOCK_MONOTONIC);
	fwrite(&file, sizeof(file), 1, dump);
	fwrite(&load, sizeof(load), 1, dump);
	fwrite(JIT_NAME, sizeof(JIT_NAME), 1, dump);
	fwrite((void *)movable_loop, size, 1, dump);
	fclose(dump);
	spin(loop, seconds);
}

static void say(const char *line)
{
	fprintf(stderr, "%s\n", line);
}

static void library(const char *path, const char *seconds)
{
	void *handle = dlopen(path, RTLD_NOW);
	loop_fn *loop = handle ? dlsym(handle, "entry") : NULL;

	if (!loop)
		exit(1);
	say("loaded");
	getchar();
	spin(loop, seconds);
	dlclose(handle);
	say("unloaded");
	while (getchar() != EOF)
		;
}

int main(int argc, char **argv)
{
	page = sysconf(_SC_PAGESIZE);
	if (argc == 3 && !strcmp(argv[1], "anon"))
		churn(strtol(argv[2], NULL, 10), -1);
	else if (argc == 3 && !strcmp(argv[1], "files"))
		churn(strtol(argv[2], NULL, 10), code_file());
	else if (argc == 3 && !strcmp(argv[1], "jit"))
		run_generated(argv[2]);
	else if (argc == 4 && !strcmp(argv[1], "library"))
		library(argv[2], argv[3]);
	else
		return 2;
	printf("%.0f\n", (double)now(CLOCK_PROCESS_CPUTIME_ID) / 1e6);
	return 0;
}
#endif
