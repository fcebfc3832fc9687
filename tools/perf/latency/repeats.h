/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A short cut for perf report without call graphs. Most samples repeat an earlier one: they have
 * its process, thread name and address, and so go to its histogram entry. This remembers where
 * perf put each, and adds a repeat there with no search for its thread, map, symbol or entry.
 */
#ifndef __PERF_LATENCY_REPEATS_H
#define __PERF_LATENCY_REPEATS_H

#include <stdbool.h>

struct evsel;
struct hist_entry_iter;
struct machine;
struct perf_tool;

/* Call for each file, once @tool has its handlers. It wraps those that change threads or maps. */
void repeats__init(struct perf_tool *tool);
void repeats__exit(void);

/*
 * Returns true if it has added @iter's sample. Otherwise the caller does, with @iter, through
 * which this learns the entry. @cpu_list is the filter of -C, and @arg is for @iter's callback.
 */
bool repeats__add(struct hist_entry_iter *iter, struct evsel *evsel, struct machine *machine,
		  const char *cpu_list, void *arg);

#endif /* __PERF_LATENCY_REPEATS_H */
