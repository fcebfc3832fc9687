// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "latency/columns.h"
#include "util/callchain.h"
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

void hists__reset_totals(struct hists *hists)
{
	hists->stats.total_period = hists->stats.skipped_period;
	hists->stats.total_latency = hists->stats.skipped_latency;
}

u64 callchain__shown_weight(u64 weight)
{
	unsigned int shift = latency_columns.shift;

	if (!latency_columns.come_first || callchain_param.value != CCVAL_PERIOD)
		return weight;
	return (weight + (1ULL << shift) / 2) >> shift;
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

/* perf accepts any prefix of a key's name. One of fewer than @least letters means another key. */
struct sort_key {
	const char	*name;
	size_t		least;
};

static const struct sort_key any_latency	= { "latency_children", 2 };
static const struct sort_key latency_children	= { "latency_children", 8 };
static const struct sort_key own_overhead	= { "overhead", 1 };
static const struct sort_key overhead_children	= { "overhead_children", 10 };
static const struct sort_key parallelism	= { "parallelism", 4 };

static bool is_key(const char *at, const struct sort_key *key)
{
	size_t len = strcspn(at, KEY_BREAKS);

	return len >= key->least && !strncasecmp(at, key->name, len);
}

static const char *first_key(const char *keys)
{
	return keys ? keys + strspn(keys, KEY_BREAKS) : "";
}

static bool has_key(const char *keys, const struct sort_key *key)
{
	for (const char *at = first_key(keys); *at; at = first_key(at + strcspn(at, KEY_BREAKS))) {
		if (is_key(at, key))
			return true;
	}
	return false;
}

/* The default sort keys, or NULL if perf will not use them, as when all events are tracepoints. */
static const char *default_keys(struct evlist *evlist)
{
	struct evsel *evsel;

	if (sort__mode != SORT_MODE__NORMAL || is_strict_order(sort_order ?: field_order))
		return NULL;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT)
			return default_sort_order;
	}
	return evlist__empty(evlist) ? default_sort_order : NULL;
}

static bool is_in_use(struct evlist *evlist, const struct sort_key *key)
{
	return has_key(sort_order, key) || has_key(field_order, key) ||
	       has_key(default_keys(evlist), key);
}

bool keys__have_latency(struct evlist *evlist)
{
	return is_in_use(evlist, &any_latency);
}

bool keys__have_parallelism(struct evlist *evlist)
{
	return is_in_use(evlist, &parallelism);
}

bool keys__rank_by_latency(struct evlist *evlist, bool by_default)
{
	const char *fields = is_strict_order(field_order) ? field_order : NULL;
	const char *first = first_key(sort_order ?: fields);

	if (is_key(first, &own_overhead) || is_key(first, &overhead_children))
		return false;
	/* The command line goes before the configuration. */
	return is_key(first, &any_latency) || by_default ||
	       is_key(first_key(default_keys(evlist)), &any_latency);
}

bool keys__is_foreign(const char *key)
{
	return !latency_columns.are_known &&
	       (is_key(key, &any_latency) || is_key(key, &parallelism));
}

/*
 * Only the column that orders the rows goes in front, since each key before the user's slows
 * the search for every sample's entry. perf itself appends the other columns as sort keys.
 */
char *keys__add_shares(char *keys)
{
	bool children = symbol_conf.cumulate_callchain;
	bool by_latency = latency_columns.come_first;
	const char *own = by_latency ? "latency," : "overhead,";
	const char *total = by_latency ? "latency_children," : "overhead_children,";
	bool names_own = has_key(keys, &any_latency) || strstr(keys, "overhead");
	bool names_total = by_latency ? has_key(keys, &latency_children) :
					!!strstr(keys, "overhead_children");
	char *all;
	int len;

	/* --sort comm,latency says where the column goes, but --sort +latency does not. */
	if (latency_columns.keys_are_extra && latency_columns.are_wanted) {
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

	if (!latency_columns.are_shown || !is_share(fmt))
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

	if (latency_columns.are_shown && latency_columns.come_first)
		hpp_dimension__add_output(latency);
	hpp_dimension__add_output(overhead);
	if (latency_columns.are_shown && !latency_columns.come_first)
		hpp_dimension__add_output(latency);
}

void latency_columns__reset_width(struct perf_hpp_fmt *fmt)
{
	if (fmt->idx == PERF_HPP__LATENCY || fmt->idx == PERF_HPP__LATENCY_ACC)
		fmt->len = max_t(int, strlen(fmt->name), 8);
}

char *latency_columns__fold_name(char *name)
{
	const char *separator = symbol_conf.field_sep ?: ";";

	if (!latency_columns.are_wanted || callchain_param.mode != CHAIN_FOLDED || !*separator)
		return name;
	for (char *at = strstr(name, separator); at; at = strstr(at + 1, separator))
		*at = strchr(separator, ':') ? '.' : ':';
	return name;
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

/* Returns the node's new weight, with all that is below it. */
static u64 halve_graph(struct callchain_node *node) /* NOLINT(misc-no-recursion) */
{
	node->hit /= 2;
	node->children_hit = 0;
	for (struct rb_node *at = rb_first(&node->rb_root_in); at; at = rb_next(at))
		node->children_hit += halve_graph(rb_entry(at, struct callchain_node, rb_node_in));
	return callchain_cumul_hits(node);
}

static void halve_hists(struct hists *hists)
{
	hists->stats.skipped_latency /= 2;
	if (latency_columns.come_first) {
		hists->callchain_period /= 2;
		hists->callchain_non_filtered_period /= 2;
	}
	for (struct rb_node *at = rb_first_cached(hists->entries_in); at; at = rb_next(at)) {
		struct hist_entry *he = rb_entry(at, struct hist_entry, rb_node_in);

		he->stat.latency /= 2;
		if (he->stat_acc)
			he->stat_acc->latency /= 2;
		if (latency_columns.come_first && hist_entry__has_callchains(he) &&
		    symbol_conf.use_callchain)
			halve_graph(&he->callchain->node);
	}
}

void latency_columns__halve(struct evlist *evlist)
{
	struct evsel *evsel;

	latency_columns.shift--;
	evlist__for_each_entry(evlist, evsel)
		halve_hists(evsel__hists(evsel));
}
