// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/err.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "common/compat.h"
#include "common/reading.h"
#include "common/spent-input.h"
#include "common/units.h"
#include "export/flame-chart.h"
#include "export/overview.h"
#include "export/samples/counters.h"
#include "export/samples/events.h"
#include "export/samples/reader.h"
#include "export/samples/stacks.h"
#include "fixes/stat-record-report.h"
#include "fixes/truncated-file.h"
#include "latency/hooks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"

/* A step of the track of busy CPUs. A shorter one would show little but the noise of sampling. */
#define BUSY_STEP	(10ULL * NSEC_PER_MSEC)
/* About 200 MB, where viewers become slow or give up. */
#define MANY_EVENTS	3000000

#define reader_of(tool) container_of(tool, struct sample_reader, tool)

struct sample_reader {
	struct perf_tool		tool;
	const struct sample_request	*request;
	struct perf_session		*session;
	struct perf_time_interval	*ranges;
	int				nr_ranges;
	/* The handler that ours wraps. */
	event_oe			finish_round;
	struct spent_input		spent;
	struct latency_report		latency;

	/* They are chosen at the first sample, for only then has a pipe given them. */
	struct chosen_events		events;
	bool				knows_events, is_refused;
	struct profile			profile;
	struct stacks			stacks;

	/* Only for a timeline. */
	bool				is_timeline;
	struct trace_json		trace;
	struct flame_chart		chart;
	struct busy_cpus		busy;
	/* It has a trace if the file is from perf stat record. */
	struct counter_tracks		counters;

	/* The kernel reports its losses twice: as they happen, and as totals at the end. */
	u64				nr_lost, nr_lost_in_totals;
	u64				nr_idle, nr_throttled;
};

static int learn_events(struct sample_reader *reader)
{
	const struct sample_request *request = reader->request;
	struct perf_session *session = reader->session;
	struct profile *profile = &reader->profile;

	reader->knows_events = true;
	reader->events.name = request->event;
	if (chosen_events__init(&reader->events, session->evlist, request->needs_time))
		return -EINVAL;
	if (reader->is_timeline &&
	    !(__evlist__combined_sample_type(session->evlist) & PERF_SAMPLE_TIME)) {
		pr_err("A timeline needs timestamps, and this file has none. Record with -T, or choose another --format.\n");
		return -EINVAL;
	}
	stacks__learn(&reader->stacks, session->evlist, &session->header.env);
	profile->is_time = !reader->events.name;
	profile->has_samples = true;
	profile->kind = profile__text(profile, reader->events.name ?:
					       request->by_latency ? "latency" : "cpu");
	return 0;
}

static void count_busy(struct sample_reader *reader, u64 time, u64 span)
{
	u64 period = reader->events.meter.period;

	if (!reader->busy.slots &&
	    !busy_cpus__init(&reader->busy, time - min(time, max(span, period)),
			     max_t(u64, BUSY_STEP, period), OVERVIEW_MAX_SLOTS))
		reader->profile.out_of_memory = true;
	else
		busy_cpus__add(&reader->busy, time, span);
}

static void draw(struct sample_reader *reader, const struct perf_sample *sample, u64 span,
		 u32 stack)
{
	struct trace_point at = { (int)sample->pid, (int)sample->tid, sample->time };

	if (reader->events.name)
		flame_chart__mark(&reader->chart, at,
				  profile__text_at(&reader->profile, reader->profile.kind), stack);
	else
		flame_chart__add(&reader->chart, at, span, stack);
	if (reader->request->by_latency)
		flame_chart__set_parallelism(&reader->chart, at, latency_weights.parallelism);
}

static bool is_in_time(const struct sample_reader *reader, u64 time)
{
	return !perf_time__ranges_skip_sample(reader->ranges, reader->nr_ranges, time);
}

/* Returns whether the sample is exported. */
static bool take_sample(struct sample_reader *reader, struct perf_sample *sample,
			struct machine *machine, bool is_chosen)
{
	u64 span = cpu_time__of(&reader->events.meter, sample);
	/* The first samples of cycles can stand for less than a nanosecond. */
	double weight = (double)(reader->events.name ? sample->period : span ?: !!sample->tid);
	u32 comm = stacks__comm(&reader->stacks, machine, sample), stack;

	if (!comm || !is_in_time(reader, sample->time))
		return false;
	if (reader->is_timeline && span)
		count_busy(reader, sample->time, span);
	if (!is_chosen)
		return false;
	if (reader->request->by_latency)
		weight = latency_weights.parallelism ? weight / latency_weights.parallelism : 0;
	if (!weight) {
		reader->nr_idle += !sample->tid;
		return false;
	}

	stack = stacks__resolve(&reader->stacks, machine, sample, comm);
	if (reader->is_timeline)
		draw(reader, sample, span, stack);
	else
		profile__add(&reader->profile, stack, weight);
	if (sample->time < OFF_CPU_TOTALS_TIME)
		profile__cover(&reader->profile, sample->time - min(span, sample->time),
			       sample->time);
	return true;
}

