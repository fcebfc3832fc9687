// SPDX-License-Identifier: GPL-2.0
#include <linux/time64.h>
#include "common/compat.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/util.h"
#include "wall/alloc.h"
#include "wall/format.h"
#include "wall/record/merge.h"

#define MAX_RECORD	(1UL << 16)
/* After the rings of perf events comes that of the BPF program. */
#define RING__EVENTS	NR_CPU_RINGS
/* Not after each event, as the program reads the tail's cache line. */
#define RELEASE_EVERY	1024

struct due_ring {
	u64	time;
	int	cpu, ring;
};

void merge__init(struct merge *merge)
{
	merge->cursors = wall__or_exit(calloc(merge->program->nr_cpus, sizeof(*merge->cursors)));
	merge->whole = wall__or_exit(malloc(MAX_RECORD));
}

void merge__exit(struct merge *merge)
{
	free(merge->cursors);
	free(merge->whole);
	heap__exit(&merge->due);
}

static const struct sched_event *next_event(const struct merge *merge, int cpu)
{
	u32 length = merge->program->ring_length;

	return &merge->program->events[(size_t)cpu * length +
				       (merge->cursors[cpu].tail & (length - 1))];
}

static void release_events(const struct merge *merge, int cpu)
{
	__atomic_store_n(&merge->program->cpus[cpu].tail, merge->cursors[cpu].tail,
			 __ATOMIC_RELEASE);
}

/* Sets the time of the ring's next record. Returns false if it has none by @until. */
static inline bool peek(const struct merge *merge, struct due_ring *due, u64 until)
{
	const struct perf_event_header *header;
	const struct ring_cursor *cursor;
	size_t at;

	if (due->ring == RING__EVENTS) {
		if (merge->cursors[due->cpu].tail == merge->cursors[due->cpu].head)
			return false;
		due->time = next_event(merge, due->cpu)->time;
		return due->time <= until;
	}
	cursor = &merge->rings->cpus[due->cpu].rings[due->ring];
	if (ring_cursor__is_empty(cursor))
		return false;
	header = ring_cursor__at(cursor, 0);
	at = header->type == PERF_RECORD_SAMPLE ? sizeof(*header) :
						  header->size - sizeof(struct ring_origin);
	due->time = *(const u64 *)ring_cursor__at(cursor, at + offsetof(struct ring_origin, time));
	return due->time <= until;
}

static void take_event(struct merge *merge, const struct sched_event *event, int cpu)
{
	struct event_cursor *cursor = &merge->cursors[cpu];
	u64 age = event->time - min_t(u64, event->time, cursor->time);

	output__event(merge->output, event, cpu, age);
	cursor->time = event->time;
	if (event->type == SCHED_EVENT__LOST)
		output__lost(merge->output, event->value, event->time);
	else if (event->type == SCHED_EVENT__END && event->task.pid == event->task.tid)
		processes__forget(merge->processes, event->task.pid);
	else if (event->type == SCHED_EVENT__BEGIN && event->has_other)
		processes__fork(merge->processes, &event->other, &event->task, event->time);
	else if (event->type == SCHED_EVENT__BEGIN)
		processes__introduce(merge->processes, &event->task, true, event->time);
}

static void take_stack(struct merge *merge, union perf_event *event, int cpu)
{
	bool is_copy = merge->program->config.copies_stacks;
	struct sched_stack payload;
	struct perf_sample sample;
	struct chain_room chain;
	u64 ns;

	if (evsel__parse_sample(merge->rings->stacks, event, &sample))
		return;
	memcpy(&payload, sample.raw_data, sizeof(payload));
	ns = (u64)payload.ms * NSEC_PER_MSEC + payload.ns;
	if (payload.kind == SCHED_STACK__RUNNING) {
		ns = merge->rings->cpus[cpu].period;
		merge->rings->cpus[cpu].nr_samples++;
	} else if (ns < SCHED_LONG_WAIT || ns == merge->program->bpf->bss->period) {
		merge->program->nr_short++;
	}

	chain.nr = min_t(u64, sample.callchain->nr,
			 is_copy ? 1 + SCHED_KERNEL_FRAMES : ARRAY_SIZE(chain.ips) - 1);
	memcpy(chain.ips, sample.callchain->ips, chain.nr * sizeof(u64));
	if (!is_copy && chain.nr > (u64)sysctl_perf_event_max_stack)
		chain.ips[chain.nr++] = WALL_CUT_IP;
	/* A task that has lost its ids is at its very end. */
	if ((int)sample.tid > 0) {
		processes__unwind(merge->processes, sample.pid, sample.tid, sample.time,
				  is_copy ? perf_sample__user_regs(&sample) : NULL,
				  &sample.user_stack, &chain);
		output__stack(merge->output, &(struct output_stack){
			payload.kind, sample.pid, sample.tid, cpu, sample.time, ns, (void *)&chain,
		});
	}
	perf_sample__exit(&sample);
}

