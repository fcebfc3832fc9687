/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the file's records, and queues them for the main thread. The tracer's thread calls all of
 * these but output__drain(), with times that are the kernel's and come in order.
 */
#ifndef __PERF_WALL_RECORD_OUTPUT_H
#define __PERF_WALL_RECORD_OUTPUT_H

#include <pthread.h>
#include <time.h>
#include "sched/source.h"
#include "util/strbuf.h"
#include "wall/packet.h"

struct evsel;
struct ip_callchain;

struct output {
	/* The file's events. */
	struct evsel		*stacks[SCHED_NR_STACK_KINDS], *schedule;
	/* What the file's clock is ahead of the kernel's, and the latest time given out. */
	s64			offset;
	u64			time;
	bool			has_packet;
	struct packet_writer	packet;
	/* The records pass through these in turn. The lock is for the second. */
	struct strbuf		made, queued, draining;
	size_t			nr_drained;
	pthread_mutex_t		lock;
	/* An eventfd, which the owner makes. It is readable while records are queued. */
	int			ready_fd;
};

struct output_stack {
	enum sched_stack_kind	kind;
	int			pid, tid, cpu;
	u64			time, stands_for;
	struct ip_callchain	*chain;
};

void output__init(struct output *output);
void output__exit(struct output *output);

/* Packets cover all time from the first of these two until a PAUSE event. */
void output__resume(struct output *output, u64 time);
void output__event(struct output *output, const struct sched_event *event, int cpu, u64 age);
void output__stack(struct output *output, const struct output_stack *stack);
/* For any other record. It has @size bytes, and then gets the file's id fields. */
void output__record(struct output *output, const union perf_event *event, size_t size, int pid,
		    int tid, u64 time);
void output__lost(struct output *output, u64 nr, u64 time);
/* Ends the packet at @time, and passes all records on to the main thread. */
void output__flush(struct output *output, u64 time);
/* Whether the main thread is so far behind that no more should be made. */
bool output__is_backed_up(struct output *output);

void output__drain(struct output *output, record_source_fn *take, void *ctx);

#endif /* __PERF_WALL_RECORD_OUTPUT_H */