static int on_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		     struct perf_sample *sample, struct machine *machine)
{
	struct sample_reader *reader = reader_of(tool);
	struct event_state *state;

	/* An error from here would bring a message about a damaged record. */
	if (!reader->knows_events && learn_events(reader)) {
		reader->is_refused = true;
		session_done = 1;
	}
	if (reader->is_refused || !latency_report__weigh(&reader->latency, sample->evsel, sample) ||
	    reader->latency.refusal)
		return 0;
	state = chosen_events__state(&reader->events, sample->evsel);
	if (!state)
		return -ENOMEM;
	state->nr_samples++;
	state->nr_taken += take_sample(reader, sample, machine, state->is_chosen);
	return 0;
}

static int begin_counters(struct sample_reader *reader)
{
	const char *problem = NULL;

	if (!reader->is_timeline)
		problem = "add --format=trace-json";
	else if (reader->request->needs_time)
		problem = "leave out --weight";
	else if (symbol_conf.pid_list_str || symbol_conf.tid_list_str || symbol_conf.comm_list_str)
		problem = "they have no threads to select";
	if (problem) {
		pr_err("This file has counts of perf stat, and no samples: %s.\n", problem);
		return -EINVAL;
	}
	reader->knows_events = true;
	reader->events.name = reader->request->event;
	if (reader->events.name &&
	    chosen_events__init(&reader->events, reader->session->evlist, false))
		return -EINVAL;
	reader->counters = (struct counter_tracks){
		.trace = &reader->trace, .events = &reader->events,
		.ranges = reader->ranges, .nr_ranges = reader->nr_ranges,
	};
	return 0;
}

static int on_counts(const struct perf_tool *tool, struct perf_session *session,
		     union perf_event *event)
{
	struct sample_reader *reader = reader_of(tool);

	if (reader->is_refused || (!reader->counters.trace && begin_counters(reader)) ||
	    counter_tracks__add(&reader->counters, session, event)) {
		reader->is_refused = true;
		session_done = 1;
	}
	return 0;
}

/* For the records after which an address or a thread's id may mean something else. */
static int on_change(const struct perf_tool *tool, union perf_event *event,
		     struct perf_sample *sample, struct machine *machine)
{
	struct stacks *stacks = &reader_of(tool)->stacks;
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u32 type = event->header.type;

	if (type == PERF_RECORD_KSYMBOL || cpumode == PERF_RECORD_MISC_KERNEL)
		stacks__forget(stacks, UINT32_MAX);
	if (type == PERF_RECORD_KSYMBOL)
		return perf_event__process_ksymbol(tool, event, sample, machine);

	/* All the others start with the pid. */
	stacks__forget(stacks, event->comm.pid);
	switch (type) {
	case PERF_RECORD_MMAP:
		return perf_event__process_mmap(tool, event, sample, machine);
	case PERF_RECORD_MMAP2:
		return perf_event__process_mmap2(tool, event, sample, machine);
	case PERF_RECORD_FORK:
		return perf_event__process_fork(tool, event, sample, machine);
	default:
		return perf_event__process_comm(tool, event, sample, machine);
	}
}

static int on_loss(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct sample_reader *reader = reader_of(tool);

	if (event->header.type == PERF_RECORD_THROTTLE) {
		/* perf wall record writes some of its own, with no stream. */
		reader->nr_throttled += !!event->throttle.stream_id;
	} else if (event->header.type == PERF_RECORD_LOST) {
		const struct units_text nr = units__decimal(event->lost.lost, 0);
		const struct trace_slice mark = { "lost records", { { "count", nr.s } } };

		reader->nr_lost += event->lost.lost;
		if (reader->is_timeline && sample->time && sample->time != UINT64_MAX &&
		    is_in_time(reader, sample->time))
			trace_json__instant(&reader->trace, overview__at(sample->time), mark,
					    false);
	} else if (!(event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF)) {
		reader->nr_lost_in_totals += event->lost_samples.lost;
	}
	return 0;
}

static int on_round(const struct perf_tool *tool, union perf_event *event,
		    struct ordered_events *queue)
{
	struct sample_reader *reader = reader_of(tool);
	int err = reader->finish_round(tool, event, queue);

	spent_input__release(&reader->spent, reader->session);
	return err;
}

static void set_handlers(struct perf_tool *tool)
{
	perf_tool__init_reader(tool);
	tool->sample = COMPAT_CALLBACK(sample, on_sample);
	tool->mmap = on_change;
	tool->mmap2 = on_change;
	tool->comm = on_change;
	tool->fork = on_change;
	tool->ksymbol = on_change;
	tool->namespaces = perf_event__process_namespaces;
	tool->lost = on_loss;
	tool->lost_samples = on_loss;
	tool->throttle = on_loss;
	/* These have the signature of that callback. */
	tool->stat = COMPAT_CALLBACK(thread_map, on_counts);
	tool->stat_round = tool->stat;
}

