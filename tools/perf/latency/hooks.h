/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record and perf report call; see patches/latency.cocci. */
#ifndef __PERF_LATENCY_HOOKS_H
#define __PERF_LATENCY_HOOKS_H

#include "latency/columns.h"
#include "latency/options.h"

struct evlist;
struct evsel;
struct latency_report;
struct perf_sample;
struct perf_session;
struct perf_tool;
struct record_opts;

/* They print what goes wrong. This one is for when the events and the target are known. */
int latency__prepare_record(const struct latency_opts *opts, struct record_opts *record,
			    struct evlist *evlist);

/* Before the sort keys are set up. It leaves *@report NULL if there is nothing to track. */
int latency_report__new(struct latency_report **report, const struct latency_opts *opts,
			struct perf_session *session, struct perf_tool *tool, bool in_order);
/* The rest do nothing for NULL. This sets the sample's parallelism; false is to skip it. */
bool latency_report__weigh(struct latency_report *report, struct evsel *evsel,
			   struct perf_sample *sample);
/* For --parallelism, after the other reasons to skip a sample. */
bool latency_report__admit(struct latency_report *report, struct evsel *evsel,
			   struct perf_sample *sample);
/* After the last record. */
int latency_report__conclude(struct latency_report *report);
void latency_report__print_header(const struct latency_report *report);
void latency_report__delete(struct latency_report **report);

#endif /* __PERF_LATENCY_HOOKS_H */
