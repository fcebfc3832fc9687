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

/* Only samples drain the counts. Where they are rare, it is drained at this size. */
#define MAX_PENDING 4096

struct event_info {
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

static struct event_info describe(const struct latency_method *method, struct evsel *evsel)
{
	const u64 before_tid = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP;
	const u64 before_cpu = before_tid | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
			       PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
	u64 fields = evsel->core.attr.sample_type;
	struct event_info event = {
		.is_timer	= method->timer && evsel__timer_kind(evsel) == method->timer,
		.is_tracepoint	= evsel->core.attr.type == PERF_TYPE_TRACEPOINT,
		.ip		= word_of(fields, PERF_SAMPLE_IP, PERF_SAMPLE_IDENTIFIER),
		.tid		= word_of(fields, PERF_SAMPLE_TID, before_tid),
		.cpu		= word_of(fields, PERF_SAMPLE_CPU, before_cpu),
		.period		= word_of(fields, PERF_SAMPLE_PERIOD, before_cpu | PERF_SAMPLE_CPU),
	};

	if (event.tid && !evsel->needs_swap && evsel != method->idle_switch &&
	    evsel != method->sched_switch && !method->cpus_by_id && method->scope != SCOPE__CGROUP)
		event.size = (1 + (event.period ?: event.cpu ?: event.tid)) * sizeof(u64);
	return event;
}

int lookahead__init(struct lookahead *lookahead, struct perf_session *session)
{
	u32 nr_cpus = max(MAX_NR_CPUS, session->header.env.nr_cpus_avail);
	struct evsel *evsel;

	lookahead->session = session;
	tracker__init(&lookahead->tracker, lookahead->method.source != SOURCE__SAMPLES, lookahead->method.period);
	idmap__init(&lookahead->lanes);
	idmap__init(&lookahead->threads);
	lookahead->events = calloc(session->evlist->core.nr_entries, sizeof(*lookahead->events));
	if (!lookahead->events)
		return -ENOMEM;
	evlist__for_each_entry(session->evlist, evsel)
		lookahead->events[lookahead->nr_events++] = describe(&lookahead->method, evsel);
	return lost_time__init(&lookahead->lost, nr_cpus, lookahead->method.period) ? 0 : -ENOMEM;
}

void lookahead__exit(struct lookahead *lookahead)
{
	tracker__exit(&lookahead->tracker);
	hashmap__clear(&lookahead->lanes);
	idmap__free(&lookahead->threads);
	free(lookahead->free_lanes);
	free(lookahead->events);
	lost_time__exit(&lookahead->lost);
}

static void check_memory(struct lookahead *lookahead, bool ok)
{
	lookahead->tracker.counts.out_of_memory |= !ok;
}

static u32 lane_of(struct lookahead *lookahead, const struct perf_sample *sample)
{
	long lane = 0;

	if (lookahead->method.has_cpus)
		return sample->cpu;
	if (!hashmap__find(&lookahead->lanes, sample->tid, &lane)) {
		lane = 1 + (lookahead->nr_free_lanes ? lookahead->free_lanes[--lookahead->nr_free_lanes] :
						   lookahead->nr_lanes++);
		check_memory(lookahead, !hashmap__add(&lookahead->lanes, sample->tid, lane));
	}
	return lane - 1;
}

static void forget_thread(struct lookahead *lookahead, u32 tid)
{
	void *known = NULL;
	long lane = 0;
	u32 *room;

	hashmap__delete(&lookahead->threads, tid, NULL, &known);
	free(known);
	if (!hashmap__delete(&lookahead->lanes, tid, NULL, &lane))
		return;
	room = reallocarray(lookahead->free_lanes, lookahead->nr_lanes, sizeof(*room));
	if (room) {
		room[lookahead->nr_free_lanes++] = lane - 1;
		lookahead->free_lanes = room;
	}
}

/* No switch names a cgroup, and the tracepoint does not name the next thread's process. */
static bool remembers_threads(const struct latency_method *method)
{
	if (method->sched_switch)
		return true;
	return method->scope == SCOPE__CGROUP ? method->source != SOURCE__SAMPLES :
	       method->scope == SCOPE__PROCESS && method->source == SOURCE__IDLE;
}

/* @id is the thread's own, or in a PID namespace the one that tracepoints give it. */
static void remember(struct lookahead *lookahead, u32 id, struct scoped_tid who)
{
	struct scoped_tid *known = idmap__find(&lookahead->threads, id);

	if (!known) {
		known = malloc(sizeof(*known));
		if (!known || hashmap__add(&lookahead->threads, id, (long)known)) {
			free(known);
			return;
		}
	}
	*known = who;
}

static const struct scoped_tid *find_thread(const struct lookahead *lookahead, u32 id)
{
	const struct scoped_tid *known = idmap__find(&lookahead->threads, id);

	/* An exit names only the thread's own id. */
	return known && known->tid != id ? idmap__find(&lookahead->threads, known->tid) : known;
}

/* Until a sample says more, a thread is its own process, or in a cgroup by itself. */
static struct scoped_tid recall(const struct lookahead *lookahead, u32 tid)
{
	const struct scoped_tid *known = find_thread(lookahead, tid);
	enum latency_scope scope = lookahead->method.scope;

