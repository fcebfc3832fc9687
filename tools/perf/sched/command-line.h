/* SPDX-License-Identifier: GPL-2.0 */
/* Finds options in the command line of perf record that a file's header has. */
#ifndef __PERF_SCHED_COMMAND_LINE_H
#define __PERF_SCHED_COMMAND_LINE_H

#include <stdbool.h>

struct perf_env;

/* Whether perf record itself, and not its workload, had the option with the long @name. */
bool command_line__has_option(const struct perf_env *env, const char *name);

#endif /* __PERF_SCHED_COMMAND_LINE_H */
