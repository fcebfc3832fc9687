/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf daemon start: reads the config, locks the base and detaches. All that can go wrong
 * does so before the command returns.
 */
#ifndef __PERF_DAEMON_START_H
#define __PERF_DAEMON_START_H

#include <stdbool.h>

/* @config and @base are the options' values, or NULL. Returns the exit status. */
int daemon__start(const char *config, const char *base, bool foreground);

#endif /* __PERF_DAEMON_START_H */
