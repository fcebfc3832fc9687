// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include "common/compat.h"
#include "common/hash.h"
#include "latency/lookahead.h"
#include "latency/quick-parser.h"
#include "perf.h"
#include "util/evlist.h"
#include "util/session.h"

/* Pending starts and stops are applied at each sample; if samples are rare, also at this many. */
#define MAX_PENDING 4096

struct event_info {
	bool			is_timer;
	struct quick_parser	parser;
};

static bool needs_full_parser(const struct latency_method *method, const struct evsel *evsel)
{
	return !(evsel->core.attr.sample_type & PERF_SAMPLE_TID) || evsel->needs_swap ||
	       evsel == method->idle_switch || evsel == method->sched_switch ||
	       method->cpus_by_id || method->scope == SCOPE__CGROUP;
}

bool lookahead__init(struct lookahead *ahead, struct perf_session *session)
{
	const struct latency_method *method = &ahead->method;
	u32 nr_cpus = max(MAX_NR_CPUS, session->header.env.nr_cpus_avail);
	struct evsel *evsel;

	ahead->session = session;
	tracker__init(&ahead->tracker, method->source != SOURCE__SAMPLES, method->period);
	thread_table__init(&ahead->threads, method->scope);
	idmap__init(&ahead->held);
	ahead->events = calloc(evlist__nr_entries(session->evlist), sizeof(*ahead->events));
	if (!ahead->events)
		return false;
	evlist__for_each_entry(session->evlist, evsel) {
		struct event_info *info = &ahead->events[ahead->nr_events++];

		info->is_timer = method->timer && evsel__timer_kind(evsel) == method->timer;
		if (!needs_full_parser(method, evsel))
			quick_parser__init(&info->parser, evsel->core.attr.sample_type);
	}
	return lost_time__init(&ahead->lost, nr_cpus, method->period);
}

void lookahead__exit(struct lookahead *ahead)
{
	tracker__exit(&ahead->tracker);
	thread_table__exit(&ahead->threads);
	hashmap__clear(&ahead->held);
	free(ahead->events);
	lost_time__exit(&ahead->lost);
}

static u32 tracked_cpu_of(struct lookahead *ahead, const struct perf_sample *sample)
{
	return ahead->method.has_cpus ? sample->cpu :
					thread_table__own_cpu(&ahead->threads, sample->tid);
}

/* No switch names a cgroup, and the tracepoint does not name the next thread's process. */
static bool remembers_threads(const struct latency_method *method)
{
	if (method->sched_switch)
		return true;
	return method->scope == SCOPE__CGROUP ? method->source != SOURCE__SAMPLES :
	       method->scope == SCOPE__PROCESS && method->source == SOURCE__IDLE;
}

static struct scoped_tid thread_of(const struct lookahead *ahead, const struct perf_sample *sample)
{
	enum latency_scope scope = ahead->method.scope;
	struct scoped_tid who = { sample->tid, scope == SCOPE__PROCESS ? sample->pid : 0 };

	if (scope != SCOPE__CGROUP)
		return who;
	who.scope = sample->cgroup;
	return who.scope ? who : thread_table__guess(&ahead->threads, who.tid);
}

static u32 field_of(struct evsel *evsel, struct perf_sample *sample, const char *name)
{
	struct tep_format_field *field = evsel__field(evsel, name);

	return field ? format_field__intval(field, sample, evsel->needs_swap) : 0;
}

static void read_sched_switch(struct lookahead *ahead, struct evsel *evsel,
			      struct perf_sample *sample, struct scoped_tid prev)
{
	u32 prev_id = field_of(evsel, sample, "prev_pid");
	u32 next_id = field_of(evsel, sample, "next_pid");

	if (prev_id != prev.tid && (s32)prev.tid > 0)
		thread_table__add(&ahead->threads, prev_id, prev);
	tracker__switch_out(&ahead->tracker, sample->cpu, sample->time, prev);
	/* A thread outside the target of --switch-in must not start, as nothing would stop it. */
	if (ahead->method.is_system_wide || thread_table__find(&ahead->threads, next_id))
		tracker__switch_in(&ahead->tracker, sample->cpu, sample->time,
				   thread_table__guess(&ahead->threads, next_id));
}

static void read_switch_in(struct lookahead *ahead, struct evsel *evsel, struct perf_sample *sample)
{
	if (evsel == ahead->method.sched_switch && ahead->method.source == SOURCE__SWITCHES)
		tracker__switch_in(&ahead->tracker, sample->cpu, sample->time,
				   thread_table__guess(&ahead->threads,
						       field_of(evsel, sample, "next_pid")));
}

