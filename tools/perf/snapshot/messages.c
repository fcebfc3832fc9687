// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include "snapshot/messages.h"
#include "util/debug.h"

#define MAX_LOG (1 << 20)

static bool progress_shown, limited, limit_shown;
static u64 nr_lost, logged;

void messages__limit(bool on)
{
	limited = on;
}

u64 messages__nr_lost(void)
{
	return nr_lost;
}

static bool log_is_full(void)
{
	struct stat log;

	if (!limited || logged < MAX_LOG || fstat(STDERR_FILENO, &log) || !S_ISREG(log.st_mode))
		return false;
	/* It has been truncated. */
	if (log.st_size < MAX_LOG)
		logged = 0;
	return logged;
}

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
	bool full = log_is_full();
	char text[2048];
	int len = 0;

	message_progress(NULL);
	vsnprintf(text, sizeof(text), fmt, args);
	if (can_print() && !(full && limit_shown))
		len = fprintf(stderr, "[ perf record: %s ]\n",
			      full ? "this log is full; truncate it to get more messages" : text);
	limit_shown = full;
	logged += len > 0 ? len : 0;
	nr_lost += full || len <= 0;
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