/* The bell brings the events of an exec. */
static void take_bell(struct merge *merge, const union perf_event *record, u64 time)
{
	const u32 *size = (const void *)record + sizeof(record->header) +
			  sizeof(struct ring_origin);
	struct sched_event event;

	if (*size < sizeof(event))
		return;
	memcpy(&event, size + 1, sizeof(event));
	event.time = time;
	output__event(merge->output, &event, 0, 0);
}

static void take_loss(struct merge *merge, const struct due_ring *due, u64 nr)
{
	if (due->ring == RING__STACKS) {
		merge->rings->cpus[due->cpu].nr_reported += nr;
		nr = cpu_rings__take_losses(merge->rings, due->cpu);
	} else {
		merge->processes->epoch++;
	}
	output__lost(merge->output, nr, due->time);
}

static void take_record(struct merge *merge, const struct due_ring *due)
{
	struct ring_cursor *cursor = &merge->rings->cpus[due->cpu].rings[due->ring];
	union perf_event *event = (void *)ring_cursor__peek(cursor, merge->whole);

	if (event->header.type == PERF_RECORD_LOST)
		take_loss(merge, due, event->lost.lost);
	else if (event->header.type != PERF_RECORD_SAMPLE)
		processes__follow(merge->processes, event,
				  event->header.size - sizeof(struct ring_origin), due->time);
	else if (due->ring == RING__STACKS)
		take_stack(merge, event, due->cpu);
	else
		take_bell(merge, event, due->time);
	ring_cursor__skip(cursor);
	ring_cursor__release(cursor);
}

static void find_due_rings(struct merge *merge, int cpu, u64 until)
{
	merge->cursors[cpu].head = __atomic_load_n(&merge->program->cpus[cpu].head,
						   __ATOMIC_ACQUIRE);
	for (int ring = 0; ring <= RING__EVENTS; ring++) {
		struct due_ring due = { .cpu = cpu, .ring = ring };

		if (ring < RING__EVENTS && merge->rings->cpus[cpu].rings[ring].page)
			ring_cursor__refresh(&merge->rings->cpus[cpu].rings[ring]);
		if (peek(merge, &due, until))
			wall__need_memory(heap__push(&merge->due, &due));
	}
}

/*
 * The time is read before the rings. An event is in its ring before it can lead to another, so
 * none that is read here has a cause that is not.
 */
u64 merge__run(struct merge *merge)
{
	u64 now = program__now(merge->program);

	for (int cpu = 0; cpu < merge->program->nr_cpus; cpu++)
		find_due_rings(merge, cpu, now);
	while (merge->due.nr) {
		struct due_ring due = *(struct due_ring *)merge->due.items;

		if (due.ring == RING__EVENTS) {
			take_event(merge, next_event(merge, due.cpu), due.cpu);
			if (!(++merge->cursors[due.cpu].tail % RELEASE_EVERY))
				release_events(merge, due.cpu);
		} else {
			take_record(merge, &due);
		}
		if (peek(merge, &due, now))
			heap__replace_first(&merge->due, &due);
		else
			heap__pop(&merge->due, &due);
	}
	for (int cpu = 0; cpu < merge->program->nr_cpus; cpu++)
		release_events(merge, cpu);
	return now;
}

void merge__add_last_losses(struct merge *merge, u64 now)
{
	for (int cpu = 0; cpu < merge->program->nr_cpus; cpu++) {
		struct sched_event lost = {
			.type = SCHED_EVENT__LOST, .time = now,
			.value = __atomic_exchange_n(&merge->program->cpus[cpu].nr_lost, 0,
						     __ATOMIC_RELAXED),
		};

		if (lost.value)
			take_event(merge, &lost, cpu);
		output__lost(merge->output, cpu_rings__take_losses(merge->rings, cpu), now);
	}
}