static void read_sample(struct lookahead *ahead, struct evsel *evsel, struct perf_sample *sample)
{
	const struct latency_method *method = &ahead->method;
	struct scoped_tid who = thread_of(ahead, sample);
	bool is_timer = ahead->events[evsel->core.idx].is_timer;
	u32 cpu = tracked_cpu_of(ahead, sample);

	if (remembers_threads(method))
		thread_table__add(&ahead->threads, who.tid, who);

	if (evsel == method->idle_switch || evsel == method->sched_switch) {
		if (method->source ==
		    (evsel == method->idle_switch ? SOURCE__IDLE : SOURCE__SWITCHES))
			read_sched_switch(ahead, evsel, sample, who);
	} else if (is_timer && method->counts_cycles) {
		tracker__cycles(&ahead->tracker, cpu, sample->time, who, sample->period);
	} else if (is_timer || method->source == SOURCE__SWITCHES) {
		tracker__sample(&ahead->tracker, cpu, sample->time, who, method->period);
	}
}

/* A CPU-wide switch has a record for each of its two threads, so the other is not needed. */
static void read_switch(struct lookahead *ahead, const union perf_event *event,
			const struct perf_sample *sample)
{
	bool is_out = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT;

	if (ahead->method.source == SOURCE__SWITCHES)
		(is_out ? tracker__switch_out : tracker__switch_in)(&ahead->tracker,
								    tracked_cpu_of(ahead, sample),
								    sample->time,
								    thread_of(ahead, sample));
}

static void read_fork(struct lookahead *ahead, const struct perf_record_fork *fork)
{
	struct scoped_tid child = { fork->tid, fork->pid };

	if (!remembers_threads(&ahead->method))
		return;
	if (ahead->method.scope != SCOPE__PROCESS)
		child.scope = thread_table__guess(&ahead->threads, fork->ptid).scope;
	thread_table__add(&ahead->threads, child.tid, child);
}

static void read_exit(struct lookahead *ahead, struct perf_sample *sample, u32 tid)
{
	u32 cpu;

	sample->tid = tid;
	cpu = tracked_cpu_of(ahead, sample);
	/* In a PID namespace, the thread may so far be known only by the tracepoint's id. */
	if (ahead->method.sched_switch && ahead->method.source == SOURCE__SWITCHES)
		tracker__switch_out(&ahead->tracker, cpu, sample->time, thread_of(ahead, sample));
	tracker__thread_exit(&ahead->tracker, cpu, sample->time, tid);
	thread_table__remove(&ahead->threads, tid);
}

/* The time starts at the first sample or switch: with -a, forks are recorded well before. */
static void start_span(struct lookahead *ahead, u64 time)
{
	if (ahead->lost.first_time)
		return;
	ahead->lost.first_time = time;
	ahead->tracker.counts.clock = time;
}

/* NO_CPU if the recording does not say. */
static u32 cpu_of(const struct lookahead *ahead, const struct perf_sample *sample)
{
	const struct perf_sample_id *sid;

	if (!ahead->method.cpus_by_id)
		return ahead->method.has_cpus ? sample->cpu : NO_CPU;
	sid = evlist__id2sid(ahead->session->evlist, sample->id);
	return sid ? (u32)sid->cpu.cpu : NO_CPU;
}

/* Returns the record's event; or NULL if it is malformed, which its delivery will report. */
static struct evsel *parse(const struct lookahead *ahead, const struct ordered_event *queued,
			   struct perf_sample *sample)
{
	struct evsel *evsel = evlist__event2evsel(ahead->session->evlist, queued->event);

	if (!evsel || evsel->core.idx >= ahead->nr_events)
		return NULL;
	if (quick_parser__parse(&ahead->events[evsel->core.idx].parser, queued->event,
				evsel->core.attr.sample_period, sample)) {
		sample->time = queued->timestamp;
		sample->cgroup = 0;
	} else {
		int err = evsel__parse_sample(evsel, queued->event, sample);

		perf_sample__exit(sample);
		if (err)
			return NULL;
		sample->cpu = cpu_of(ahead, sample);
	}
	return ahead->method.has_cpus && sample->cpu >= ahead->lost.nr_cpus ? NULL : evsel;
}

static inline void read_record(struct lookahead *ahead, const struct ordered_event *queued)
{
	union perf_event *event = queued->event;
	struct perf_sample sample;
	struct evsel *evsel = parse(ahead, queued, &sample);
	struct lost_time *lost = &ahead->lost;
	const struct gap *gap;

	if (!evsel)
		return;
	while (lost->gaps.nr && (gap = lost_time__take_gap(lost, sample.time)))
		tracker__gap(&ahead->tracker, gap->cpu, gap->start, gap->end, gap->nr_lost);
	/* With no timer, a thread that a loss has hidden can run for any time unseen. */
	if (!ahead->method.timer && ahead->tracker.nr_unknown && lost->first_time)
		lost_time__add_uncertain(lost, ahead->tracker.unknown_since, sample.time);

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
		start_span(ahead, sample.time);
		if (perf_sample__is_switch_in(&sample, &evsel->core.attr))
			read_switch_in(ahead, evsel, &sample);
		else
			read_sample(ahead, evsel, &sample);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		start_span(ahead, sample.time);
		read_switch(ahead, event, &sample);
		break;
	case PERF_RECORD_FORK:
		read_fork(ahead, &event->fork);
		break;
	case PERF_RECORD_EXIT:
		read_exit(ahead, &sample, event->fork.tid);
		break;
	case PERF_RECORD_LOST:
		tracker__reset(&ahead->tracker, sample.time);
		/*
		 * Without CPUs, every record counts as CPU 0's, which says nothing about the ring
		 * that filled up. CPU 1 has no records, so the number lost sets the gap's length.
		 */
		lost_time__read_lost(lost, ahead->method.has_cpus ? sample.cpu : 1, sample.time,
				     event->lost.lost);
		break;
	default:
		break;
	}
	lost_time__read(lost, ahead->method.has_cpus ? sample.cpu : 0, sample.time);
}

