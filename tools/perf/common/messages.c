// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/logger.h"
#include "common/messages.h"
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

void message_progress(const char *text)
{
	char line[256];

	if ((text || progress_shown) && isatty(STDERR_FILENO) &&
	    logger__write(line, scnprintf(line, sizeof(line), "\r%.200s\033[K", text ?: "")))
		progress_shown = text;
}

static void __printf(1, 0) print(const char *fmt, va_list args)
{
	bool full = log_is_full();
	char text[2048], line[sizeof(text) + 32];
	bool printed;
	int len;

	message_progress(NULL);
	vsnprintf(text, sizeof(text), fmt, args);
	len = scnprintf(line, sizeof(line), "[ perf record: %s ]\n",
			full ? "this log is full; truncate it to get more messages" : text);
	printed = !(full && limit_shown) && logger__write(line, len);
	limit_shown = full;
	logged += printed ? len : 0;
	nr_lost += full || !printed;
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
