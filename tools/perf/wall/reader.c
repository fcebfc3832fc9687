// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <traceevent/event-parse.h>
#include "common/compat.h"
#include "common/reading.h"
#include "sched/events.h"
#include "sched/payload.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/reader.h"

/* In sched_switch's prev_state, since Linux 4.14. */
#define STATE_BLOCKED		0xff
#define STATE_UNINTERRUPTIBLE	0x02
#define STATE_DEAD		0x30

/* The name of perf's child, before it becomes the workload. */
#define PERF_CHILD "perf-exec"

/* The samples of perf events all weigh the same: about a millisecond, whatever they count. */
#define SAMPLE_WEIGHT 1000000

#define reader_of(tool) container_of(tool, struct wall_reader, tool)

static const char *const field_names[NR_WALL_FIELDS] = {
	"prev_pid", "prev_comm", "prev_state", "next_pid", "next_comm", "pid", "comm",
};

static struct evsel *find_tracepoint(struct evlist *evlist, const char *name)
{
	struct evsel *evsel;

	/* From the end, as --wakeups adds its event after any of the user's. */
	evlist__for_each_entry_reverse(evlist, evsel) {
		/* The event's own name must match too: --latency=idle renames its filtered one. */
		if (evsel->tp_format && !strcmp(evsel->tp_format->name, name) &&
		    strstr(evsel__name(evsel), name))
			return evsel;
	}
	return NULL;
}

static bool learn_packets(struct wall_reader *reader)
{
	struct evlist *evlist = reader->session->evlist;

	reader->packets = evlist__find_evsel_by_str(evlist, WALL_SCHEDULE_EVENT);
	if (!reader->packets)
		return false;
	reader->wait_stacks = evlist__find_evsel_by_str(evlist, WALL_WAIT_EVENT);
	reader->waker_stacks = evlist__find_evsel_by_str(evlist, WALL_WAKER_EVENT);
	reader->timeline.is_packed = true;
	reader->timeline.has_wakeups = true;
	reader->cpu_histories.is_exact = true;
	reader->names.has_marks = true;
	reader->has_switch_ins = true;
	reader->has_switch_samples = true;
	reader->has_wait_stacks = true;
	return true;
}

/* Finds the events and their fields. Only at the first record with a time has a pipe given them. */
static int learn_events(struct wall_reader *reader)
{
	struct evlist *evlist = reader->session->evlist;
	struct evsel *evsel;

	reader->knows_events = true;
	reader->timer = evlist__first_timer(evlist);
	if (learn_packets(reader))
		return 0;
	reader->switches = find_tracepoint(evlist, "sched_switch");
	reader->wakeups = find_tracepoint(evlist, "sched_waking") ?:
			  find_tracepoint(evlist, "sched_wakeup");
	reader->has_switch_records = evlist__has_switch_records(evlist);
	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.sample_type & PERF_SAMPLE_STACK_USER) {
			callchain_param.record_mode = CALLCHAIN_DWARF;
			dwarf_callchain_users = true;
		}
	}
	for (int i = 0; i < NR_WALL_FIELDS; i++) {
		evsel = i < FIELD__WOKEN_PID ? reader->switches : reader->wakeups;
		reader->fields[i] = evsel ? evsel__field(evsel, field_names[i]) : NULL;
		if (evsel && !reader->fields[i]) {
			pr_err("%s has no field %s\n", evsel__name(evsel), field_names[i]);
			return -EINVAL;
		}
	}
	reader->timeline.has_wakeups = reader->wakeups;
	reader->has_switch_samples = reader->switches;
	reader->has_wait_stacks = reader->switches && evsel__has_callchain(reader->switches);
	return 0;
}

/*
 * Notes a record's time. Returns 1 if the events were on then, 0 if not, or a negative errno. In a
 * file with packets no other record is for the timeline, and it returns 0.
 */