	if (known)
		return *known;
	return (struct scoped_tid){
		tid, scope == SCOPE__PROCESS ? tid : scope == SCOPE__ALL ? 0 : ~0ULL - tid,
	};
}

static struct scoped_tid thread_of(const struct lookahead *lookahead, const struct perf_sample *sample)
{
	enum latency_scope scope = lookahead->method.scope;

	if (scope != SCOPE__CGROUP)
		return (struct scoped_tid){ sample->tid, scope == SCOPE__PROCESS ? sample->pid : 0 };
	if (!sample->cgroup)
		return recall(lookahead, sample->tid);
	return (struct scoped_tid){ sample->tid, sample->cgroup };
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
static void read_sched_switch(struct lookahead *lookahead, struct evsel *evsel, struct perf_sample *sample,
			      struct scoped_tid prev)
{
	u32 prev_id = id_in(evsel, sample, "prev_pid"), next_id = id_in(evsel, sample, "next_pid");

	if (prev_id != prev.tid && (s32)prev.tid > 0)
		remember(lookahead, prev_id, prev);
	tracker__switch_out(&lookahead->tracker, sample->cpu, sample->time, prev);
	if (lookahead->method.is_system_wide || find_thread(lookahead, next_id))
		tracker__switch_in(&lookahead->tracker, sample->cpu, sample->time,
				   recall(lookahead, next_id));
}

/* --switch-in and --wakeups give such a sample the ids of a task that is not recorded. */
static void read_foreign_sample(struct lookahead *lookahead, struct evsel *evsel,
				struct perf_sample *sample)
{
	if (evsel == lookahead->method.sched_switch && lookahead->method.source == SOURCE__SWITCHES)
		tracker__switch_in(&lookahead->tracker, sample->cpu, sample->time,
				   recall(lookahead, id_in(evsel, sample, "next_pid")));
}

static void read_sample(struct lookahead *lookahead, struct evsel *evsel, struct perf_sample *sample)
{
	const struct latency_method *method = &lookahead->method;
	struct tracker *tracker = &lookahead->tracker;
	struct scoped_tid who = thread_of(lookahead, sample);
	bool is_timer = lookahead->events[evsel->core.idx].is_timer;
	u32 lane = lane_of(lookahead, sample);

	if (remembers_threads(method))
		remember(lookahead, who.tid, who);

	if (evsel == method->idle_switch || evsel == method->sched_switch) {
		if (method->source == (evsel == method->idle_switch ? SOURCE__IDLE : SOURCE__SWITCHES))
			read_sched_switch(lookahead, evsel, sample, who);
	} else if (is_timer && method->counts_cycles) {
		tracker__cycles(tracker, lane, sample->time, who, sample->period);
	} else if (is_timer || method->source == SOURCE__SWITCHES) {
		tracker__sample(tracker, lane, sample->time, who, method->period);
	}
}

/* The CPU-wide ones come in pairs, so each need only speak for its own thread. */
static void read_switch(struct lookahead *lookahead, const union perf_event *event,
			const struct perf_sample *sample)
{
	bool is_out = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (lookahead->method.source != SOURCE__SWITCHES)
		return;
	(is_out ? tracker__switch_out : tracker__switch_in)
		(&lookahead->tracker, lane_of(lookahead, sample), sample->time, thread_of(lookahead, sample));
}

static void read_fork(struct lookahead *lookahead, const struct perf_record_fork *fork)
{
	if (remembers_threads(&lookahead->method))
		remember(lookahead, fork->tid, (struct scoped_tid){
			fork->tid, lookahead->method.scope == SCOPE__PROCESS ? fork->pid :
				   recall(lookahead, fork->ptid).scope,
		});
}

static void read_exit(struct lookahead *lookahead, struct perf_sample *sample, u32 tid)
{
	u32 lane;

	sample->tid = tid;
	lane = lane_of(lookahead, sample);
	/* In a PID namespace, the thread may so far be known only by the tracepoint's id. */
	if (lookahead->method.sched_switch && lookahead->method.source == SOURCE__SWITCHES)
		tracker__switch_out(&lookahead->tracker, lane, sample->time, thread_of(lookahead, sample));
	tracker__thread_exit(&lookahead->tracker, lane, sample->time, tid);
	forget_thread(lookahead, tid);
}

/* With -a, forks and mappings are recorded well before anything that says who runs. */
static void start_span(struct lookahead *lookahead, u64 time)
{
	if (lookahead->lost.first_time)
		return;
	lookahead->lost.first_time = time;
	lookahead->tracker.counts.clock = time;
}

/* NO_CPU if the recording does not say. */
static u32 cpu_of(const struct lookahead *lookahead, const struct perf_sample *sample)
{
	const struct perf_sample_id *sid;

	if (!lookahead->method.cpus_by_id)
		return lookahead->method.has_cpus ? sample->cpu : NO_CPU;
	sid = evlist__id2sid(lookahead->session->evlist, sample->id);
	return sid ? (u32)sid->cpu.cpu : NO_CPU;
}

/* perf's own parser would add a twentieth to the time of the report. */
static void parse_sample(const struct event_info *layout, const struct evsel *evsel,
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
static struct evsel *parse(const struct lookahead *lookahead, const struct ordered_event *queued,
			   struct perf_sample *sample)
{
	union perf_event *event = queued->event;
	struct evsel *evsel = evlist__event2evsel(lookahead->session->evlist, event);
	const struct event_info *layout;

	if (!evsel || evsel->core.idx >= lookahead->nr_events)
		return NULL;
	layout = &lookahead->events[evsel->core.idx];
	if (event->header.type == PERF_RECORD_SAMPLE && layout->size &&
	    event->header.size >= layout->size) {
		parse_sample(layout, evsel, queued, sample);
	} else {
		int err = evsel__parse_sample(evsel, event, sample);

		perf_sample__exit(sample);
		if (err)
			return NULL;
		sample->cpu = cpu_of(lookahead, sample);
	}
	return lookahead->method.has_cpus && sample->cpu >= lookahead->lost.nr_cpus ? NULL : evsel;
}

static bool is_foreign(const struct event_info *event, const struct perf_sample *sample)
{
	return event->is_tracepoint && event->ip && !sample->ip;
}

static inline void read_record(struct lookahead *lookahead, const struct ordered_event *queued)
{
	union perf_event *event = queued->event;
	struct perf_sample sample;
	struct evsel *evsel = parse(lookahead, queued, &sample);
	struct lost_time *lost = &lookahead->lost;
	const struct gap *gap;

	if (!evsel)
		return;
	while (lost->nr_gaps && (gap = lost_time__take_gap(lost, sample.time)))
		tracker__gap(&lookahead->tracker, gap->cpu, gap->from, gap->to, gap->nr_lost);
	/* With no timer, a thread can run for any time without showing itself again. */
	if (!lookahead->method.timer && lookahead->tracker.nr_unknown && lost->first_time)
		lost_time__doubt(lost, lookahead->tracker.unknown_since, sample.time);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		start_span(lookahead, sample.time);
		if (is_foreign(&lookahead->events[evsel->core.idx], &sample))
			read_foreign_sample(lookahead, evsel, &sample);
		else
			read_sample(lookahead, evsel, &sample);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		start_span(lookahead, sample.time);
		read_switch(lookahead, event, &sample);
		break;
	case PERF_RECORD_FORK:
		read_fork(lookahead, &event->fork);
		break;
	case PERF_RECORD_EXIT:
		read_exit(lookahead, &sample, event->fork.tid);
		break;
	case PERF_RECORD_LOST:
		tracker__reset(&lookahead->tracker, sample.time);
		/* With no CPUs named, only the number lost says how long the gap was. */
		lost_time__read_lost(lost, lookahead->method.has_cpus ? sample.cpu : 1, sample.time,
				  event->lost.lost);
		break;
	default:
		break;
	}
	lost_time__read(lost, lookahead->method.has_cpus ? sample.cpu : 0, sample.time);
}

/*
 * perf sorts a round behind what it reads, so when a gap begins, the LOST record
 * at its end is usually in the queue. This runs only when there is a new one.
 */
static void preview(struct lookahead *lookahead, struct ordered_event *queued, u32 nr_lost)
{
	struct list_head *queue = &lookahead->session->ordered_events.events;
	struct lost_time *lost = &lookahead->lost;
	struct perf_sample sample;

	lookahead->nr_lost_previewed = nr_lost;
	if (!lost_time__begin_preview(lost, nr_lost - lookahead->nr_lost_delivered)) {
		check_memory(lookahead, false);
		return;
	}
	list_for_each_entry_from(queued, queue, list) {
		union perf_event *event = queued->event;
		u64 lost = event->header.type == PERF_RECORD_LOST ? event->lost.lost : 0;

		if (parse(lookahead, queued, &sample))
			lost_time__preview(lost, sample.cpu, sample.time, lost);
	}
	lost_time__end_preview(lost);
}

void lookahead__advance(struct lookahead *lookahead, struct ordered_event *next)
{
	struct list_head *queue = &lookahead->session->ordered_events.events;
	struct ordered_event *queued = lookahead->cursor ? list_next_entry(lookahead->cursor, list) : next;
	u64 until = next->timestamp + lookahead__lead(lookahead);
	u32 nr_lost = lookahead->session->evlist->stats.nr_events[PERF_RECORD_LOST];

	if (nr_lost != lookahead->nr_lost_previewed && lookahead->method.has_cpus)
		preview(lookahead, queued, nr_lost);
	list_for_each_entry_from(queued, queue, list) {
		if (queued->timestamp > until)
			break;
		read_record(lookahead, queued);
		lookahead->cursor = queued;
	}
	/* One that came out of order was put in behind us. */
	if (next->event->header.type == PERF_RECORD_LOST &&
	    ++lookahead->nr_lost_delivered > lookahead->lost.nr_resets)
		read_record(lookahead, next);
	if (lookahead->cursor == next)
		lookahead->cursor = NULL;
	if (lookahead->tracker.counts.pending.nr > MAX_PENDING)
		parallelism__advance(&lookahead->tracker.counts,
				next->timestamp - min(next->timestamp, lookahead__lead(lookahead)));
}

u32 lookahead__parallelism(struct lookahead *lookahead, const struct perf_sample *sample)
{
	u32 cpu = cpu_of(lookahead, sample), nr_cpus = lookahead->session->header.env.nr_cpus_avail;
	u32 nr = tracker__parallelism(&lookahead->tracker, cpu < lookahead->lost.nr_cpus ? cpu : NO_CPU,
				      sample->time, thread_of(lookahead, sample));

	/* Where each thread is a lane, nothing else keeps to the number of CPUs. */
	return !lookahead->method.has_cpus && nr_cpus ? min(nr, nr_cpus) : nr;
}

void lookahead__finish(struct lookahead *lookahead)
{
	tracker__finish(&lookahead->tracker, lookahead->lost.last_time);
}
