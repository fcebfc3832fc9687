/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_MESSAGES_H
#define __PERF_COMMON_MESSAGES_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stdbool.h>
#include "common/text.h"

/* On stderr. The first two are lines in perf record's brackets; -q silences the first. */
void message(const char *fmt, ...) __printf(1, 2);
void message_error(const char *fmt, ...) __printf(1, 2);
/* Only on a terminal, in place of the last one. NULL wipes it. */
void message_progress(const char *text);

/* While this is on, the first two add no more than 1M to a stderr that is a file. */
void messages__limit(bool on);
u64 messages__nr_lost(void);

#endif /* __PERF_COMMON_MESSAGES_H */
