/* SPDX-License-Identifier: GPL-2.0 */
/* Samples every hit of a tracepoint, whatever -F or -c says for the other events. */
#ifndef __PERF_COMMON_TRACEPOINT_H
#define __PERF_COMMON_TRACEPOINT_H

struct evlist;
struct evsel;

/* Returns 0 or a negative errno. */
int evsel__sample_every_hit(struct evsel *evsel);
/* Adds the tracepoint @name to the list, sampled in that way. Returns NULL on failure. */
struct evsel *evlist__add_every_hit(struct evlist *evlist, const char *name);

#endif /* __PERF_COMMON_TRACEPOINT_H */
