// SPDX-License-Identifier: GPL-2.0
/*
 * A runtime that generates code at fixed addresses, and names it as its arguments say. It has a
 * copy of one loop at every 0x100 bytes from 0x10000000 on. Addresses are in hexadecimal.
 *
 *   spin ADDRESS SECONDS NAME  runs that copy, and prints "NAME START END" by CLOCK_MONOTONIC
 *   write TEXT                 appends to its perf map, which it keeps open
 *   fill COUNT                 appends so many lines about other addresses
 *   rewrite TEXT               truncates the map first
 *   close, delete              of the map
 *   load ADDRESS NAME          adds a record to its jitdump file
 *   move FROM TO               the same
 *   await FILE                 says "waiting" on stderr, and sleeps until the file exists
 *   exec                       starts again with the remaining arguments
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define CODE_START	0x10000000UL
#define CODE_SIZE	0x100UL
#define NR_COPIES	16

typedef void loop_fn(void);

struct prefix {
	uint32_t type, size;
	uint64_t time;
	uint32_t pid, tid;
};

static char map_path[32];
static FILE *map, *dump;

static void loop(void)
{
	for (volatile int i = 0; i < 200000; i++)
		;
}

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void generate(void)
{
	char *code = mmap((void *)CODE_START, NR_COPIES * CODE_SIZE,
			  PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);

	if (code == MAP_FAILED)
		exit(1);
	for (int i = 0; i < NR_COPIES; i++)
		memcpy(code + i * CODE_SIZE, (void *)loop, CODE_SIZE);
	__builtin___clear_cache(code, code + NR_COPIES * CODE_SIZE);
}

static uintptr_t address(const char *text)
{
	return strtoul(text, NULL, 16);
}

static void spin(char **args)
{
	loop_fn *copy = (loop_fn *)address(args[0]);
	uint64_t start = now(), end = start + strtod(args[1], NULL) * 1e9;

	while (now() < end)
		copy();
	printf("%s %.9f %.9f\n", args[2], start / 1e9, now() / 1e9);
}

static void open_map(const char *mode)
{
	map = map ?: fopen(map_path, mode);
	if (!map)
		exit(1);
}

static void write_text(char **args)
{
	open_map("ae");
	fputs(args[0], map);
}

static void fill(char **args)
{
	open_map("ae");
	for (long i = strtol(args[0], NULL, 10); i > 0; i--)
		fprintf(map, "%lx 40 JS:*filler%ld /srv/app/lib/module.js:1:1\n",
			2 * CODE_START + 0x40 * i, i);
}

static void close_map(char **args __attribute__((unused)))
{
	if (map)
		fclose(map);
	map = NULL;
}

static void rewrite(char **args)
{
	close_map(args);
	open_map("we");
	write_text(args);
}

static void delete_map(char **args __attribute__((unused)))
{
	unlink(map_path);
}

/* The format is in upstream's Documentation/jitdump-specification.txt. */
static void open_dump(void)
{
	struct {
		uint32_t magic, version, size, machine, pad, pid;
		uint64_t time, flags;
	} header = { 0x4A695444, 1, sizeof(header), 0, 0, getpid(), now(), 0 };
	char path[32];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	dump = fopen(path, "w+e");
	if (!dump ||
	    mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		exit(1);
	fwrite(&header, sizeof(header), 1, dump);
}

static void start_record(uint32_t type, const uint64_t *fields, size_t size, size_t more)
{
	struct prefix prefix = { type, sizeof(prefix) + size + more, now(), getpid(), getpid() };

	if (!dump)
		open_dump();
	fwrite(&prefix, sizeof(prefix), 1, dump);
	fwrite(fields, size, 1, dump);
}

static void load(char **args)
{
	static uint64_t index;
	uint64_t fields[] = { address(args[0]), address(args[0]), CODE_SIZE, ++index };

	start_record(0, fields, sizeof(fields), strlen(args[1]) + 1 + CODE_SIZE);
	fwrite(args[1], strlen(args[1]) + 1, 1, dump);
	fwrite((void *)loop, CODE_SIZE, 1, dump);
}

static void move(char **args)
{
	uint64_t fields[] = { address(args[1]), address(args[0]), address(args[1]), CODE_SIZE, 1 };

	start_record(1, fields, sizeof(fields), 0);
}

static void await(char **args)
{
	fputs("waiting\n", stderr);
	while (access(args[0], F_OK))
		usleep(10000);
}

static void exec_again(char **args)
{
	execv("/proc/self/exe", args - 1);
	exit(1);
}

static const struct command {
	const char	*name;
	int		nr_args;
	void		(*run)(char **args);
} commands[] = {
	{ "spin", 3, spin }, { "write", 1, write_text }, { "fill", 1, fill },
	{ "rewrite", 1, rewrite }, { "close", 0, close_map }, { "delete", 0, delete_map },
	{ "load", 2, load }, { "move", 2, move }, { "await", 1, await },
	{ "exec", 0, exec_again }, {},
};

int main(int argc, char **argv)
{
	snprintf(map_path, sizeof(map_path), "/tmp/perf-%d.map", getpid());
	generate();
	for (int i = 1; i < argc;) {
		const struct command *command = commands;

		while (command->name && strcmp(command->name, argv[i]) != 0)
			command++;
		if (!command->name || i + command->nr_args >= argc)
			return 2;
		command->run(argv + i + 1);
		fflush(NULL);
		i += 1 + command->nr_args;
	}
	return 0;
}
