// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>
#include "snapshot/messages.h"
#include "util/debug.h"

static bool progress_shown;

/* A pipe that nobody reads, or a terminal on hold, must not stop the recording. */
static bool can_print(void)
{
	struct pollfd out = { .fd = STDERR_FILENO, .events = POLLOUT };

	return poll(&out, 1, 0) != 0;
}

void message_progress(const char *text)
{
	if ((!text && !progress_shown) || !isatty(STDERR_FILENO) || !can_print())
		return;
	fprintf(stderr, "\r%s\033[K", text ?: "");
	progress_shown = text;
}

static void __printf(1, 0) print(const char *fmt, va_list args)
{
	char text[2048];

	message_progress(NULL);
	vsnprintf(text, sizeof(text), fmt, args);
	if (can_print())
		fprintf(stderr, "[ perf record: %s ]\n", text);
}

void message(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	if (!quiet)
		print(fmt, args);
	va_end(args);
}

void message_error(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	print(fmt, args);
	va_end(args);
}
