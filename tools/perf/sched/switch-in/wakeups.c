// SPDX-License-Identifier: GPL-2.0
/* --wakeups: picks those of the target's threads from all of the machine's. */
#include <api/fs/fs.h>
#include <errno.h>
#include <perf/threadmap.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <traceevent/event-parse.h>
#include "sched/switch-in/members.h"
#include "sched/switch-in/internal.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/synthetic-events.h"

int wakeups__init(struct switch_in *switch_in)
{
	const struct tep_format_field *pid = evsel__field(switch_in->wakeups, "pid");

	if (!pid) {
		pr_err("--wakeups does not know this kernel's format of sched:sched_waking\n");
		return -EINVAL;
	}
	switch_in->woken_pid_at = pid->offset;
	/* All of its samples come from the source. Its own would be those that the target causes. */
	return evsel__set_filter(switch_in->wakeups, "pid < 0");
}

void wakeups__add_first_members(struct switch_in *switch_in)
{
	struct perf_thread_map *threads = switch_in->switches->core.threads;

	for (int i = 0; switch_in->sees_real_tids && i < perf_thread_map__nr(threads); i++)
		members__seen(&switch_in->members, perf_thread_map__pid(threads, i), 0);
}

/* A thread sleeps only after a switch to it, so that is early enough to learn its id. */
void wakeups__scan(struct switch_in *switch_in, int ring)
{
	const struct source_cpu *cpu = &switch_in->source.cpus[ring];
	struct candidate *state = &switch_in->candidates[ring];
	struct ring_cursor ahead = cpu->cursor;
	const union record *record;
	union record whole;

	ahead.tail = state->scanned;
	ring_cursor__refresh(&ahead);
	for (; (record = ring_cursor__peek(&ahead, &whole)); ring_cursor__skip(&ahead)) {
		const struct source_marker *trailer =
			(const void *)record + record->header.size - sizeof(*trailer);
		int tid = switch_in->sees_real_tids ? (int)trailer->tid : state->scanned_tid;
		struct task_switch change;

		if (record->header.type == PERF_RECORD_SAMPLE &&
		    record->sample.id != cpu->wakeup_id) {
			switch_in__parse(switch_in, &record->sample, &change);
			state->scanned_tid = change.next_pid;
		} else if (record->header.type == PERF_RECORD_EXIT) {
			members__exited(&switch_in->members, tid, trailer->time);
		} else if (record->header.type == PERF_RECORD_SWITCH &&
			   !(record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)) {
			members__seen(&switch_in->members, tid, trailer->time);
		}
	}
	state->scanned = ahead.tail;
}

/* The tracepoint lacks the waker's name, and the file has no other record of a stranger. */
static bool name_waker(struct switch_in *switch_in, int ring, struct perf_sample *origin,
		       switch_in_fn *take, void *ctx)
{
	const size_t size = offsetof(struct perf_record_comm, comm) + SWITCH_COMM_LEN;
	struct candidate *state = &switch_in->candidates[ring];
	union record record = {
		.comm = { .header.type = PERF_RECORD_COMM, .pid = origin->pid, .tid = origin->tid },
	};
	char path[32], *name;
	size_t length;

	/* The snapshot queue would wait for that task's exit for ever. */
	if ((int)origin->tid <= 0 || origin->tid == state->named_tid || switch_in->in_memory ||
	    !switch_in->sees_real_tids ||
	    members__has(&switch_in->members, origin->tid, origin->time))
		return true;
	snprintf(path, sizeof(path), "/proc/%u/comm", origin->tid);
	if (filename__read_str(path, &name, &length))
		return true;
	memcpy(record.comm.comm, name, min_t(size_t, strcspn(name, "\n"), SWITCH_COMM_LEN - 1));
	free(name);

	record.header.size = size + perf_event__synthesize_id_sample((void *)&record + size,
					switch_in->wakeups->core.attr.sample_type, origin);
	if (!take(ctx, ring, (void *)&record))
		return false;
	state->named_tid = origin->tid;
	return true;
}

bool wakeups__pass(struct switch_in *switch_in, int ring, const struct source_sample *in,
		   switch_in_fn *take, void *ctx)
{
	struct perf_sample sample = switch_in__origin(switch_in->wakeups,
						      switch_in->source.cpus[ring].cpu, in->time);
	union record out;
	int woken;

	memcpy(&woken, in->payload + switch_in->woken_pid_at, sizeof(woken));
	if (!members__has(&switch_in->members, woken, in->time))
		return true;
	/* An interrupt has nothing to do with the task that it finds running. */
	if (!payload__in_interrupt(in->payload)) {
		sample.pid = in->pid;
		sample.tid = in->tid;
	}
	if (!name_waker(switch_in, ring, &sample, take, ctx))
		return false;
	sample.raw_data = (void *)in->payload;
	sample.raw_size = in->size;
	switch_in__make_sample(switch_in->wakeups, sample, &out);
	return take(ctx, ring, (void *)&out);
}
