// SPDX-License-Identifier: GPL-2.0
/*
 * loop BATCHES TURNS...: for each TURNS, that many batches of a loop of two instructions a turn,
 * labelled with it. Prints /proc/self/io, which counts its read() calls. For ARM only.
 */
#include <perfctl.h>
#include <stdio.h>
#include <stdlib.h>

static void loop(unsigned long turns)
{
#if defined(__aarch64__) || defined(__arm__)
	__asm__ volatile("1: subs %0, %0, #1; bne 1b" : "+r"(turns) : : "cc");
#else
	exit(turns != 0);
#endif
}

int main(int argc, char **argv)
{
	char line[64];
	FILE *io;

	for (int arg = 2; arg < argc; arg++) {
		unsigned long turns = strtoul(argv[arg], NULL, 10);

		for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
			if (perfctl_batch_begin(argv[arg]))
				return 1;
			loop(turns);
			if (perfctl_batch_end(turns))
				return 1;
		}
	}
	io = fopen("/proc/self/io", "r");
	if (!io)
		return 1;
	while (fgets(line, sizeof(line), io))
		fputs(line, stdout);
	return fclose(io);
}
