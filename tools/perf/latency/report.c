// SPDX-License-Identifier: GPL-2.0
/* perf report's latency: whether to track it, and the tie to perf's queue of records. */
#include <errno.h>
#include <inttypes.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include "common/units.h"
#include "latency/columns.h"
#include "latency/hooks.h"
#include "latency/lookahead.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/ordered-events.h"
#include "util/session.h"
#include "util/sort.h"
#include "util/tool.h"

enum report_state {
	/* Whether a file is system-wide, and all about a pipe, is in its first records. */
	STATE__UNDECIDED,
	STATE__TRACKING,
	STATE__OFF,
};

struct latency_report {
	const struct latency_opts	*opts;
	struct perf_session		*session;
	/* By an option or a key. Else the column is there only if it says something. */
	bool				asked;
	enum report_state		state;
	const char			*refusal;

	struct lookahead			lookahead;
	ordered_events__deliver_t	deliver;
	/* The tool's handler, which --tasks and --stats replace with one that weighs nothing. */
	event_sample			weigher;
	u64				nr_samples, nr_alone, total_period;
};

static bool is_tracking(struct latency_report *report)
{
	const char *problem;

	if (report->state != STATE__UNDECIDED)
		return report->state == STATE__TRACKING;

	report->state = STATE__OFF;
	if (report->session->tool->sample != report->weigher)
		return false;
	if (!report->asked && !perf_session__has_switches(report->session))
		return false;
	problem = latency_method__choose(&report->lookahead.method, report->session, report->opts);
	if (!problem) {
		report->state = STATE__TRACKING;
		problem = lookahead__init(&report->lookahead, report->session) ? "memory is short." : NULL;
	}
	if (problem && (report->asked || report->state == STATE__TRACKING)) {
		report->refusal = problem;
		session_done = 1;
	}
	return !problem;
}

static int deliver(struct ordered_events *queue, struct ordered_event *event)
{
	struct latency_report *report = queue->data;

	if (is_tracking(report) && !report->refusal)
		lookahead__advance(&report->lookahead, event);
	return report->deliver(queue, event);
}

/* Keeps the end of each round back, so that what the lookahead reads is complete. */
static int finish_round(const struct perf_tool *tool, union perf_event *event,
			struct ordered_events *queue)
{
	struct latency_report *report = queue->data;

	if (queue->nr_events && queue->next_flush && is_tracking(report))
		queue->next_flush -= min(queue->next_flush, lookahead__lead(&report->lookahead));
	return perf_event__process_finished_round(tool, event, queue);
}

int latency_report__new(struct latency_report **result, const struct latency_opts *opts,
			struct perf_session *session, struct perf_tool *tool, bool in_order)
{
	struct evlist *evlist = session->evlist;
	bool wants_column = opts->latency || opts->source || opts->scope ||
			    keys__have_latency(evlist);
	bool asked = wants_column || opts->nr_ranges || keys__have_parallelism(evlist);
	/* Overhead is of branches or of weights there, and not of time. */
	bool is_other_mode = sort__mode != SORT_MODE__NORMAL && sort__mode != SORT_MODE__TRACEPOINT;
	bool may_have_switches = !is_other_mode && in_order &&
		(perf_data__is_pipe(session->data) || perf_session__has_switches(session));
	struct latency_report *report;

	latency_report__delete(result);
	/* The TUI comes here again for another file, but keeps the first one's keys and columns. */
	if (!latency_columns.are_known) {
		latency_columns.come_first = keys__rank_by_latency(evlist, opts->latency);
		latency_columns.keys_are_extra = sort_order && !is_strict_order(sort_order);
	}
	latency_columns.are_known = true;
	latency_columns.shift = MAX_LATENCY_SHIFT;
	if (asked && !in_order) {
		ui__error("Latency needs the records in order: leave out --disable-order.\n");
		return -EINVAL;
	}
	if (!asked && !may_have_switches) {
		if (latency_columns.are_shown)
			latency_columns__hide(evlist);
		return 0;
	}

