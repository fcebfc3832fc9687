/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives 6.12's histograms the Latency and Parallelism columns and sort keys, which mainline has.
 * The hooks in patches/6.12/latency-columns.cocci call these.
 */
#ifndef __PERF_COMPAT_LATENCY_COLUMNS_H
#define __PERF_COMPAT_LATENCY_COLUMNS_H

#include "latency/weights.h"
#include "util/hist.h"

struct sort_entry;

extern struct latency_columns {
	/* The sort keys exist only in perf report. */
	bool	are_known;
	/* The user's --sort began with '+'. perf has removed that by the time we see the keys. */
	bool	keys_are_extra;
} latency_columns;

extern struct sort_entry sort_parallelism;

static inline struct hist_entry *hist_entry__weigh(struct hist_entry *he,
						   const struct addr_location *al,
						   const struct perf_sample *sample)
{
	if (!latency_weights.are_tracked)
		return he;
	he->parallelism = al->parallelism;
	he->stat.latency = al->latency;
	/* For a branch or a memory access, perf has since put its own weight in the period. */
	if (he->branch_info || he->mem_info) {
		latency_weights__set(sample, al->parallelism);
		he->stat.latency = latency_weights.latency;
	}
	return he;
}

static inline void hist_entry__add_child_latency(struct hist_entry *he,
						 const struct hist_entry *child)
{
	if (he->stat_acc)
		he->stat_acc->latency += child->stat.latency;
}

static inline void hists__add_latency(struct hists *hists, const struct hist_entry *he)
{
	hists->stats.total_latency += he->stat.latency;
	if (!he->filtered)
		hists->stats.total_non_filtered_latency += he->stat.latency;
}

/* Whether the column is a sum, such as Overhead, Latency or Samples, and not a key. */
static inline bool perf_hpp__is_sum(const struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == perf_hpp__format[PERF_HPP__OVERHEAD].cmp;
}

/* Totals start from the samples that were skipped, so that those still count in percentages. */
void hists__reset_totals(struct hists *hists);
double hists__latency_percent(struct hists *hists, u64 latency);

/* Whether @key is one of ours, in a command other than perf report. */
bool keys__is_foreign(const char *key);
/* Frees @keys, and returns them with Overhead or Latency added, or NULL if memory is short. */
char *keys__add_shares(char *keys);
/* The level of a key in --hierarchy. Leading Overhead and Latency columns share the first. */
int keys__level(const struct perf_hpp_fmt *fmt, int level);

/* Adds a column of overhead to the output, with the latency column before or after it. */
void latency_columns__add_pair(unsigned int overhead);
void latency_columns__reset_width(struct perf_hpp_fmt *fmt);
void latency_columns__cancel_children(void);
void perf_hpp__cancel_latency(struct evlist *evlist);

#endif /* __PERF_COMPAT_LATENCY_COLUMNS_H */
