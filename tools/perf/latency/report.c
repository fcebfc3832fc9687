// SPDX-License-Identifier: GPL-2.0
/* Decides whether perf report tracks latency, and ties the lookahead to its queue of records. */
#include <errno.h>
#include <linux/time64.h>
#include "common/units.h"
#include "latency/hooks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/sort.h"

static void decide(struct latency_report *report)
{
	struct perf_session *session = report->session;
	const char *problem;

	report->state = LATENCY__OFF;
	if (session->tool->sample != report->histogram_handler ||
	    (!report->is_requested && !evlist__has_switch_records(session->evlist)))
		return;
	problem = latency_method__choose(&report->lookahead.method, session, &report->opts);
	if (!problem) {
		report->state = LATENCY__TRACKING;
		problem = lookahead__init(&report->lookahead, session) ? NULL : "memory is short.";
	}
	if (problem && (report->is_requested || report->state == LATENCY__TRACKING)) {
		report->refusal = problem;
		session_done = 1;
	}
}

static bool is_tracking(struct latency_report *report)
{
	if (report->state == LATENCY__UNDECIDED)
		decide(report);
	return report->state == LATENCY__TRACKING;
}

static int deliver(struct ordered_events *queue, struct ordered_event *event)
{
	struct latency_report *report = queue->data;

	if (is_tracking(report) && !report->refusal)
		lookahead__advance(&report->lookahead, event);
	return report->deliver(queue, event);
}

/* Holds back the end of each round, so that no record is still to come where the lookahead is. */
static int finish_round(const struct perf_tool *tool, union perf_event *event,
			struct ordered_events *queue)
{
	struct latency_report *report = queue->data;

	if (queue->nr_events && queue->next_flush && is_tracking(report))
		queue->next_flush -= min(queue->next_flush, lookahead__lead(&report->lookahead));
	return perf_event__process_finished_round(tool, event, queue);
}

int latency_report__init(struct latency_report *report, struct perf_session *session,
			 struct perf_tool *tool, bool in_order)
{
	const struct latency_opts *opts = &report->opts;
	struct evlist *evlist = session->evlist;
	bool wants_column = opts->latency || opts->source || opts->scope ||
			    keys__have_latency(evlist);
	/* In the branch and memory modes, Overhead is of branches or of weights, and not time. */
	bool is_other_mode = sort__mode != SORT_MODE__NORMAL && sort__mode != SORT_MODE__TRACEPOINT;
	bool may_have_switches = !is_other_mode && in_order &&
		(perf_data__is_pipe(session->data) || evlist__has_switch_records(evlist));

	latency_report__exit(report);
	report->is_requested = wants_column || opts->nr_ranges || keys__have_parallelism(evlist);
	/* The TUI comes here again for another file, but keeps the first one's keys and columns. */
	if (!latency_columns.are_known) {
		latency_columns.come_first = keys__rank_by_latency(evlist, opts->latency);
		latency_columns.keys_are_extra = sort_order && !is_strict_order(sort_order);
	}
	latency_columns.are_known = true;
	latency_columns.shift = MAX_LATENCY_SHIFT;
	if (report->is_requested && !in_order) {
		ui__error("Latency needs the records in order: leave out --disable-order.\n");
		return -EINVAL;
	}
	if (!report->is_requested && !may_have_switches) {
		if (latency_columns.are_shown)
			latency_columns__hide(evlist);
		return 0;
	}

	report->state = LATENCY__UNDECIDED;
	report->session = session;
	report->histogram_handler = tool->sample;
	report->deliver = session->ordered_events.deliver;
	session->ordered_events.deliver = deliver;
	session->ordered_events.data = report;
	if (tool->ordered_events)
		tool->finished_round = finish_round;

	latency_columns.are_wanted = wants_column;
	latency_columns.are_shown = wants_column || may_have_switches;
	return 0;
}

void latency_report__exit(struct latency_report *report)
{
	if (report->state == LATENCY__TRACKING)
		lookahead__exit(&report->lookahead);
	*report = (struct latency_report){ .opts = report->opts };
	*latency_columns.title = '\0';
}

/* In a hierarchy, that empty column would be a level of its own under each symbol. */
bool latency_report__hides_ipc(void)
{
	return symbol_conf.report_hierarchy && sort__mode == SORT_MODE__NORMAL &&
	       latency_columns.are_wanted;
}