static int advance(struct wall_reader *reader, const struct perf_sample *sample, bool is_switch_in)
{
	struct wall_timeline *timeline = &reader->timeline;

	if (!sample->time || sample->time == UINT64_MAX)
		return 0;
	if (!reader->knows_events && learn_events(reader))
		return -EINVAL;
	if (reader->packets)
		return 0;
	if (!timeline->since && !reader->has_toggles)
		timeline->since = sample->time;
	reader->last_time = max(reader->last_time, sample->time);
	if (timeline->since)
		wall_lost__note_record(&reader->lost, sample->cpu, is_switch_in, sample->time);
	return timeline->since != 0;
}

/* With -a, forks and exits are recorded well before switches are, and do not start the time. */
static bool advance_to_task_record(struct wall_reader *reader, const struct perf_sample *sample)
{
	const struct wall_timeline *timeline = &reader->timeline;

	return (timeline->since || !timeline->records_all) && advance(reader, sample, false) > 0;
}

/* NULL for idle, and for a task that has no id any more, or none in this namespace. */
static struct wall_thread *thread_of(struct wall_reader *reader, int pid, int tid)
{
	struct wall_thread *thread;

	if (tid <= 0)
		return NULL;
	thread = wall_timeline__thread(&reader->timeline, tid);
	if (pid > 0)
		thread->pid = pid;
	return thread;
}

/* The thread of a COMM or EXIT record. Packets tell of their threads themselves. */
static struct wall_thread *task_of(struct wall_reader *reader, int pid, int tid)
{
	return evlist__find_evsel_by_str(reader->session->evlist, WALL_SCHEDULE_EVENT) ? NULL :
	       thread_of(reader, pid, tid);
}

static u64 number(const struct wall_reader *reader, struct perf_sample *sample, enum wall_field i)
{
	struct tep_format_field *field = reader->fields[i];

	return field->offset + field->size > (int)sample->raw_size ? 0 :
	       format_field__intval(field, sample, reader->session->header.needs_swap);
}

/* The thread whose id is in the field @i, or NULL. It gets the name in the field after that. */
static struct wall_thread *named_thread(struct wall_reader *reader, struct perf_sample *sample,
					enum wall_field i)
{
	const struct tep_format_field *comm = reader->fields[i + 1];
	int tid = number(reader, sample, i);
	struct wall_thread *thread = idmap__find(&reader->aliases, tid);
	char name[WALL_COMM_LEN] = {};
	u32 at = comm->offset;

	thread = thread ?: thread_of(reader, -1, tid);
	if (comm->flags & TEP_FIELD_IS_DYNAMIC)
		at = number(reader, sample, i + 1) & 0xffff;
	if (!thread || at >= sample->raw_size)
		return thread;
	/* In a damaged file, the name may have no end within the sample. */
	memcpy(name, sample->raw_data + at, min_t(size_t, sizeof(name) - 1, sample->raw_size - at));
	wall_names__set_comm(&reader->names, thread, name);
	return thread;
}

/* Only a quota makes a CPU go idle while its thread could go on. */
static enum wall_state state_after(u64 prev_state, bool goes_idle)
{
	if (!(prev_state & STATE_BLOCKED))
		return goes_idle ? WALL__THROTTLED : WALL__PREEMPTED;
	if (prev_state & STATE_DEAD)
		return WALL__EXITED;
	return prev_state & STATE_UNINTERRUPTIBLE ? WALL__IO : WALL__SLEEP;
}

/* A switch-in says only that the previous task had the CPU: that task is not recorded. */
static void on_switch_sample(struct wall_reader *reader, struct perf_sample *sample,
			     struct machine *machine, bool is_switch_in)
{
	struct wall_timeline *timeline = &reader->timeline;
	struct wall_thread *own = is_switch_in ? NULL : thread_of(reader, sample->pid, sample->tid);
	long prev_pid = (int)number(reader, sample, FIELD__PREV_PID);
	struct wall_thread *prev, *next;

