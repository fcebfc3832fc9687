// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/bitops.h>
#include <stdlib.h>
#include <string.h>
#include "common/hash.h"
#include "latency/lookahead.h"
#include "perf.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/ordered-events.h"
#include "util/sample.h"
#include "util/session.h"

/* Only samples drain the census. Where they are rare, it is drained at this size. */
#define MANY_EDGES 4096

struct scouted_event {
	bool	is_timer, is_tracepoint;
	/* Where a sample has these, in words, and how long it must be. 0 for perf's parser. */
	u8	ip, tid, cpu, period;
	u16	size;
};

/* The fields before @field are one word each. 0 if it is not there. */
static u8 word_of(u64 fields, u64 field, u64 before)
{
	return fields & field ? 1 + hweight64(fields & before) : 0;
}

static struct scouted_event describe(const struct latency_plan *plan, struct evsel *evsel)
{
	const u64 before_tid = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP;
	const u64 before_cpu = before_tid | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
			       PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	u64 fields = evsel->core.attr.sample_type;
	struct scouted_event event = {
		.is_timer	= plan->timer && evsel__timer_kind(evsel) == plan->timer,
		.is_tracepoint	= evsel->core.attr.type == PERF_TYPE_TRACEPOINT,
		.ip		= word_of(fields, PERF_SAMPLE_IP, PERF_SAMPLE_IDENTIFIER),
		.tid		= word_of(fields, PERF_SAMPLE_TID, before_tid),
		.cpu		= word_of(fields, PERF_SAMPLE_CPU, before_cpu),
		.period		= word_of(fields, PERF_SAMPLE_PERIOD, before_cpu | PERF_SAMPLE_CPU),
	};

	if (event.tid && !evsel->needs_swap && evsel != plan->idle_switch &&
	    evsel != plan->sched_switch && !plan->cpus_by_id && plan->scope != SCOPE__CGROUP)
		event.size = (1 + (event.period ?: event.cpu ?: event.tid)) * sizeof(u64);
	return event;
}

int scout__init(struct scout *scout, struct perf_session *session)
{
	u32 nr_cpus = max(MAX_NR_CPUS, session->header.env.nr_cpus_avail);
	struct evsel *evsel;

	scout->session = session;
	tracker__init(&scout->tracker, scout->plan.source != SOURCE__SAMPLES, scout->plan.period);
	idmap__init(&scout->lanes);
	idmap__init(&scout->threads);
	scout->events = calloc(session->evlist->core.nr_entries, sizeof(*scout->events));
	if (!scout->events)
		return -ENOMEM;
	evlist__for_each_entry(session->evlist, evsel)
		scout->events[scout->nr_events++] = describe(&scout->plan, evsel);
	return losses__init(&scout->losses, nr_cpus, scout->plan.period) ? 0 : -ENOMEM;
}

void scout__exit(struct scout *scout)
{
	tracker__exit(&scout->tracker);
	hashmap__clear(&scout->lanes);
	idmap__free(&scout->threads);
	free(scout->free_lanes);
	free(scout->events);
	losses__exit(&scout->losses);
}

static void check_memory(struct scout *scout, bool ok)
{
	scout->tracker.census.out_of_memory |= !ok;
}

static u32 lane_of(struct scout *scout, const struct perf_sample *sample)
{
	long lane = 0;

	if (scout->plan.has_cpus)
		return sample->cpu;
	if (!hashmap__find(&scout->lanes, sample->tid, &lane)) {
		lane = 1 + (scout->nr_free_lanes ? scout->free_lanes[--scout->nr_free_lanes] :
						   scout->nr_lanes++);
		check_memory(scout, !hashmap__add(&scout->lanes, sample->tid, lane));
	}
	return lane - 1;
}

static void forget_thread(struct scout *scout, u32 tid)
{
	void *known = NULL;
	long lane = 0;
	u32 *room;

	hashmap__delete(&scout->threads, tid, NULL, &known);
	free(known);
	if (!hashmap__delete(&scout->lanes, tid, NULL, &lane))
		return;
	room = reallocarray(scout->free_lanes, scout->nr_lanes, sizeof(*room));
	if (room) {
		room[scout->nr_free_lanes++] = lane - 1;
		scout->free_lanes = room;
	}
}

