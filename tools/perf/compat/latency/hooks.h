/* SPDX-License-Identifier: GPL-2.0 */
/* What 6.12's perf report calls to choose its columns; see patches/6.12/latency-columns.cocci. */
#ifndef __PERF_COMPAT_LATENCY_HOOKS_H
#define __PERF_COMPAT_LATENCY_HOOKS_H

#include "compat/latency/columns.h"
#include "compat/latency/filter.h"
#include "latency/hooks.h"
#include "util/session.h"
#include "util/sort.h"

#define OPT_LATENCY_COLUMNS OPT_LIST(							\
	OPT_BOOLEAN(0, "latency", &symbol_conf.prefer_latency,				\
		    "weigh samples by wall time: each by its period over its parallelism"), \
	OPT_CALLBACK(0, "parallelism", &symbol_conf.parallelism_list_str, "list",	\
		     "only the samples with such a parallelism, as in 1,64-128",	\
		     parallelism_filter__parse))

/* Call for each file, after latency_report__init() and before the sort keys are set up. */
static inline void latency_columns__init(const struct latency_report *report,
					 struct perf_session *session)
{
	/* In the branch and memory modes, Overhead is of branches or of weights, and not time. */
	bool is_of_time = sort__mode == SORT_MODE__NORMAL || sort__mode == SORT_MODE__TRACEPOINT;
	bool are_shown = latency_weights.are_wanted || (is_of_time && report->may_have_switches);

	/* The TUI comes here again for another file, but keeps the first one's keys and columns. */
	if (!latency_columns.are_known)
		latency_columns.keys_are_extra = sort_order && !is_strict_order(sort_order);
	else if (!are_shown && symbol_conf.enable_latency)
		perf_hpp__cancel_latency(session->evlist);
	latency_columns.are_known = true;
	symbol_conf.enable_latency = are_shown;
}

/* In a hierarchy, the empty IPC column would be a level of its own under each symbol. */
static inline bool latency_columns__hide_ipc(void)
{
	return symbol_conf.report_hierarchy && sort__mode == SORT_MODE__NORMAL &&
	       latency_weights.are_wanted;
}

/* Call after the last record, and before latency_report__conclude(). */
static inline void latency_columns__conclude(struct latency_report *report)
{
	if (report->session && latency_report__adds_nothing(report))
		perf_hpp__cancel_latency(report->session->evlist);
	report->wants_header |= symbol_conf.enable_latency;
}

#endif /* __PERF_COMPAT_LATENCY_HOOKS_H */
