// SPDX-License-Identifier: GPL-2.0
/*
 * ticker MS: each millisecond for that long, makes ten getsid() calls and spins a little.
 * Prints how many calls it made.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long calls = 0;

	if (argc != 2)
		return 2;
	for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
		for (int i = 0; i < 10; i++, calls++)
			getsid(0);
		for (volatile int i = 0; i < 20000; i++)
			;
		usleep(850);
	}
	printf("%ld\n", calls);
	return 0;
}
