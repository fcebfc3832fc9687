/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Messages on stderr that never hold up a recording. The log is often on the very disk
 * that has stalled, so a message that cannot be written at once is dropped and counted.
 * Only the main thread may call these. Code that may wait uses perf's pr_err().
 */
#ifndef __PERF_COMMON_LOG_H
#define __PERF_COMMON_LOG_H

#include <linux/types.h>
#include "common/clock.h"
#include "util/debug.h"

#define LOG_PREFIX "[ perf record: "

/*
 * These three print "[DATE TIME] [ perf record: TEXT ]" on a line. The first is for something
 * that happened earlier, at @wall_time. -q silences the last.
 */
void log__at(u64 wall_time, const char *fmt, ...) __printf(2, 3);
#define log__error(...) log__at(clock__ns(CLOCK_REALTIME), __VA_ARGS__)
#define log__info(...) (quiet ? (void)0 : log__error(__VA_ARGS__))

/* For readers of a log: what follows the time in @line, or all of it if it has none. */
const char *log__skip_time(const char *line);

/* On a terminal, shows @text in place of the last one. NULL wipes it. */
void log__progress(const char *text);

/*
 * Between these two, the thread perf-logger does the writing if stderr is a file, since
 * poll() cannot tell whether a write to a file would block. The second waits for the thread.
 */
void log__start_thread(void);
void log__stop_thread(void);

/* While this is on, messages add no more than 1M to a stderr that is a file. */
void log__limit(bool on);
u64 log__nr_lost(void);

#endif /* __PERF_COMMON_LOG_H */
