// SPDX-License-Identifier: GPL-2.0
/* usage: unit [NAME]. Runs that test, or lists them all. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include "tests/unit/unit.h"
#include "util/debug.h"

static struct unit_test *tests, **last = &tests;

/* Stand-ins for util/debug.c, which would bring in all of perf. */
int verbose;

int eprintf(int level, int var, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (var >= level)
		vfprintf(stderr, fmt, args);
	va_end(args);
	return 0;
}

FILE *debug_file(void)
{
	return stderr;
}

void unit__register(struct unit_test *test)
{
	*last = test;
	last = &test->next;
}

void unit__check(bool ok, const char *file, int line, const char *what)
{
	if (ok)
		return;
	fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
	_Exit(1);
}

void unit__check_equal(long long got, long long want, const char *file, int line, const char *what)
{
	if (got == want)
		return;
	fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, what, got, want);
	_Exit(1);
}

u32 unit__random(u32 limit)
{
	static unsigned short state[3] = { 1, 2, 3 };

	return nrand48(state) % limit;
}

int main(int argc, char **argv)
{
	for (struct unit_test *test = tests; test; test = test->next) {
		if (argc < 2) {
			puts(test->name);
		} else if (!strcmp(argv[1], test->name)) {
			test->run();
			return 0;
		}
	}
	return argc >= 2;
}
