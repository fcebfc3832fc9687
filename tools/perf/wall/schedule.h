/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Plays the packets of a recording that was made with BPF to the timeline. A packet comes after
 * the samples of stacks within its time, so those wait in a queue until their turn.
 */
#ifndef __PERF_WALL_SCHEDULE_H
#define __PERF_WALL_SCHEDULE_H

#include "wall/cpu-history.h"
#include "wall/names.h"
#include "wall/packet.h"
#include "wall/timeline.h"

struct queued_stack {
	u64			time;
	int			tid;
	enum sched_stack_kind	kind;
	/* For a CPU sample. */
	u32			weight;
	const struct wall_stack	*stack;
};

/* The owner sets the first four fields. @histories may be NULL. */
struct wall_schedule {
	struct wall_timeline		*timeline;
	struct wall_names		*names;
	struct wall_cpu_histories	*histories;
	/* Gets the times for which events are missing. */
	struct gaps			*gaps;

	struct queued_stack		*stacks;
	size_t				nr_stacks, max_stacks, nr_played;
	/* Where the last packet ended. */
	u64				end;
	struct packet_reader		packet;
};

void wall_schedule__exit(struct wall_schedule *schedule);
void wall_schedule__add_stack(struct wall_schedule *schedule, struct queued_stack stack);
/* Returns 0; -EPROTO if the packet is of a later version; or -EINVAL if it is damaged. */
int wall_schedule__play(struct wall_schedule *schedule, const void *packet, size_t size, u64 end);

#endif /* __PERF_WALL_SCHEDULE_H */