	report = calloc(1, sizeof(*report));
	if (!report)
		return -ENOMEM;
	*report = (struct latency_report){
		.opts = opts, .session = session, .asked = asked,
		.deliver = session->ordered_events.deliver, .weigher = tool->sample,
	};
	*result = report;
	session->ordered_events.deliver = deliver;
	session->ordered_events.data = report;
	if (tool->ordered_events)
		tool->finished_round = finish_round;

	latency_columns.are_wanted = wants_column;
	latency_columns.are_shown = wants_column || may_have_switches;
	return 0;
}

void latency_report__delete(struct latency_report **report)
{
	if (*report && (*report)->state == STATE__TRACKING)
		lookahead__exit(&(*report)->lookahead);
	zfree(report);
	*latency_columns.title = '\0';
}

/* No sum of latencies is more than that of the periods, shifted. */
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
	if (!report || !is_tracking(report))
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

	if (!report || latency_opts__admit(report->opts, sample->parallelism))
		return true;
	/* As with --comms, it stays in the totals. Entries mix parallelisms, so it gets none. */
	hists__inc_nr_events(hists);
	hists->stats.skipped_period += sample->period;
	hists->stats.skipped_latency += sample__latency(sample);
	return false;
}

static bool is_in_sight(const struct latency_report *report)
{
	return report && report->state == STATE__TRACKING &&
	       (report->asked || latency_columns.are_shown);
}

/* From the first sample or switch to the last record. The three add up to 100. */
struct span_shares {
	u64	ns;
	double	running, idle, lost;
};

static struct span_shares share_span(const struct lookahead *lookahead)
{
	const struct parallelism *counts = &lookahead->tracker.counts;
	u64 first = lookahead->lost.first_time, ns = first ? lookahead->lost.last_time - first : 0;

	if (!ns)
		return (struct span_shares){ .running = 100 };
	return (struct span_shares){
		.ns		= ns,
		.running	= 100.0 * counts->running_time / ns,
		.idle		= 100.0 * (ns - counts->running_time - counts->gap_time) / ns,
		.lost		= 100.0 * counts->gap_time / ns,
	};
}

int latency_report__conclude(struct latency_report *report)
{
	struct lookahead *lookahead;

	if (!report)
		return 0;
	lookahead = &report->lookahead;
	if (is_tracking(report) && !report->refusal)
		lookahead__finish(lookahead);
	if (is_tracking(report) && lookahead->tracker.counts.out_of_memory)
		report->refusal = "memory is short.";
	if (report->refusal) {
		ui__error("Cannot give latency for %s: %s\n", report->session->data->path,
			  report->refusal);
		return -EINVAL;
	}

	if (!latency_columns.are_wanted && report->nr_alone * 100 >= report->nr_samples * 99)
		latency_columns__hide(report->session->evlist);
	if (is_in_sight(report))
		snprintf(latency_columns.title, sizeof(latency_columns.title),
			 ", Latency: %s/%s, %u resets, %.1f%% uncertain, %.1f%% idle",
			 latency_scope_names[lookahead->method.scope],
			 latency_source_names[lookahead->method.source], lookahead->lost.nr_resets,
			 100 * lost_time__uncertain_share(&lookahead->lost), share_span(lookahead).idle);
	return 0;
}

void latency_report__print_header(const struct latency_report *report)
{
	const struct lookahead *lookahead;
	struct span_shares span;

	if (!is_in_sight(report) || quiet)
		return;
	lookahead = &report->lookahead;
	span = share_span(lookahead);
	printf("# Latency scope: %s, method: %s, resets: %u, uncertain: %.1f%% of the time\n",
	       latency_scope_names[lookahead->method.scope],
	       lookahead->method.source == SOURCE__IDLE ? "samples and idle switches" :
						    latency_source_names[lookahead->method.source],
	       lookahead->lost.nr_resets, 100 * lost_time__uncertain_share(&lookahead->lost));
	printf("# Span: %s ms, running: %.1f%%, idle: %.1f%%, lost: %.1f%%\n#\n",
	       units__decimal(span.ns / NSEC_PER_USEC, 3).s, span.running, span.idle, span.lost);
}