static int read_records(struct sample_reader *reader)
{
	const struct sample_request *request = reader->request;
	struct perf_session *session = reader->session;
	int room, err;

	symbol_conf.use_callchain = true;
	if (symbol__init(&session->header.env))
		return -EINVAL;
	if (request->times && perf_time__parse_for_ranges(request->times, session, &reader->ranges,
							  &room, &reader->nr_ranges))
		return -EINVAL;
	session->needs_order = true;
	reader->latency.opts = request->latency;
	if (request->by_latency)
		latency_report__init_bare(&reader->latency, session, &reader->tool);
	reader->finish_round = reader->tool.finished_round;
	reader->tool.finished_round = on_round;

	err = perf_session__process_events(session);
	/* perf has said so, and sets the exit status. What it has delivered is still of use. */
	if (perf_input_is_cut_short)
		err = 0;
	if (err)
		pr_err("Cannot read all of %s.\n", request->path);
	if (err || reader->is_refused || (!reader->knows_events && learn_events(reader)))
		return -EINVAL;
	return latency_report__conclude(&reader->latency);
}

/* Says on stderr what the export lacks. */
static void warn(struct sample_reader *reader)
{
	const struct lost_time *lost = &reader->latency.lookahead.lost;
	u64 nr_lost = reader->profile.origin.nr_lost;

	if (nr_lost)
		pr_err("%s records were lost, so samples are missing. Record with a larger -m.\n",
		       units__decimal(nr_lost, 0).s);
	if (lost->nr_resets)
		pr_err("The losses make the latency uncertain for %.1f%% of the time.\n",
		       100 * lost_time__uncertain_share(lost));
	if (reader->nr_throttled)
		pr_err("The kernel paused the sampling %s times, so the weights are too low. Record with a lower -F.\n",
		       units__decimal(reader->nr_throttled, 0).s);
	if (reader->nr_idle)
		pr_err("%" PRIu64 " samples of idle CPUs are left out.\n", reader->nr_idle);
	if (perf_header__has_feat(&reader->session->header, HEADER_AUXTRACE))
		pr_err("The hardware trace is left out. 'perf inject --itrace' turns it into samples.\n");
	if (reader->trace.nr_events > MANY_EVENTS)
		pr_err("This timeline is too large for most viewers. Choose a part with --time, --pid or --event.\n");
}

static int end_counters(struct sample_reader *reader)
{
	int err = counter_tracks__finish(&reader->counters);

	return stat_report__finish(reader->session->data, err);
}

static int end_timeline(struct sample_reader *reader, int err)
{
	flame_chart__exit(&reader->chart);
	if (!err)
		overview__write(&reader->trace, &reader->busy, &reader->profile.origin);
	trace_json__end(&reader->trace);
	busy_cpus__exit(&reader->busy);
	if (err || !profile__finish(&reader->profile))
		return err;
	pr_err("Memory is short.\n");
	return -ENOMEM;
}

static int export_session(struct sample_reader *reader, struct export_output *output)
{
	struct profile *profile = &reader->profile;
	int err;

	profile__init(profile);
	profile->keeps_binaries = output->format == EXPORT__PPROF;
	reader->stacks.profile = profile;
	reader->stacks.expands_inlines = reader->request->expands_inlines;
	reader->is_timeline = output->format == EXPORT__TRACE_JSON;
	if (reader->is_timeline) {
		trace_json__begin(&reader->trace, output->file);
		flame_chart__init(&reader->chart, &reader->trace, profile);
	}

	err = read_records(reader);
	if (!err) {
		profile->origin = export_origin__of(&reader->session->header.env, profile->start);
		profile->origin.nr_lost = max(reader->nr_lost, reader->nr_lost_in_totals);
		warn(reader);
		err = reader->counters.trace ? end_counters(reader) :
					       chosen_events__conclude(&reader->events);
	}
	if (reader->is_timeline)
		err = end_timeline(reader, err);
	else if (!err)
		err = export_output__write(output, profile);

	latency_report__exit(&reader->latency);
	counter_tracks__exit(&reader->counters);
	chosen_events__exit(&reader->events);
	profile__exit(profile);
	free(reader->ranges);
	return err;
}

int samples__export(const struct sample_request *request, struct export_output *output)
{
	struct perf_data data = {
		.path = request->path, .force = request->force, .mode = PERF_DATA_MODE_READ,
		.may_salvage = true,
	};
	struct sample_reader *reader = zalloc(sizeof(*reader));
	int err;

	if (!reader) {
		pr_err("Memory is short.\n");
		return -ENOMEM;
	}
	reader->request = request;
	set_handlers(&reader->tool);
	reader->session = perf_session__new(&data, &reader->tool);
	if (IS_ERR(reader->session)) {
		err = (int)PTR_ERR(reader->session);
	} else {
		err = export_session(reader, output);
		perf_session__delete(reader->session);
	}
	free(reader);
	return err;
}
