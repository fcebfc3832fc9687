/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_LOGGER_H
#define __PERF_COMMON_LOGGER_H

#include <stdbool.h>
#include <stddef.h>

/* Between these two, a thread does the writing if stderr is a file. The second waits for it. */
void logger__start(void);
void logger__stop(void);

/* Writes up to PIPE_BUF bytes to stderr, or returns false if that would hold the caller up. */
bool logger__write(const char *text, size_t len);

#endif /* __PERF_COMMON_LOGGER_H */
