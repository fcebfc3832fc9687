/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the keys that are about latency in perf report's lists of sort keys and fields. */
#ifndef __PERF_LATENCY_KEYS_H
#define __PERF_LATENCY_KEYS_H

#include <stdbool.h>

struct evlist;

enum sort_key {
	/* With or without children. */
	KEY__LATENCY,
	KEY__LATENCY_ACC,
	KEY__OVERHEAD,
	KEY__OVERHEAD_ACC,
	KEY__PARALLELISM,
};

bool keys__start_with(const char *keys, enum sort_key key);
/* @keys may be NULL. */
bool keys__have(const char *keys, enum sort_key key);

/* These three look at the keys in --sort, --fields and the config's report.sort_order. */
bool keys__have_latency(struct evlist *evlist);
bool keys__have_parallelism(struct evlist *evlist);
bool keys__rank_by_latency(struct evlist *evlist, bool by_default);

#endif /* __PERF_LATENCY_KEYS_H */
