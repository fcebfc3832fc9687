// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include "common/compat.h"
#include "latency/weights.h"
#include "util/callchain.h"
#include "util/evlist.h"
#include "util/hist.h"
#include "util/sort.h"
#include "util/symbol_conf.h"

struct latency_weights latency_weights;

u64 he_stat__weight(const struct he_stat *stat)
{
	return latency_weights.come_first ? stat->latency : stat->period;
}

u64 hists__total_weight(struct hists *hists)
{
	return latency_weights.come_first ? hists__total_latency(hists) :
					    hists__total_period(hists);
}

u64 hists__unfiltered_weight(struct hists *hists)
{
	return latency_weights.come_first ? hists->stats.total_latency : hists->stats.total_period;
}

u64 callchain__shown_weight(u64 weight)
{
	unsigned int shift = latency_weights.shift;

	if (!latency_weights.come_first || callchain_param.value != CCVAL_PERIOD)
		return weight;
	return (weight + (1ULL << shift) / 2) >> shift;
}

char *latency_weights__fold_name(char *name)
{
	const char *separator = symbol_conf.field_sep ?: ";";

	if (!latency_weights.are_wanted || callchain_param.mode != CHAIN_FOLDED || !*separator)
		return name;
	for (char *at = strstr(name, separator); at; at = strstr(at + 1, separator))
		*at = strchr(separator, ':') ? '.' : ':';
	return name;
}

int latency_weights__add_title(char *title, size_t size, int len)
{
	return len + scnprintf(title + len, size - len, "%s", latency_weights.title);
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
	if (latency_weights.come_first) {
		hists->callchain_period /= 2;
		hists->callchain_non_filtered_period /= 2;
	}
	for (struct rb_node *at = rb_first_cached(hists->entries_in); at; at = rb_next(at)) {
		struct hist_entry *he = rb_entry(at, struct hist_entry, rb_node_in);

		he->stat.latency /= 2;
		if (he->stat_acc)
			he->stat_acc->latency /= 2;
		if (latency_weights.come_first && hist_entry__has_callchains(he) &&
		    symbol_conf.use_callchain)
			halve_graph(&he->callchain->node);
	}
}

void latency_weights__halve(struct evlist *evlist)
{
	struct evsel *evsel;

	latency_weights.shift--;
	evlist__for_each_entry(evlist, evsel)
		halve_hists(evsel__hists(evsel));
}