	if (own && own->tid != prev_pid)
		wall__add(&reader->aliases, (void *)prev_pid, own);
	prev = named_thread(reader, sample, FIELD__PREV_PID);
	next = named_thread(reader, sample, FIELD__NEXT_PID);
	if (reader->sink->needs_cpu_history)
		wall_cpu_histories__switch(&reader->cpu_histories, sample->cpu, sample->time,
					   prev ?: &wall_idle, next ?: &wall_idle);

	if (prev && !is_switch_in) {
		enum wall_state state = state_after(number(reader, sample, FIELD__PREV_STATE),
						    !next);
		const struct wall_stack *stack = NULL;

		if (own && reader->sink->needs_stacks)
			stack = wall_names__stack(&reader->names, machine, sample, false);
		prev->is_recorded = true;
		prev->is_leaving = reader->has_switch_records;
		wall_timeline__switch_out(timeline, prev, sample->time, sample->cpu, state, stack);
	}
	/* Only an event for whole CPUs sees the idle task switch out. */
	if (!is_switch_in && !prev_pid)
		timeline->records_all = true;
	reader->has_switch_ins |= is_switch_in || timeline->records_all;
	if (next && !reader->has_switch_records) {
		next->is_recorded |= is_switch_in && !hashmap__size(&reader->aliases);
		wall_timeline__switch_in(timeline, next, sample->time, sample->cpu, 0);
	}
}

static bool awaits_exec(const struct wall_thread *thread)
{
	return thread->now.state == WALL__UNDETERMINED && !strcmp(thread->comm, PERF_CHILD);
}

static void on_wakeup(struct wall_reader *reader, struct perf_sample *sample)
{
	struct wall_thread *thread = named_thread(reader, sample, FIELD__WOKEN_PID);
	const struct wall_thread *waker = &wall_interrupt;

	if (!thread || awaits_exec(thread))
		return;
	if (!payload__in_interrupt(sample->raw_data))
		waker = thread_of(reader, sample->pid, sample->tid);
	wall_timeline__wake(&reader->timeline, thread, sample->time, waker, 0);
}

static const struct wall_stack *stack_of(struct wall_reader *reader, struct perf_sample *sample,
					 struct machine *machine, bool is_timer)
{
	return reader->sink->needs_stacks ?
	       wall_names__stack(&reader->names, machine, sample, is_timer) : NULL;
}

static void on_cpu_sample(struct wall_reader *reader, struct perf_sample *sample,
			  struct machine *machine)
{
	struct wall_thread *thread = thread_of(reader, sample->pid, sample->tid);

	if (!thread)
		return;
	thread->is_recorded = true;
	wall_timeline__sample(&reader->timeline, thread, sample->time,
			      stack_of(reader, sample, machine, true), SAMPLE_WEIGHT);
}

static int on_packed_sample(struct wall_reader *reader, struct perf_sample *sample,
			    struct machine *machine)
{
	const struct evsel *evsel = sample->evsel;
	struct queued_stack stack = {
		.time = sample->time, .tid = sample->tid,
		.weight = min_t(u64, sample->period, UINT32_MAX),
	};
	int err;

	if (evsel != reader->packets) {
		stack.kind = evsel == reader->wait_stacks ? SCHED_STACK__WAIT :
			     evsel == reader->waker_stacks ? SCHED_STACK__WAKER :
							    SCHED_STACK__RUNNING;
		stack.stack = stack_of(reader, sample, machine, stack.kind == SCHED_STACK__RUNNING);
		if (stack.tid > 0)
			wall_schedule__add_stack(&reader->schedule, stack);
		return 0;
	}
	reader->last_time = sample->time;
	err = wall_schedule__play(&reader->schedule, sample->raw_data, sample->raw_size,
				  sample->time);
	if (err)
		pr_err("%s\n", err == -EPROTO ? "This file needs a later version of perf." :
						"A packet of " WALL_SCHEDULE_EVENT " is damaged.");
	return err;
}