/* No switch names a cgroup, and the tracepoint does not name the next thread's process. */
static bool remembers_threads(const struct latency_plan *plan)
{
	if (plan->sched_switch)
		return true;
	return plan->scope == SCOPE__CGROUP ? plan->source != SOURCE__SAMPLES :
	       plan->scope == SCOPE__PROCESS && plan->source == SOURCE__IDLE;
}

/* @id is the thread's own, or in a PID namespace the one that tracepoints give it. */
static void remember(struct scout *scout, u32 id, struct who who)
{
	struct who *known = idmap__find(&scout->threads, id);

	if (!known) {
		known = malloc(sizeof(*known));
		if (!known || hashmap__add(&scout->threads, id, (long)known)) {
			free(known);
			return;
		}
	}
	*known = who;
}

static const struct who *find_thread(const struct scout *scout, u32 id)
{
	const struct who *known = idmap__find(&scout->threads, id);

	/* An exit names only the thread's own id. */
	return known && known->tid != id ? idmap__find(&scout->threads, known->tid) : known;
}

/* Until a sample says more, a thread is its own process, or in a cgroup by itself. */
static struct who recall(const struct scout *scout, u32 tid)
{
	const struct who *known = find_thread(scout, tid);
	enum latency_scope scope = scout->plan.scope;

	if (known)
		return *known;
	return (struct who){
		tid, scope == SCOPE__PROCESS ? tid : scope == SCOPE__ALL ? 0 : ~0ULL - tid,
	};
}

static struct who who_is(const struct scout *scout, const struct perf_sample *sample)
{
	enum latency_scope scope = scout->plan.scope;

	if (scope != SCOPE__CGROUP)
		return (struct who){ sample->tid, scope == SCOPE__PROCESS ? sample->pid : 0 };
	if (!sample->cgroup)
		return recall(scout, sample->tid);
	return (struct who){ sample->tid, sample->cgroup };
}

static u32 id_in(struct evsel *evsel __maybe_unused, struct perf_sample *sample __maybe_unused,
		 const char *field __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	return evsel__intval(evsel, sample, field);
#else
	return 0;
#endif
}

/* With --switch-in, the next thread may be outside the target, and its switch-out unseen. */
static void read_sched_switch(struct scout *scout, struct evsel *evsel, struct perf_sample *sample,
			      struct who prev)
{
	u32 prev_id = id_in(evsel, sample, "prev_pid"), next_id = id_in(evsel, sample, "next_pid");

	if (prev_id != prev.tid && (s32)prev.tid > 0)
		remember(scout, prev_id, prev);
	tracker__switch_out(&scout->tracker, sample->cpu, sample->time, prev);
	if (scout->plan.is_system_wide || find_thread(scout, next_id))
		tracker__switch_in(&scout->tracker, sample->cpu, sample->time,
				   recall(scout, next_id));
}

/* --switch-in and --wakeups give such a sample the ids of a task that is not recorded. */
static void read_foreign_sample(struct scout *scout, struct evsel *evsel,
				struct perf_sample *sample)
{
	if (evsel == scout->plan.sched_switch && scout->plan.source == SOURCE__SWITCHES)
		tracker__switch_in(&scout->tracker, sample->cpu, sample->time,
				   recall(scout, id_in(evsel, sample, "next_pid")));
}

static void read_sample(struct scout *scout, struct evsel *evsel, struct perf_sample *sample)
{
	const struct latency_plan *plan = &scout->plan;
	struct tracker *tracker = &scout->tracker;
	struct who who = who_is(scout, sample);
	bool is_timer = scout->events[evsel->core.idx].is_timer;
	u32 lane = lane_of(scout, sample);

	if (remembers_threads(plan))
		remember(scout, who.tid, who);

	if (evsel == plan->idle_switch || evsel == plan->sched_switch) {
		if (plan->source == (evsel == plan->idle_switch ? SOURCE__IDLE : SOURCE__SWITCHES))
			read_sched_switch(scout, evsel, sample, who);
	} else if (is_timer && plan->counts_cycles) {
		tracker__cycles(tracker, lane, sample->time, who, sample->period);
	} else if (is_timer || plan->source == SOURCE__SWITCHES) {
		tracker__sample(tracker, lane, sample->time, who, plan->period);
	}
}

