// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "latency/columns.h"
#include "util/evlist.h"
#include "util/sort.h"
#include "util/symbol_conf.h"

#define KEY_BREAKS "{}, +"

struct latency_columns latency_columns;

u64 he_stat__weight(const struct he_stat *stat)
{
	return latency_columns.come_first ? stat->latency : stat->period;
}

static u64 total_latency(const struct hists *hists)
{
	return symbol_conf.filter_relative ? hists->stats.total_non_filtered_latency :
					     hists->stats.total_latency;
}

u64 hists__total_weight(struct hists *hists)
{
	return latency_columns.come_first ? total_latency(hists) : hists__total_period(hists);
}

u64 hists__unfiltered_weight(struct hists *hists)
{
	return latency_columns.come_first ? hists->stats.total_latency : hists->stats.total_period;
}

double hists__latency_percent(struct hists *hists, u64 latency)
{
	u64 total = total_latency(hists);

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

/* perf takes the start of a key for the key. With fewer than @least letters, it is another. */
static bool is_key(const char *at, const char *name, size_t least)
{
	size_t len = strcspn(at, KEY_BREAKS);

	return len >= least && !strncasecmp(at, name, len);
}

static bool is_latency(const char *at)
{
	return is_key(at, "latency_children", 2);
}

static bool is_overhead(const char *at)
{
	return is_key(at, "overhead", 1) || is_key(at, "overhead_children", 10);
}

static bool is_parallelism(const char *at)
{
	return is_key(at, "parallelism", 4);
}

static const char *first_key(const char *keys)
{
	return keys ? keys + strspn(keys, KEY_BREAKS) : "";
}

static bool has_key(const char *keys, bool (*is)(const char *at))
{
	for (const char *at = first_key(keys); *at; at = first_key(at + strcspn(at, KEY_BREAKS))) {
		if (is(at))
			return true;
	}
	return false;
}

bool keys__have_latency(void)
{
	return has_key(sort_order, is_latency) || has_key(field_order, is_latency);
}

bool keys__have_parallelism(void)
{
	return has_key(sort_order, is_parallelism) || has_key(field_order, is_parallelism);
}

bool keys__rank_by_latency(bool by_default)
{
	const char *first = first_key(sort_order ?: is_strict_order(field_order) ? field_order : "");

	return is_latency(first) || (by_default && !is_overhead(first));
}

bool keys__is_foreign(const char *key)
{
	return !latency_columns.are_known && (is_latency(key) || is_parallelism(key));
}

/* A key that comes twice is ignored the second time. */
char *keys__add_shares(char *keys)
{
	bool children = symbol_conf.cumulate_callchain;
	const char *latency = children ? "latency_children,latency" : "latency";
	const char *overhead = children ? "overhead_children,overhead" : "overhead";
	const char *major = latency_columns.come_first ? latency : overhead;
	const char *minor = latency_columns.come_first ? overhead : latency;
	char *all;
	int len;

	/*
	 * The user's own order stands, as in comm,latency. The minor share goes last,
	 * as each key before the real ones slows the search for every sample's entry.
	 */
	if (has_key(keys, is_latency) || strstr(keys, "overhead"))
		len = asprintf(&all, "%s,%s,%s", keys, major, minor);
	else
		len = asprintf(&all, "%s,%s,%s", major, keys, minor);
	free(keys);
	return len < 0 ? NULL : all;
}

static bool is_column(const struct perf_hpp_fmt *fmt, unsigned int column)
{
	return perf_hpp__format[column].equal(&perf_hpp__format[column], (struct perf_hpp_fmt *)fmt);
}

int keys__level(const struct perf_hpp_fmt *fmt, int level)
{
	bool is_share = is_column(fmt, PERF_HPP__OVERHEAD) || is_column(fmt, PERF_HPP__LATENCY);

	return latency_columns.are_shown && is_share ? 0 : level;
}

void latency_columns__add(unsigned int column, bool before)
{
	if (latency_columns.are_shown && before == latency_columns.come_first)
		hpp_dimension__add_output(column == PERF_HPP__OVERHEAD ? PERF_HPP__LATENCY :
									 PERF_HPP__LATENCY_ACC);
}

int latency_columns__add_title(char *title, size_t size, int len)
{
	return len + scnprintf(title + len, size - len, "%s", latency_columns.title);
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

void latency_columns__hide(struct evlist *evlist)
{
	struct perf_hpp_list_node *node;
	struct evsel *evsel;

	latency_columns.are_shown = false;
	remove_column(&perf_hpp_list, PERF_HPP__LATENCY);
	remove_column(&perf_hpp_list, PERF_HPP__LATENCY_ACC);
	evlist__for_each_entry(evlist, evsel) {
		list_for_each_entry(node, &evsel__hists(evsel)->hpp_formats, list)
			remove_column(&node->hpp, PERF_HPP__LATENCY);
	}
}