static int refuse_thinned(struct evsel *evsel)
{
	pr_err("-F or -c has thinned out %s in this file, so its times would be wrong.\n"
	       "Record with 'perf wall record', or give that event /period=1/.\n",
	       evsel__name(evsel));
	return -EINVAL;
}

static int on_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		     struct perf_sample *sample, struct machine *machine)
{
	struct wall_reader *reader = reader_of(tool);
	struct evsel *evsel = sample->evsel;
	bool is_switch_in = perf_sample__is_switch_in(sample, &evsel->core.attr);
	int is_recorded = advance(reader, sample, is_switch_in);

	if (reader->packets)
		return on_packed_sample(reader, sample, machine);
	if (is_recorded <= 0)
		return is_recorded;
	if ((evsel == reader->switches || evsel == reader->wakeups) &&
	    perf_sample__is_thinned(sample, &evsel->core.attr))
		return refuse_thinned(evsel);
	if (evsel == reader->switches)
		on_switch_sample(reader, sample, machine, is_switch_in);
	else if (evsel == reader->wakeups)
		on_wakeup(reader, sample);
	else if (reader->timer && evsel__is_same_timer(evsel, reader->timer))
		on_cpu_sample(reader, sample, machine);
	return 0;
}

/* The record of a switch on a whole CPU names the next task too. */
static void note_cpu_switch(struct wall_reader *reader, const union perf_event *event,
			    const struct perf_sample *sample, const struct wall_thread *prev)
{
	const struct perf_record_switch *next = &event->context_switch;

	if (reader->sink->needs_cpu_history && !reader->switches &&
	    event->header.type == PERF_RECORD_SWITCH_CPU_WIDE &&
	    (event->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		wall_cpu_histories__switch(&reader->cpu_histories, sample->cpu, sample->time,
					   prev ?: &wall_idle,
					   thread_of(reader, next->next_prev_pid,
						     next->next_prev_tid) ?: &wall_idle);
}

static int on_switch_record(const struct perf_tool *tool, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = reader_of(tool);
	struct wall_timeline *timeline = &reader->timeline;
	int is_recorded = advance(reader, sample, false);
	struct wall_thread *thread = thread_of(reader, sample->pid, sample->tid);
	bool was_preempted = event->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	if (is_recorded > 0)
		note_cpu_switch(reader, event, sample, thread);
	if (is_recorded <= 0 || !thread)
		return min(is_recorded, 0);
	reader->has_switch_ins = true;
	thread->is_recorded = true;
	if (!(event->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		wall_timeline__switch_in(timeline, thread, sample->time, sample->cpu, 0);
	else if (!thread->is_leaving)
		wall_timeline__switch_out(timeline, thread, sample->time, sample->cpu,
					  was_preempted ? WALL__PREEMPTED : WALL__BLOCKED, NULL);
	thread->is_leaving = false;
	return 0;
}

/* A thread that execs takes its leader's id, and gets no EXIT record for its own. */
static void end_siblings(struct wall_timeline *timeline, int pid, u64 time, int cpu)
{
	for (struct wall_thread *thread = timeline->threads; thread; thread = thread->next) {
		if (thread->pid == pid)
			wall_timeline__switch_out(timeline, thread, time, cpu, WALL__EXITED, NULL);
	}
}

static int on_comm(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine)
{
	struct wall_reader *reader = reader_of(tool);
	struct wall_timeline *timeline = &reader->timeline;
	struct wall_thread *thread = task_of(reader, event->comm.pid, event->comm.tid);

	if (thread && (event->header.misc & PERF_RECORD_MISC_COMM_EXEC) &&
	    advance_to_task_record(reader, sample)) {
		/* Here perf's child becomes the workload, or a thread replaces its leader. */
		if (thread->now.state == WALL__EXITED)
			end_siblings(timeline, event->comm.pid, sample->time, sample->cpu);
		else if (!awaits_exec(thread) && !strcmp(thread->comm, PERF_CHILD))
			wall_timeline__switch_out(timeline, thread, sample->time, sample->cpu,
						  WALL__EXITED, NULL);
		if (thread->now.state == WALL__EXITED || awaits_exec(thread))
			thread = wall_timeline__begin(timeline, thread->tid, sample->time,
						      WALL__RUNNING, NULL);
		thread->pid = event->comm.pid;
		thread->is_recorded = true;
	}
	if (thread)
		wall_names__set_comm(&reader->names, thread, event->comm.comm);
	return perf_event__process_comm(tool, event, sample, machine);
}

static int on_mapping(const struct perf_tool *tool, union perf_event *event,
		      struct perf_sample *sample, struct machine *machine)
{
	reader_of(tool)->names.epoch++;
	return perf_event__process_mmap2(tool, event, sample, machine);
}

static int on_fork(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine)
{
	struct wall_reader *reader = reader_of(tool);
	const struct perf_record_fork *fork = &event->fork;

	if (!(event->header.misc & PERF_RECORD_MISC_FORK_EXEC) && (int)fork->tid > 0 &&
	    advance_to_task_record(reader, sample)) {
		struct wall_thread *parent = thread_of(reader, fork->ppid, fork->ptid);
		struct wall_thread *child;

		child = wall_timeline__begin(&reader->timeline, fork->tid, sample->time,
					     WALL__WOKEN, parent);
		child->pid = fork->pid;
		/* Only a recorded thread's forks are in the file. */
		child->is_recorded = evlist__first(reader->session->evlist)->core.attr.inherit;
		wall_names__set_comm(&reader->names, child, parent ? parent->raw_comm : "");
	}
	reader->names.epoch += fork->pid == fork->tid;
	return perf_event__process_fork(tool, event, sample, machine);
}

static int on_exit_record(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	struct wall_reader *reader = reader_of(tool);
	struct wall_thread *thread = task_of(reader, event->fork.pid, event->fork.tid);

	if (thread && advance_to_task_record(reader, sample)) {
		thread->is_recorded = true;
		wall_timeline__switch_out(&reader->timeline, thread, sample->time,
					  sample->cpu, WALL__EXITED, NULL);
	} else if (thread) {
		thread->now.state = WALL__EXITED;
	}
	return perf_event__process_exit(tool, event, sample, machine);
}

/* perf wall record's notes of when its events came on and went off; see toggles.c. */
static int on_throttle(const struct perf_tool *tool, union perf_event *event,
		       struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = reader_of(tool);
	struct wall_timeline *timeline = &reader->timeline;

	if (event->throttle.stream_id != WALL_TOGGLE_STREAM_ID)
		return 0;
	if (!reader->knows_events && learn_events(reader))
		return -EINVAL;
	reader->last_time = max(reader->last_time, sample->time);
	reader->has_toggles = true;
	if (event->header.type == PERF_RECORD_THROTTLE)
		wall_timeline__pause(timeline, sample->time);
	else if (!timeline->since)
		timeline->since = sample->time;
	return 0;
}

/* The threads that perf attached to, which are there even if they never run. */
static int on_thread_map(const struct perf_tool *tool, struct perf_session *session __maybe_unused,
			 union perf_event *event)
{
	struct wall_reader *reader = reader_of(tool);
	const struct perf_record_thread_map *map = &event->thread_map;

	for (size_t i = 0; i < map->nr; i++) {
		struct wall_thread *thread = task_of(reader, -1, map->entries[i].pid);

		if ((int)map->entries[i].pid <= 0) {
			reader->timeline.records_all = true;
		} else if (thread && thread->now.state == WALL__UNSEEN) {
			/* It may end before perf has read its name from /proc again. */
			wall_names__set_comm(&reader->names, thread, map->entries[i].comm);
			thread->is_recorded = true;
			thread->now.state = WALL__UNDETERMINED;
		}
	}
	return 0;
}

static int on_round(const struct perf_tool *tool, union perf_event *event,
		    struct ordered_events *queue)
{
	struct wall_reader *reader = reader_of(tool);
	int err = perf_event__process_finished_round(tool, event, queue);

	spent_input__release(&reader->spent, reader->session);
	return err;
}

/* --switch-in gives its own LOST records the pid -1. */
static int on_lost(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = reader_of(tool);

	if (!reader->knows_events && learn_events(reader))
		return -EINVAL;
	/* Packets tell which time they lack. */
	if (reader->packets)
		reader->lost.nr += event->lost.lost;
	else
		wall_lost__add(&reader->lost, sample->cpu, (int)sample->pid == -1, sample->time,
			       event->lost.lost);
	return 0;
}

static int on_lost_samples(const struct perf_tool *tool, union perf_event *event,
			   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = reader_of(tool);
	const struct perf_sample_id *id = evlist__id2sid(reader->session->evlist, sample->id);

	if (!reader->packets && !(event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
		wall_lost__add_total(&reader->lost, id ? id->cpu.cpu : ANY_CPU,
				     event->lost_samples.lost);
	return 0;
}

static void on_selected_span(void *ctx, const struct wall_span *span)
{
	struct wall_reader *reader = ctx;

	if (!reader->last_selected || span->start < reader->first_selected)
		reader->first_selected = span->start;
	reader->last_selected = max(reader->last_selected, span->end);
	reader->sink->span(reader->sink->ctx, span);
}

static void on_span(void *ctx, const struct wall_span *span)
{
	struct wall_reader *reader = ctx;
	const struct wall_sink *sink = reader->sink;

	if (wall_selection__has(span->thread))
		wall_selection__clip(reader->selection, span, on_selected_span, reader);
	else if (sink->other_span)
		wall_selection__clip(reader->selection, span, sink->other_span, sink->ctx);
}

void wall_reader__restart(struct wall_reader *reader, const struct wall_selection *selection,
			  const struct wall_sink *sink)
{
	struct perf_tool *tool = &reader->tool;
	struct gaps found = reader->lost.gaps;

	reader->lost.gaps.all = NULL;
	wall_reader__exit(reader);
	*reader = (struct wall_reader){ .selection = selection, .sink = sink, .known_gaps = found };
	wall_names__init(&reader->names, selection->symbol);
	wall_timeline__init(&reader->timeline, &reader->known_gaps, on_span, reader);
	idmap__init(&reader->lost.rings);
	reader->schedule.timeline = &reader->timeline;
	reader->schedule.names = &reader->names;
	reader->schedule.histories = sink->needs_cpu_history ? &reader->cpu_histories : NULL;
	reader->schedule.gaps = &reader->lost.gaps;
	idmap__init(&reader->aliases);

	perf_tool__init_reader(tool);
	/* wall_input__warn() reports the lost records, with what they mean for the result. */
	tool->no_warn = true;
	tool->sample = COMPAT_CALLBACK(sample, on_sample);
	tool->context_switch = on_switch_record;
	tool->comm = on_comm;
	tool->fork = on_fork;
	tool->exit = on_exit_record;
	tool->throttle = on_throttle;
	tool->unthrottle = on_throttle;
	tool->thread_map = COMPAT_CALLBACK(thread_map, on_thread_map);
	tool->mmap2 = on_mapping;
	tool->finished_round = on_round;
	tool->lost = on_lost;
	tool->lost_samples = on_lost_samples;
}

void wall_reader__exit(struct wall_reader *reader)
{
	wall_timeline__exit(&reader->timeline);
	wall_names__exit(&reader->names);
	free(reader->known_gaps.all);
	idmap__free(&reader->lost.rings);
	free(reader->lost.gaps.all);
	wall_cpu_histories__exit(&reader->cpu_histories);
	wall_schedule__exit(&reader->schedule);
	hashmap__clear(&reader->aliases);
}