/* The CPU-wide ones come in pairs, so each need only speak for its own thread. */
static void read_switch(struct scout *scout, const union perf_event *event,
			const struct perf_sample *sample)
{
	bool is_out = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (scout->plan.source != SOURCE__SWITCHES)
		return;
	(is_out ? tracker__switch_out : tracker__switch_in)
		(&scout->tracker, lane_of(scout, sample), sample->time, who_is(scout, sample));
}

static void read_fork(struct scout *scout, const struct perf_record_fork *fork)
{
	if (remembers_threads(&scout->plan))
		remember(scout, fork->tid, (struct who){
			fork->tid, scout->plan.scope == SCOPE__PROCESS ? fork->pid :
				   recall(scout, fork->ptid).scope,
		});
}

static void read_exit(struct scout *scout, struct perf_sample *sample, u32 tid)
{
	u32 lane;

	sample->tid = tid;
	lane = lane_of(scout, sample);
	/* In a PID namespace, the thread may so far be known only by the tracepoint's id. */
	if (scout->plan.sched_switch && scout->plan.source == SOURCE__SWITCHES)
		tracker__switch_out(&scout->tracker, lane, sample->time, who_is(scout, sample));
	tracker__thread_exit(&scout->tracker, lane, sample->time, tid);
	forget_thread(scout, tid);
}

/* With -a, forks and mappings are recorded well before anything that says who runs. */
static void start_span(struct scout *scout, u64 time)
{
	if (scout->losses.first_time)
		return;
	scout->losses.first_time = time;
	scout->tracker.census.clock = time;
}

/* NO_LANE if the recording does not say. */
static u32 cpu_of(const struct scout *scout, const struct perf_sample *sample)
{
	const struct perf_sample_id *sid;

	if (!scout->plan.cpus_by_id)
		return scout->plan.has_cpus ? sample->cpu : NO_LANE;
	sid = evlist__id2sid(scout->session->evlist, sample->id);
	return sid ? (u32)sid->cpu.cpu : NO_LANE;
}

/* perf's own parser would add a twentieth to the time of the report. */
static void parse_sample(const struct scouted_event *layout, const struct evsel *evsel,
			 const struct ordered_event *queued, struct perf_sample *sample)
{
	const u64 *words = (const u64 *)queued->event;
	const u32 *ids = (const u32 *)&words[layout->tid];

	sample->ip = words[layout->ip];
	sample->pid = ids[0];
	sample->tid = ids[1];
	sample->time = queued->timestamp;
	sample->cgroup = 0;
	sample->cpu = layout->cpu ? *(const u32 *)&words[layout->cpu] : 0;
	sample->period = layout->period ? words[layout->period] : evsel->core.attr.sample_period;
}

/* NULL for a record that is of no use, or that its delivery will complain of. */
static struct evsel *parse(const struct scout *scout, const struct ordered_event *queued,
			   struct perf_sample *sample)
{
	union perf_event *event = queued->event;
	struct evsel *evsel = evlist__event2evsel(scout->session->evlist, event);
	const struct scouted_event *layout;

	if (!evsel || evsel->core.idx >= scout->nr_events)
		return NULL;
	layout = &scout->events[evsel->core.idx];
	if (event->header.type == PERF_RECORD_SAMPLE && layout->size &&
	    event->header.size >= layout->size) {
		parse_sample(layout, evsel, queued, sample);
	} else {
		int err = evsel__parse_sample(evsel, event, sample);

		perf_sample__exit(sample);
		if (err)
			return NULL;
		sample->cpu = cpu_of(scout, sample);
	}
	return scout->plan.has_cpus && sample->cpu >= scout->losses.nr_cpus ? NULL : evsel;
}

static bool is_foreign(const struct scouted_event *event, const struct perf_sample *sample)
{
	return event->is_tracepoint && event->ip && !sample->ip;
}

