// SPDX-License-Identifier: GPL-2.0
/* Decides whether perf report tracks latency, and ties the lookahead to its queue of records. */
#include <errno.h>
#include <linux/time64.h>
#include "common/units.h"
#include "latency/hooks.h"
#include "latency/keys.h"
#include "perf.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/sort.h"

static void decide(struct latency_report *report)
{
	struct perf_session *session = report->session;
	bool is_default = symbol_conf.enable_latency && evlist__has_switch_records(session->evlist);
	const char *problem;

	report->state = LATENCY__OFF;
	if (session->tool->sample != report->histogram_handler ||
	    (!report->is_requested && !is_default))
		return;
	problem = latency_method__choose(&report->lookahead.method, session, &report->opts);
	if (!problem) {
		report->state = LATENCY__TRACKING;
		latency_weights.are_tracked = true;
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
	int err;

	if (!is_tracking(report) || report->refusal || event->timestamp >= OFF_CPU_TOTALS_TIME)
		return report->deliver(queue, event);
	lookahead__advance(&report->lookahead, event);
	report->has_weighed = false;
	err = report->deliver(queue, event);
	if (!report->has_weighed && event->event->header.type == PERF_RECORD_SAMPLE)
		lookahead__hold(&report->lookahead, event);
	return err;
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

static void attach(struct latency_report *report, struct perf_session *session,
		   struct perf_tool *tool)
{
	report->state = LATENCY__UNDECIDED;
	report->session = session;
	report->histogram_handler = tool->sample;
	report->deliver = session->ordered_events.deliver;
	session->ordered_events.deliver = deliver;
	session->ordered_events.data = report;
	if (tool->ordered_events)
		tool->finished_round = finish_round;
}

int latency_report__init(struct latency_report *report, struct perf_session *session,
			 struct perf_tool *tool, bool in_order)
{
	struct evlist *evlist = session->evlist;

	/* The TUI comes here again for another file, but keeps the first one's keys and columns. */
	if (!report->has_run)
		latency_weights.come_first = keys__rank_by_latency(evlist,
								   symbol_conf.prefer_latency);
	latency_report__exit(report);
	repeats__init(tool);
	latency_weights.shift = MAX_LATENCY_SHIFT;
	latency_weights.are_wanted = symbol_conf.prefer_latency || report->opts.source ||
				     report->opts.scope || keys__have_latency(evlist);
	report->is_requested = latency_weights.are_wanted || symbol_conf.parallelism_list_str ||
			       keys__have_parallelism(evlist);
	report->may_have_switches = in_order && (perf_data__is_pipe(session->data) ||
						 evlist__has_switch_records(evlist));
	if (report->is_requested && !in_order) {
		ui__error("Latency needs the records in order: leave out --disable-order.\n");
		return -EINVAL;
	}
	if (report->is_requested || report->may_have_switches)
		attach(report, session, tool);
	return 0;
}

void latency_report__init_bare(struct latency_report *report, struct perf_session *session,
			       struct perf_tool *tool)
{
	/* With no fraction, no histogram ever has to be halved. */
	latency_weights.shift = 0;
	report->is_requested = true;
	attach(report, session, tool);
}

void latency_report__exit(struct latency_report *report)
{
	if (report->state == LATENCY__TRACKING)
		lookahead__exit(&report->lookahead);
	repeats__exit();
	*report = (struct latency_report){ .opts = report->opts, .has_run = true };
	latency_weights.are_tracked = false;
	*latency_weights.title = '\0';
}

/* Keeps the fixed-point sums from overflowing. None exceeds the sum of the periods, shifted. */
static void make_room(struct latency_report *report, u64 period)
{
	report->total_period += period;
	while (latency_weights.shift &&
	       (report->total_period | period) >> (63 - latency_weights.shift))
		latency_weights__halve(report->session->evlist);
}

bool latency_report__weigh(struct latency_report *report, struct evsel *evsel,
			   const struct perf_sample *sample)
{
	u32 parallelism = 1;

	if (!is_tracking(report))
		return true;
	report->has_weighed = true;
	if (evsel == report->lookahead.method.idle_switch || report->refusal)
		return false;

	make_room(report, sample->period);
	if (sample->time < OFF_CPU_TOTALS_TIME)
		parallelism = lookahead__parallelism(&report->lookahead, sample);
	/* perf's filter by parallelism has a bit for each level up to this one. */
	parallelism = min_t(u32, parallelism, MAX_NR_CPUS);
	latency_weights__set(sample, parallelism);
	report->nr_samples += parallelism > 0;
	report->nr_alone += parallelism == 1;
	return true;
}

bool latency_report__adds_nothing(const struct latency_report *report)
{
	return !latency_weights.are_wanted && report->nr_alone * 100 >= report->nr_samples * 99;
}

static bool has_header(const struct latency_report *report)
{
	if (report->state != LATENCY__TRACKING)
		return false;
	/* Even a column that nobody asked for must say that lost records make it uncertain. */
	return report->is_requested || report->wants_header ||
	       (report->lookahead.lost.nr_resets && !latency_report__adds_nothing(report));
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

	if (has_header(report))
		snprintf(latency_weights.title, sizeof(latency_weights.title),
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

	if (!has_header(report) || quiet)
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
