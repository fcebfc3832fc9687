// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "compat/latency/columns.h"
#include "latency/keys.h"
#include "util/evlist.h"
#include "util/sort.h"
#include "util/symbol_conf.h"

struct latency_columns latency_columns;

void hists__reset_totals(struct hists *hists)
{
	hists->stats.total_period = hists->stats.skipped_period;
	hists->stats.total_latency = hists->stats.skipped_latency * (1 << latency_weights.shift);
}

double hists__latency_percent(struct hists *hists, u64 latency)
{
	u64 total = hists__total_latency(hists);

	return total ? 100.0 * (double)latency / (double)total : 0;
}

static int64_t compare_parallelism(struct hist_entry *left, struct hist_entry *right)
{
	return (int64_t)right->parallelism - left->parallelism;
}

static int print_parallelism(struct hist_entry *he, char *buf, size_t size, unsigned int width)
{
	return scnprintf(buf, size, "%*u", width, he->parallelism);
}

struct sort_entry sort_parallelism = {
	.se_header	= "Parallelism",
	.se_cmp		= compare_parallelism,
	.se_snprintf	= print_parallelism,
	.se_width_idx	= HISTC_PARALLELISM,
};

bool keys__is_foreign(const char *key)
{
	return !latency_columns.are_known &&
	       (keys__start_with(key, KEY__LATENCY) || keys__start_with(key, KEY__PARALLELISM));
}

/*
 * Only the column that orders the rows goes in front, since each key before the user's slows
 * the search for every sample's entry. perf itself appends the other columns as sort keys.
 */
char *keys__add_shares(char *keys)
{
	bool children = symbol_conf.cumulate_callchain;
	bool by_latency = latency_weights.come_first;
	const char *own = by_latency ? "latency," : "overhead,";
	const char *total = by_latency ? "latency_children," : "overhead_children,";
	bool names_own = keys__have(keys, KEY__LATENCY) || strstr(keys, "overhead");
	bool names_total = by_latency ? keys__have(keys, KEY__LATENCY_ACC) :
					!!strstr(keys, "overhead_children");
	char *all;
	int len;

	/* --sort comm,latency says where the column goes, but --sort +latency does not. */
	if (latency_columns.keys_are_extra && latency_weights.are_wanted) {
		names_own = false;
		names_total = false;
	}
	/* perf can cancel Children only if it is also a key. A repeated key is ignored. */
	len = asprintf(&all, "%s%s%s%s", children && !names_total ? total : "",
		       names_own ? "" : own, keys, children ? ",overhead_children" : "");
	free(keys);
	return len < 0 ? NULL : all;
}

static bool is_column(const struct perf_hpp_fmt *fmt, unsigned int column)
{
	struct perf_hpp_fmt *model = &perf_hpp__format[column];

	return model->equal(model, (struct perf_hpp_fmt *)fmt);
}

static bool is_share(const struct perf_hpp_fmt *fmt)
{
	return is_column(fmt, PERF_HPP__OVERHEAD) || is_column(fmt, PERF_HPP__LATENCY);
}

int keys__level(const struct perf_hpp_fmt *fmt, int level)
{
	struct perf_hpp_fmt *earlier;

	if (!symbol_conf.enable_latency || !is_share(fmt))
		return level;
	perf_hpp_list__for_each_sort_list(&perf_hpp_list, earlier) {
		if (!is_share(earlier))
			return level;
	}
	return 0;
}

void latency_columns__add_pair(unsigned int overhead)
{
	int latency = overhead == PERF_HPP__OVERHEAD ? PERF_HPP__LATENCY : PERF_HPP__LATENCY_ACC;

	if (symbol_conf.enable_latency && latency_weights.come_first)
		hpp_dimension__add_output(latency);
	hpp_dimension__add_output(overhead);
	if (symbol_conf.enable_latency && !latency_weights.come_first)
		hpp_dimension__add_output(latency);
}

void latency_columns__reset_width(struct perf_hpp_fmt *fmt)
{
	if (fmt->idx == PERF_HPP__LATENCY || fmt->idx == PERF_HPP__LATENCY_ACC)
		fmt->len = max_t(int, strlen(fmt->name), 8);
}

static void discard(struct perf_hpp_fmt *fmt)
{
	list_del_init(&fmt->list);
	list_del_init(&fmt->sort_list);
	if (fmt->free)
		fmt->free(fmt);
}

static void remove_column(struct perf_hpp_list *list, unsigned int column)
{
	struct perf_hpp_fmt *fmt, *next;

	perf_hpp_list__for_each_format_safe(list, fmt, next) {
		if (is_column(fmt, column))
			discard(fmt);
	}
	perf_hpp_list__for_each_sort_list_safe(list, fmt, next) {
		if (is_column(fmt, column))
			discard(fmt);
	}
}

void latency_columns__cancel_children(void)
{
	remove_column(&perf_hpp_list, PERF_HPP__LATENCY_ACC);
}

void perf_hpp__cancel_latency(struct evlist *evlist)
{
	struct perf_hpp_list_node *node;
	struct evsel *evsel;

	symbol_conf.enable_latency = false;
	remove_column(&perf_hpp_list, PERF_HPP__LATENCY);
	remove_column(&perf_hpp_list, PERF_HPP__LATENCY_ACC);
	evlist__for_each_entry(evlist, evsel) {
		list_for_each_entry(node, &evsel__hists(evsel)->hpp_formats, list)
			remove_column(&node->hpp, PERF_HPP__LATENCY);
	}
}
