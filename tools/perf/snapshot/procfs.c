// SPDX-License-Identifier: GPL-2.0
/* Mends what the task table knows of one task, after records about it may have been lost. */
#include <errno.h>
#include <linux/kernel.h>
#include <sched.h>
#include <stdlib.h>
#include "snapshot/feed.h"
#include "snapshot/mappings.h"
#include "snapshot/procfs.h"
#include "snapshot/tasks.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

struct lookup {
	struct perf_tool	tool;
	struct task_table	*tasks;
	u32			pid;
	u64			time;
	struct mapping		*maps;
	int			err;
};

static int found(const struct perf_tool *tool, union perf_event *event,
		 struct perf_sample *sample __maybe_unused, struct machine *machine __maybe_unused)
{
	struct lookup *lookup = container_of(tool, struct lookup, tool);

	if (event->header.type == PERF_RECORD_MMAP2)
		lookup->err = mappings__add(&lookup->maps, lookup->tasks->files, &event->mmap2,
					    lookup->time);
	else if (event->comm.pid == lookup->pid)
		lookup->err = task_table__apply(lookup->tasks, event, lookup->time);
	return lookup->err;
}

/* If the task is gone, what the table has of it stands. Either way it is not tried again. */
void procfs__look_up(struct feed *feed, struct machine *machine, bool data_maps,
		     u32 pid, u32 tid, u64 time)
{
	struct lookup lookup = { .tasks = feed->tasks, .pid = pid, .time = time };
	union perf_event *event = calloc(1, sizeof(*event) + machine->id_hdr_size);
	struct task *task = task_table__findnew(feed->tasks, pid, tid);
	unsigned int epoch = feed->tasks->epoch;

	if (!event || !task) {
		free(event);
		return;
	}

	/* Its EXIT may be past. */
	if (!task->epoch)
		feed->tasks->needs_sweep = true;
	if (task->epoch != epoch)
		perf_event__synthesize_comm(&lookup.tool, event, (pid_t)tid, found, machine);
	if (task->process->epoch != epoch)
		perf_event__synthesize_mmap_events(&lookup.tool, event, (pid_t)tid, (pid_t)pid,
						   found, machine, data_maps);
	if (lookup.maps && !lookup.err)
		task_table__set_maps(feed->tasks, task->process, lookup.maps, time);
	feed->lost.task_updates += !!lookup.err;

	task->epoch = epoch;
	task->process->epoch = epoch;
	mappings__put(lookup.maps, feed->tasks->files);
	free(event);
}

bool procfs__is_alive(u32 tid)
{
	return sched_getscheduler((pid_t)tid) >= 0 || errno != ESRCH;
}
