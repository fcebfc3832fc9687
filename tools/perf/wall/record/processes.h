/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows the mappings of the target's processes, to unwind their stacks while recording. So the
 * file gets addresses, and none of the stacks' memory. It also passes the records of those
 * processes' tasks and mappings on to the file, and no others.
 */
#ifndef __PERF_WALL_RECORD_PROCESSES_H
#define __PERF_WALL_RECORD_PROCESSES_H

#include "unwind/walk.h"
#include "util/env.h"
#include "util/hashmap.h"
#include "util/machine.h"
#include "util/tool.h"
#include "wall/record/binaries.h"
#include "wall/record/output.h"

/* A call chain: two marks of its parts, the kernel's frames, the user's, and WALL_CUT_IP. */
struct chain_room {
	u64	nr, ips[2 + SCHED_KERNEL_FRAMES + UNWIND_MAX_ADDRESSES + 1];
};

struct processes {
	struct perf_tool	tool;
	struct perf_env		env;
	/* It has one thread for each process. */
	struct machine		machine;
	/* Of struct process, by pid. */
	struct hashmap		by_pid;
	/* Those whose main thread has exited. Their other threads may have stacks still to come. */
	struct ending_process {
		int	pid;
		bool	was_gone;
	} *ending;
	size_t			nr_ending, max_ending;
	/* It advances when records may have been missed. */
	unsigned int		epoch;
	struct output		*output;
	struct binaries		binaries;
	/* When the machine was last made anew. */
	u64			renewed_at;
	/* Of the records that are being made up. */
	u64			time;
};

void processes__init(struct processes *processes, struct output *output);
void processes__exit(struct processes *processes);

/* Names a thread in the file. Its process is read from /proc if it is new and @has_maps. */
void processes__introduce(struct processes *processes, const struct sched_task *task,
			  bool has_maps, u64 time);
/* A thread of the target has made another. */
void processes__fork(struct processes *processes, const struct sched_task *parent,
		     const struct sched_task *child, u64 time);
void processes__forget(struct processes *processes, int pid);
/* Frees what belongs to processes that were gone at the last sweep. Read the rings in between. */
void processes__sweep(struct processes *processes, u64 now);
/* Takes any record but a sample. @size is without its id fields. */
void processes__follow(struct processes *processes, const union perf_event *event, size_t size,
		       u64 time);
/*
 * Appends the frames in user space to @chain, unless @regs is NULL. In any case the file will have
 * the mappings that the thread's addresses need.
 */
void processes__unwind(struct processes *processes, int pid, int tid, u64 time,
		       struct regs_dump *regs, const struct stack_dump *stack,
		       struct chain_room *chain);

#endif /* __PERF_WALL_RECORD_PROCESSES_H */
