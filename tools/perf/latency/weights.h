/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives perf's histograms each sample's latency: its period divided by its parallelism, the
 * number of threads that were running. Call graphs and limits go by a weight, which is the
 * latency if the user asks for that, and otherwise the period. For the hooks in util/ and ui/.
 */
#ifndef __PERF_LATENCY_WEIGHTS_H
#define __PERF_LATENCY_WEIGHTS_H

#include <linux/hash.h>
#include "util/addr_location.h"
#include "util/sample.h"

/* Latency is in fixed point, or a period of 1 would divide to nothing. */
#define MAX_LATENCY_SHIFT 12

struct evlist;
struct he_stat;
struct hists;

/* Global, like perf's other settings for showing histograms. */
extern struct latency_weights {
	/* Whether our tracker is at work, and its result for the sample that is being added. */
	bool	are_tracked;
	u32	parallelism;
	u64	latency;
	/* The bits of a latency's fraction: fewer once the sums need the room. */
	u8	shift;
	/* The user asked for the Latency column. */
	bool	are_wanted;
	/* The user put latency first, so it is the weight. */
	bool	come_first;
	/* For the end of the TUI's title. */
	char	title[96];
} latency_weights;

/* A hash of the time decides which way the latency is rounded, so that sums have no bias. */
static inline void latency_weights__set(const struct perf_sample *sample, u32 nr)
{
	u64 latency = nr ? sample->period << latency_weights.shift : 0;

	if (nr > 1)
		latency = (latency + ((u64)hash_64(sample->time, 16) * nr >> 16)) / nr;
	latency_weights.parallelism = nr;
	latency_weights.latency = latency;
}

static inline int addr_location__parallelism(const struct addr_location *al)
{
	return latency_weights.are_tracked ? (int)latency_weights.parallelism : al->parallelism;
}

static inline void addr_location__weigh(struct addr_location *al)
{
	if (!latency_weights.are_tracked)
		return;
	al->parallelism = latency_weights.parallelism;
	al->latency = latency_weights.latency;
}

/* For the sample that is being added. */
static inline u64 sample__weight(const struct perf_sample *sample)
{
	return latency_weights.come_first ? latency_weights.latency : sample->period;
}

u64 he_stat__weight(const struct he_stat *stat);
u64 hists__total_weight(struct hists *hists);
u64 hists__unfiltered_weight(struct hists *hists);
/* Rounds a call graph's fixed-point latency to a whole period, if it is printed as a period. */
u64 callchain__shown_weight(u64 weight);

/* For folded stacks: replaces the separator within a @name such as Java's "LMain;::run". */
char *latency_weights__fold_name(char *name);
/* Returns the new length. */
int latency_weights__add_title(char *title, size_t size, int len);
/* Drops one bit of fraction from all sums, lest they overflow. Call it before the collapse. */
void latency_weights__halve(struct evlist *evlist);

#endif /* __PERF_LATENCY_WEIGHTS_H */
