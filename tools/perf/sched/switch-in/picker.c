// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include <perf/event.h>
#include "sched/switch-in/members.h"
#include "sched/switch-in/picker.h"

/* A marker is written within microseconds of its switch, unless a VM's host steps in. */
#define MAX_MARKER_DELAY (10ULL * NSEC_PER_MSEC)

union source_record {
	struct perf_event_header	header;
	struct perf_record_lost		lost;
	struct source_sample		sample;
	u64				words[128];
};

/* For any record but a sample. */
static const struct source_id *id_of(const union source_record *record)
{
	return (const void *)record + record->header.size - sizeof(struct source_id);
}

static bool is_switch_in_marker(const union source_record *record)
{
	return record->header.type == PERF_RECORD_SWITCH &&
	       !(record->header.misc & PERF_RECORD_MISC_SWITCH_OUT);
}

static void parse_switch(const struct picker *picker, const struct source_sample *sample,
			 struct task_switch *change)
{
	if (picker->source->filter)
		memcpy(change, sample->payload, sizeof(*change));
	else
		payload__parse(&picker->format, sample->payload, change);
}

/*
 * Learns of the threads that have come and gone, from the records that no scan has had yet.
 * A thread can sleep only after a switch to it, so that is early enough to learn its id.
 */
static void scan_for_members(struct picker *picker, int ring)
{
	const struct source_cpu *cpu = &picker->source->cpus[ring];
	struct picker_ring *state = &picker->rings[ring];
	struct ring_cursor ahead = cpu->cursor;
	const union source_record *record;
	union source_record whole;

	ahead.tail = state->scanned;
	ring_cursor__refresh(&ahead);
	for (; (record = ring_cursor__peek(&ahead, &whole)); ring_cursor__skip(&ahead)) {
		int tid = picker->sees_real_tids ? (int)id_of(record)->tid : state->scanned_tid;
		struct task_switch change;

		if (record->header.type == PERF_RECORD_SAMPLE &&
		    record->sample.id != cpu->wakeup_id) {
			parse_switch(picker, &record->sample, &change);
			state->scanned_tid = change.next_pid;
		} else if (record->header.type == PERF_RECORD_EXIT) {
			members__note(&picker->members, tid, MEMBER__EXITED, id_of(record)->time);
		} else if (is_switch_in_marker(record)) {
			members__note(&picker->members, tid, MEMBER__SEEN, id_of(record)->time);
		}
	}
	state->scanned = ahead.tail;
}

void picker__begin_round(struct picker *picker)
{
	struct source_events *source = picker->source;

	members__prune(&picker->members);
	/*
	 * Fix the round's end in all rings first, and then scan beyond it. So each thread that is
	 * woken in this round is known, whichever CPU it ran on before.
	 */
	for (int ring = 0; ring < source->nr_cpus; ring++)
		ring_cursor__refresh(&source->cpus[ring].cursor);
	for (int ring = 0; ring < source->nr_cpus && source->wakeup_config; ring++)
		scan_for_members(picker, ring);
}

static bool pass_wakeup(struct picker *picker, int ring, const struct source_sample *in)
{
	/* An interrupt has nothing to do with the task that it finds running. */
	bool by_task = !payload__in_interrupt(in->payload);
	struct pick pick = {
		.type = PICK__WAKER, .pid = by_task ? in->pid : 0, .tid = by_task ? in->tid : 0,
		.time = in->time, .payload = in->payload, .size = in->size,
	};
	int woken;

	memcpy(&woken, in->payload + picker->woken_pid_at, sizeof(woken));
	if (!members__has(&picker->members, woken, in->time))
		return true;
	if (picker->names_wakers && (int)pick.tid > 0 &&
	    pick.tid != picker->rings[ring].named_tid &&
	    !members__has(&picker->members, pick.tid, in->time)) {
		if (!picker->take(picker, ring, &pick))
			return false;
		picker->rings[ring].named_tid = pick.tid;
	}
	pick.type = PICK__WAKEUP;
	return picker->take(picker, ring, &pick);
}

static bool pass_switch(struct picker *picker, int ring)
{
	struct pick pick = picker->rings[ring].last;
	char payload[PAYLOAD_MAX];

	payload__make(&picker->format, &picker->rings[ring].change, payload);
	pick.payload = payload;
	pick.size = picker->format.size;
	return picker->take(picker, ring, &pick);
}

bool picker__pass_lost(struct picker *picker, int ring, u64 nr, u64 time)
{
	const struct pick pick = { PICK__LOST, -1, -1, time, .nr_lost = nr };

	if (!picker->take(picker, ring, &pick))
		return false;
	picker->rings[ring].nr_lost += nr;
	return true;
}

/* Markers stay on while the source is disabled, so the pending switch may be an older one. */
static bool is_of_pending_switch(const struct picker *picker, const struct picker_ring *state,
				 const struct source_id *marker)
{
	return picker->sees_real_tids ? marker->tid == (u32)state->change.next_pid :
					marker->time - state->last.time < MAX_MARKER_DELAY;
}

/*
 * Without BPF, a switch is a switch-in if the marker of its next thread follows at once. If the
 * previous thread's marker comes first, that thread is in the target and has recorded the switch.
 */
static bool read_record(struct picker *picker, int ring, const union source_record *in)
{
	struct picker_ring *state = &picker->rings[ring];
	const struct source_sample *sample = &in->sample;

	if (in->header.type == PERF_RECORD_SAMPLE) {
		if (sample->id == picker->source->cpus[ring].wakeup_id)
			return pass_wakeup(picker, ring, sample);
		state->last.pid = sample->pid;
		state->last.tid = sample->tid;
		state->last.time = sample->time;
		parse_switch(picker, sample, &state->change);
		if (picker->source->filter)
			return state->change.is_from_target || pass_switch(picker, ring);
	} else if (in->header.type == PERF_RECORD_LOST) {
		if (!picker__pass_lost(picker, ring, in->lost.lost, id_of(in)->time))
			return false;
	} else if (is_switch_in_marker(in) && state->is_pending &&
		   is_of_pending_switch(picker, state, id_of(in))) {
		if (!pass_switch(picker, ring))
			return false;
	}
	state->is_pending = in->header.type == PERF_RECORD_SAMPLE;
	return true;
}

void picker__read_ring(struct picker *picker, int ring)
{
	struct ring_cursor *cursor = &picker->source->cpus[ring].cursor;
	const union source_record *record;
	union source_record whole;

	while ((record = ring_cursor__peek(cursor, &whole)) && read_record(picker, ring, record))
		ring_cursor__skip(cursor);
	ring_cursor__release(cursor);
}
