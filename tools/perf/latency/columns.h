/* SPDX-License-Identifier: GPL-2.0 */
/* Latency in perf's histograms; what util/ and ui/ call. */
#ifndef __PERF_LATENCY_COLUMNS_H
#define __PERF_LATENCY_COLUMNS_H

#include <linux/hash.h>
#include "util/hist.h"
#include "util/sample.h"

/* Latency is in fixed point, or a period of 1 would divide to nothing. */
#define MAX_LATENCY_SHIFT 12

struct sort_entry;

/* Global, as the rest of how histograms are shown is. */
extern struct latency_columns {
	/* Only perf report has the keys. */
	bool	are_known;
	/* Beside Overhead, and whether the user asked for that. */
	bool	are_shown, are_wanted;
	/* Then latency also orders the rows, and weighs call graphs and --percent-limit. */
	bool	come_first;
	/* --sort starts with a +, which perf takes away. */
	bool	keys_are_extra;
	/* The bits of a latency's fraction: fewer once the sums need the room. */
	u8	shift;
	/* For the end of the TUI's title. */
	char	title[96];
} latency_columns;

extern struct sort_entry sort_parallelism;

/* What is added before the division makes the rounding fair. */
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

static inline u64 weight__to_period(u64 weight)
{
	unsigned int shift = latency_columns.come_first ? latency_columns.shift : 0;

	return (weight + (1ULL << shift) / 2) >> shift;
}

/* Overhead, Latency, Samples and the like. */
static inline bool perf_hpp__is_sum(const struct perf_hpp_fmt *fmt)
{
	return fmt->cmp == perf_hpp__format[PERF_HPP__OVERHEAD].cmp;
}

u64 hists__unfiltered_weight(struct hists *hists);
double hists__latency_percent(struct hists *hists, u64 latency);

/* Of --sort, --fields and report.sort_order. */
bool keys__have_latency(struct evlist *evlist);
bool keys__have_parallelism(struct evlist *evlist);
bool keys__rank_by_latency(struct evlist *evlist, bool by_default);
bool keys__is_foreign(const char *key);
/* Takes and returns an allocated list, with the share columns added. NULL if memory is short. */
char *keys__add_shares(char *keys);
/* In a hierarchy, the leading share columns stand side by side, and make no level. */
int keys__level(const struct perf_hpp_fmt *fmt, int level);

/* Call before and after Overhead's @column is added to the output. */
void latency_columns__add(unsigned int column, bool before);
/* In a folded stack, changes what would split the frame's @name, as in Java's "LMain;::run". */
char *latency_columns__fold_name(char *name);
/* Returns the new length. */
int latency_columns__add_title(char *title, size_t size, int len);
void latency_columns__cancel_children(void);
void latency_columns__hide(struct evlist *evlist);
/* Takes a bit off the shift, and off all sums so far. Only before the entries are collapsed. */
void latency_columns__halve(struct evlist *evlist);

#endif /* __PERF_LATENCY_COLUMNS_H */
