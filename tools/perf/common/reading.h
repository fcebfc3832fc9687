/* SPDX-License-Identifier: GPL-2.0 */
/* What a command needs to read any recording in order, from a file or a pipe, with its names. */
#ifndef __PERF_COMMON_READING_H
#define __PERF_COMMON_READING_H

struct perf_tool;

/* Does perf_tool__init(), and sets the handlers of threads, mappings and a pipe's header. */
void perf_tool__init_reader(struct perf_tool *tool);

#endif /* __PERF_COMMON_READING_H */