/*
 * Looks through the rest of the queue for gaps. perf delivers a round behind what it has read,
 * so when a gap starts, the LOST record at its end is usually in the queue already.
 */
static void preview(struct lookahead *ahead, struct ordered_event *queued)
{
	struct perf_sample sample;

	lost_time__begin_preview(&ahead->lost);
	list_for_each_entry_from(queued, &ahead->session->ordered_events.events, list) {
		union perf_event *event = queued->event;
		u64 nr_lost = event->header.type == PERF_RECORD_LOST ? event->lost.lost : 0;

		if (parse(ahead, queued, &sample) &&
		    !lost_time__preview(&ahead->lost, sample.cpu, sample.time, nr_lost))
			ahead->tracker.counts.out_of_memory = true;
	}
	gaps__sort(&ahead->lost.gaps);
}

void lookahead__advance(struct lookahead *ahead, struct ordered_event *next)
{
	struct list_head *queue = &ahead->session->ordered_events.events;
	struct ordered_event *queued = ahead->cursor ? list_next_entry(ahead->cursor, list) : next;
	u64 until = next->timestamp + lookahead__lead(ahead);
	u32 nr_lost = evlist__stats(ahead->session->evlist)->nr_events[PERF_RECORD_LOST];

	if (nr_lost != ahead->nr_lost_previewed && ahead->method.has_cpus) {
		ahead->nr_lost_previewed = nr_lost;
		preview(ahead, queued);
	}
	list_for_each_entry_from(queued, queue, list) {
		if (queued->timestamp > until)
			break;
		/* A later one of its CPU. A processor does not follow hundreds of such streams. */
		__builtin_prefetch((char *)queued->event + 2UL * queued->event->header.size);
		read_record(ahead, queued);
		ahead->cursor = queued;
	}
	/* A LOST record that was queued late may have been sorted in before the cursor. */
	if (next->event->header.type == PERF_RECORD_LOST &&
	    ++ahead->nr_lost_delivered > ahead->lost.nr_resets)
		read_record(ahead, next);
	if (ahead->cursor == next)
		ahead->cursor = NULL;
	if (ahead->tracker.counts.pending.nr > MAX_PENDING)
		parallelism__advance(&ahead->tracker.counts,
				     next->timestamp - min(next->timestamp,
							   lookahead__lead(ahead)));
}

static inline u32 current_parallelism(struct lookahead *ahead, const struct perf_sample *sample)
{
	u32 cpu = cpu_of(ahead, sample), nr_cpus = ahead->session->header.env.nr_cpus_avail;
	u32 nr = tracker__parallelism(&ahead->tracker, cpu < ahead->lost.nr_cpus ? cpu : NO_CPU,
				      sample->time, thread_of(ahead, sample));

	/* Where each thread has a CPU number of its own, the tracker knows no such limit. */
	return !ahead->method.has_cpus && nr_cpus ? min(nr, nr_cpus) : nr;
}

static long key_of(const struct perf_sample *sample)
{
	return (long)(sample->time + (u64)sample->tid * GOLDEN_RATIO_64);
}

void lookahead__hold(struct lookahead *ahead, const struct ordered_event *queued)
{
	struct perf_sample sample = {};
	long nr;

	if (!parse(ahead, queued, &sample))
		return;
	nr = current_parallelism(ahead, &sample);
	if (hashmap__set(&ahead->held, key_of(&sample), nr, NULL, NULL))
		ahead->tracker.counts.out_of_memory = true;
}

/* The members of a group that its leader samples are delivered in a row, with the same key. */
static bool was_held(struct lookahead *ahead, long key)
{
	return key == ahead->released_key ||
	       hashmap__delete(&ahead->held, key, &ahead->released_key, &ahead->released);
}

u32 lookahead__parallelism(struct lookahead *ahead, const struct perf_sample *sample)
{
	if (ahead->held.cap && was_held(ahead, key_of(sample)))
		return ahead->released;
	return current_parallelism(ahead, sample);
}

bool lookahead__finish(struct lookahead *ahead)
{
	tracker__finish(&ahead->tracker, ahead->lost.last_time);
	return !ahead->tracker.counts.out_of_memory && !ahead->threads.out_of_memory;
}