/* Keeps the fixed-point sums from overflowing. None exceeds the sum of the periods, shifted. */
static void make_room(struct latency_report *report, u64 period)
{
	report->total_period += period;
	while (latency_columns.shift &&
	       (report->total_period | period) >> (63 - latency_columns.shift))
		latency_columns__halve(report->session->evlist);
}

bool latency_report__weigh(struct latency_report *report, struct evsel *evsel,
			   struct perf_sample *sample)
{
	sample->parallelism = 0;
	if (!is_tracking(report))
		return true;
	if (evsel == report->lookahead.method.idle_switch || report->refusal)
		return false;

	make_room(report, sample->period);
	sample->parallelism = lookahead__parallelism(&report->lookahead, sample);
	report->nr_samples += sample->parallelism > 0;
	report->nr_alone += sample->parallelism == 1;
	return true;
}

bool latency_report__admit(struct latency_report *report, struct evsel *evsel,
			   struct perf_sample *sample)
{
	struct hists *hists = evsel__hists(evsel);

	if (!report->opts.nr_ranges || latency_opts__admit(&report->opts, sample->parallelism))
		return true;
	/*
	 * As with --comms, the sample stays in the totals. It cannot go into a filtered entry,
	 * since an entry has samples of any parallelism.
	 */
	hists__inc_nr_events(hists);
	hists->stats.skipped_period += sample->period;
	hists->stats.skipped_latency += sample__latency(sample);
	return false;
}

static bool is_shown(const struct latency_report *report)
{
	return report->state == LATENCY__TRACKING &&
	       (report->is_requested || latency_columns.are_shown);
}

/* The time from the first sample or switch to the last record. */
static u64 span_of(const struct lookahead *lookahead)
{
	u64 first = lookahead->lost.first_time;

	return first ? lookahead->lost.last_time - first : 0;
}

static double idle_percent(const struct lookahead *lookahead)
{
	const struct parallelism *counts = &lookahead->tracker.counts;
	u64 span = span_of(lookahead);

	return span ? 100.0 * (span - counts->running_time - counts->gap_time) / span : 0;
}

int latency_report__conclude(struct latency_report *report)
{
	struct lookahead *lookahead = &report->lookahead;

	if (!report->session)
		return 0;
	if (is_tracking(report) && !report->refusal && !lookahead__finish(lookahead))
		report->refusal = "memory is short.";
	if (report->refusal) {
		ui__error("Cannot give latency for %s: %s\n", report->session->data->path,
			  report->refusal);
		return -EINVAL;
	}

	/* If nearly all samples ran alone, the column would only repeat Overhead. */
	if (!latency_columns.are_wanted && report->nr_alone * 100 >= report->nr_samples * 99)
		latency_columns__hide(report->session->evlist);
	if (is_shown(report))
		snprintf(latency_columns.title, sizeof(latency_columns.title),
			 ", Latency: %s/%s, %u resets, %.1f%% uncertain, %.1f%% idle",
			 latency_scope_names[lookahead->method.scope],
			 latency_source_names[lookahead->method.source], lookahead->lost.nr_resets,
			 100 * lost_time__uncertain_share(&lookahead->lost),
			 idle_percent(lookahead));
	return 0;
}

void latency_report__print_header(const struct latency_report *report)
{
	const struct lookahead *lookahead = &report->lookahead;
	const struct parallelism *counts = &lookahead->tracker.counts;
	u64 span = span_of(lookahead);

	if (!is_shown(report) || quiet)
		return;
	printf("# Latency scope: %s, method: %s, resets: %u, uncertain: %.1f%% of the time\n",
	       latency_scope_names[lookahead->method.scope],
	       lookahead->method.source == SOURCE__IDLE ?
	       "samples and idle switches" : latency_source_names[lookahead->method.source],
	       lookahead->lost.nr_resets, 100 * lost_time__uncertain_share(&lookahead->lost));
	printf("# Span: %s ms, running: %.1f%%, idle: %.1f%%, lost: %.1f%%\n#\n",
	       units__decimal(span / NSEC_PER_USEC, 3).s,
	       span ? 100.0 * counts->running_time / span : 100, idle_percent(lookahead),
	       span ? 100.0 * counts->gap_time / span : 0);
}
