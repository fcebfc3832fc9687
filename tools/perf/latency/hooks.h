/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What perf record and perf report call for latency; see patches/latency.cocci. The functions
 * that return an int print what went wrong, and return a negative errno.
 */
#ifndef __PERF_LATENCY_HOOKS_H
#define __PERF_LATENCY_HOOKS_H

#include "latency/lookahead.h"
#include "latency/repeats.h"
#include "latency/weights.h"
#include "util/ordered-events.h"
#include "util/tool.h"

/* perf record --off-cpu appends its totals as samples, with made-up times from this one on. */
#define OFF_CPU_TOTALS_TIME (~0ULL << 32)

struct record_opts;

enum latency_state {
	LATENCY__OFF,
	/* The method depends on the file's first records, which for a pipe include its events. */
	LATENCY__UNDECIDED,
	LATENCY__TRACKING,
};

/* perf report's part. All zeroes is off. */
struct latency_report {
	struct latency_opts		opts;
	struct perf_session		*session;
	/* By an option or a sort key. Otherwise the column is shown only if it adds something. */
	bool				is_requested;
	/* A pipe has not told its events when the columns are chosen. */
	bool				may_have_switches;
	/* The header is printed even if nothing is requested. */
	bool				wants_header;
	/* This is not the first file. */
	bool				has_run;
	enum latency_state		state;
	/* Why the report has to fail, or NULL. */
	const char			*refusal;

	struct lookahead		lookahead;
	/* perf's own function, which ours wraps. */
	ordered_events__deliver_t	deliver;
	/* The handler that makes the histograms. --tasks and --stats replace it. */
	event_sample			histogram_handler;
	/* The record that is being delivered has reached that handler. */
	bool				has_weighed;
	/* The samples that are not idle, and those of them with a parallelism of 1. */
	u64				nr_samples, nr_alone;
	u64				total_period;
};

/* Call once the events and the target are known. */
int latency__prepare_record(const struct latency_opts *opts, struct record_opts *record,
			    struct evlist *evlist);

/* Call for each file, before the sort keys are set up. */
int latency_report__init(struct latency_report *report, struct perf_session *session,
			 struct perf_tool *tool, bool in_order);
/* In its place, for a command that has no histograms and only needs each sample's parallelism. */
void latency_report__init_bare(struct latency_report *report, struct perf_session *session,
			       struct perf_tool *tool);
/* Puts the sample's parallelism in latency_weights. Returns false if it is to be skipped. */
bool latency_report__weigh(struct latency_report *report, struct evsel *evsel,
			   const struct perf_sample *sample);
/* Whether nobody asked for the Latency column, and it would only repeat Overhead. */
bool latency_report__adds_nothing(const struct latency_report *report);
/* Call after the last record. */
int latency_report__conclude(struct latency_report *report);
void latency_report__print_header(const struct latency_report *report);
/* Keeps the options, for another file. */
void latency_report__exit(struct latency_report *report);

#endif /* __PERF_LATENCY_HOOKS_H */
