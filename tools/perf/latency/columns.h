/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The Latency columns of perf's histograms, for the hooks in util/ and ui/. A sample's latency
 * is its period divided by its parallelism, the number of threads that were running.
 */
#ifndef __PERF_LATENCY_COLUMNS_H
#define __PERF_LATENCY_COLUMNS_H

#include <linux/hash.h>
#include "util/hist.h"
#include "util/sample.h"

/* Latency is in fixed point, or a period of 1 would divide to nothing. */
#define MAX_LATENCY_SHIFT 12

struct sort_entry;

/* Global, like perf's other settings for showing histograms. */
extern struct latency_columns {
	/* The sort keys exist only in perf report. */
	bool	are_known;
	/* Whether Latency is shown beside Overhead, and whether the user asked for it. */
	bool	are_shown, are_wanted;
	/* Latency precedes Overhead, orders the rows, and is what graphs and limits go by. */
	bool	come_first;
	/* The user's --sort began with '+'. perf has removed that by the time we see the keys. */
	bool	keys_are_extra;
	/* The bits of a latency's fraction: fewer once the sums need the room. */
	u8	shift;
	/* For the end of the TUI's title. */
	char	title[96];
} latency_columns;

extern struct sort_entry sort_parallelism;

/* A hash of the time decides which way it is rounded, so that sums have no bias. */
static inline u64 sample__latency(const struct perf_sample *sample)
{
	u32 nr = sample->parallelism;
	u64 whole = sample->period << latency_columns.shift;

	if (nr <= 1)
		return nr ? whole : 0;
	return (whole + ((u64)hash_64(sample->time, 16) * nr >> 16)) / nr;
}

static inline struct hist_entry *hist_entry__weigh(struct hist_entry *he,
						   const struct perf_sample *sample)
{
	he->parallelism = sample->parallelism;
	he->stat.latency = sample__latency(sample);
	return he;
}

static inline u64 sample__weight(const struct perf_sample *sample)
{
	return latency_columns.come_first ? sample__latency(sample) : sample->period;
}

static inline void hist_entry__add_child_latency(struct hist_entry *he,
						 const struct hist_entry *child)
{
	if (he->stat_acc)
		he->stat_acc->latency += child->stat.latency;
}

/* Whether the column is a sum, such as Overhead, Latency or Samples, and not a key. */
static inline bool perf_hpp__is_sum(const struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == perf_hpp__format[PERF_HPP__OVERHEAD].cmp;
}

/* Totals start from the samples that were skipped, so that those still count in percentages. */
void hists__reset_totals(struct hists *hists);
/* Rounds a call graph's fixed-point latency to a whole period, if it is printed as a period. */
u64 callchain__shown_weight(u64 weight);
u64 hists__unfiltered_weight(struct hists *hists);
double hists__latency_percent(struct hists *hists, u64 latency);

/* These three look at the keys in --sort, --fields and the config's report.sort_order. */
bool keys__have_latency(struct evlist *evlist);
bool keys__have_parallelism(struct evlist *evlist);
bool keys__rank_by_latency(struct evlist *evlist, bool by_default);
/* Whether @key is one of ours, in a command other than perf report. */
bool keys__is_foreign(const char *key);
/* Frees @keys, and returns them with Overhead or Latency added, or NULL if memory is short. */
char *keys__add_shares(char *keys);
/* The level of a key in --hierarchy. Leading Overhead and Latency columns share the first. */
int keys__level(const struct perf_hpp_fmt *fmt, int level);

/* Adds a column of overhead to the output, with the latency column before or after it. */
void latency_columns__add_pair(unsigned int overhead);
void latency_columns__reset_width(struct perf_hpp_fmt *fmt);
/* For folded stacks: replaces the separator within a @name such as Java's "LMain;::run". */
char *latency_columns__fold_name(char *name);
/* Returns the new length. */
int latency_columns__add_title(char *title, size_t size, int len);
void latency_columns__cancel_children(void);
void latency_columns__hide(struct evlist *evlist);
/* Drops one bit of fraction from all sums, lest they overflow. Call it before the collapse. */
void latency_columns__halve(struct evlist *evlist);

#endif /* __PERF_LATENCY_COLUMNS_H */