static inline void read_record(struct scout *scout, const struct ordered_event *queued)
{
	union perf_event *event = queued->event;
	struct perf_sample sample;
	struct evsel *evsel = parse(scout, queued, &sample);
	struct losses *losses = &scout->losses;
	const struct gap *gap;

	if (!evsel)
		return;
	while (losses->nr_gaps && (gap = losses__take_gap(losses, sample.time)))
		tracker__gap(&scout->tracker, gap->cpu, gap->from, gap->to, gap->nr_lost);
	/* With no timer, a thread can run for any time without showing itself again. */
	if (!scout->plan.timer && scout->tracker.nr_unknown && losses->first_time)
		losses__doubt(losses, scout->tracker.unknown_since, sample.time);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		start_span(scout, sample.time);
		if (is_foreign(&scout->events[evsel->core.idx], &sample))
			read_foreign_sample(scout, evsel, &sample);
		else
			read_sample(scout, evsel, &sample);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		start_span(scout, sample.time);
		read_switch(scout, event, &sample);
		break;
	case PERF_RECORD_FORK:
		read_fork(scout, &event->fork);
		break;
	case PERF_RECORD_EXIT:
		read_exit(scout, &sample, event->fork.tid);
		break;
	case PERF_RECORD_LOST:
		tracker__reset(&scout->tracker, sample.time);
		/* With no CPUs named, only the number lost says how long the gap was. */
		losses__read_lost(losses, scout->plan.has_cpus ? sample.cpu : 1, sample.time,
				  event->lost.lost);
		break;
	default:
		break;
	}
	losses__read(losses, scout->plan.has_cpus ? sample.cpu : 0, sample.time);
}

/*
 * perf sorts a round behind what it reads, so when a gap begins, the LOST record
 * at its end is usually in the queue. This runs only when there is a new one.
 */
static void preview(struct scout *scout, struct ordered_event *queued, u32 nr_lost)
{
	struct list_head *queue = &scout->session->ordered_events.events;
	struct losses *losses = &scout->losses;
	struct perf_sample sample;

	scout->nr_lost_previewed = nr_lost;
	if (!losses__begin_preview(losses, nr_lost - scout->nr_lost_delivered)) {
		check_memory(scout, false);
		return;
	}
	list_for_each_entry_from(queued, queue, list) {
		union perf_event *event = queued->event;
		u64 lost = event->header.type == PERF_RECORD_LOST ? event->lost.lost : 0;

		if (parse(scout, queued, &sample))
			losses__preview(losses, sample.cpu, sample.time, lost);
	}
	losses__end_preview(losses);
}

void scout__advance(struct scout *scout, struct ordered_event *next)
{
	struct list_head *queue = &scout->session->ordered_events.events;
	struct ordered_event *queued = scout->cursor ? list_next_entry(scout->cursor, list) : next;
	u64 until = next->timestamp + scout__lead(scout);
	u32 nr_lost = scout->session->evlist->stats.nr_events[PERF_RECORD_LOST];

	if (nr_lost != scout->nr_lost_previewed && scout->plan.has_cpus)
		preview(scout, queued, nr_lost);
	list_for_each_entry_from(queued, queue, list) {
		if (queued->timestamp > until)
			break;
		read_record(scout, queued);
		scout->cursor = queued;
	}
	/* One that came out of order was put in behind us. */
	if (next->event->header.type == PERF_RECORD_LOST &&
	    ++scout->nr_lost_delivered > scout->losses.nr_resets)
		read_record(scout, next);
	if (scout->cursor == next)
		scout->cursor = NULL;
	if (scout->tracker.census.edges.nr > MANY_EDGES)
		census__advance(&scout->tracker.census,
				next->timestamp - min(next->timestamp, scout__lead(scout)));
}

u32 scout__parallelism(struct scout *scout, const struct perf_sample *sample)
{
	u32 cpu = cpu_of(scout, sample), nr_cpus = scout->session->header.env.nr_cpus_avail;
	u32 nr = tracker__parallelism(&scout->tracker, cpu < scout->losses.nr_cpus ? cpu : NO_LANE,
				      sample->time, who_is(scout, sample));

	/* Where each thread is a lane, nothing else keeps to the number of CPUs. */
	return !scout->plan.has_cpus && nr_cpus ? min(nr, nr_cpus) : nr;
}

void scout__finish(struct scout *scout)
{
	tracker__finish(&scout->tracker, scout->losses.last_time);
}
