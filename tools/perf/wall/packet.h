/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs the scheduler's events at about six bytes each, and unpacks them. A packet has all events
 * of a stretch of time, and can be read by itself. Documentation/wall-file.md has the format.
 */
#ifndef __PERF_WALL_PACKET_H
#define __PERF_WALL_PACKET_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include "sched/program.h"

#define PACKET_VERSION		1
#define PACKET_SIZE		(16 << 10)
#define PACKET_THREADS		1024

struct packet_thread {
	struct sched_task	task;
	bool			is_target;
	/* For the use of whoever reads the packet. It starts as NULL. */
	void			*priv;
};

struct packet_writer {
	/* The time of the last event, or else the start. The writer's user may move it on. */
	u64			time;
	size_t			size;
	int			cpu, nr_threads;
	/* By a hash of the tid: 1 + its place in @threads, or 0. */
	u16			places[4 * PACKET_THREADS];
	struct packet_thread	threads[PACKET_THREADS];
	u8			bytes[PACKET_SIZE];
};

void packet_writer__start(struct packet_writer *writer, u64 time);
bool packet_writer__is_full(const struct packet_writer *writer);
/*
 * The packet must not be full, and @time not before the writer's. @age is for SEEN and LOST: how
 * long that has been so. The event's own time is not used.
 */
void packet_writer__add(struct packet_writer *writer, const struct sched_event *event, int cpu,
			u64 time, u64 age);
/* Ends the packet, and returns its size. That is 4 short of a multiple of 8, as samples need. */
size_t packet_writer__finish(struct packet_writer *writer);

struct packet_event {
	enum sched_event_type	type;
	enum sched_state	state;
	int			cpu;
	u32			value;
	u64			time, age;
	/* NULL for idle, an interrupt or none. */
	struct packet_thread	*task, *other;
};

struct packet_reader {
	const u8		*at, *end;
	u64			start;
	/* The event that was last read. */
	struct packet_event	event;
	int			nr_threads;
	bool			is_damaged;
	struct packet_thread	threads[PACKET_THREADS];
};

/* Returns false if the packet is of another version. */
bool packet_reader__start(struct packet_reader *reader, const void *bytes, size_t size);
/* Returns NULL at the end, and if the packet is damaged. */
const struct packet_event *packet_reader__next(struct packet_reader *reader);

#endif /* __PERF_WALL_PACKET_H */
