/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_COMMON_TRACEPOINT_H
#define __PERF_COMMON_TRACEPOINT_H

struct evlist;
struct evsel;

/* Gives it a period of its own, which -F and -c leave alone. Returns 0 or a negative errno. */
int evsel__sample_every_hit(struct evsel *evsel);
/* Adds a tracepoint that is sampled so. NULL if it cannot. */
struct evsel *evlist__add_every_hit(struct evlist *evlist, const char *name);

#endif /* __PERF_COMMON_TRACEPOINT_H */
