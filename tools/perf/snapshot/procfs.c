// SPDX-License-Identifier: GPL-2.0
/* Mends what the task table knows of one task, after records about it may have been lost. */
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sched.h>
#include <stdlib.h>
#include "snapshot/feed.h"
#include "snapshot/files.h"
#include "common/hash.h"
#include "snapshot/mappings.h"
#include "snapshot/procfs.h"
#include "snapshot/rings.h"
#include "snapshot/tasks.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/synthetic-events.h"
#include "util/tool.h"

#define RENAMED	1L
#define EXECED	2L

struct lookup {
	struct perf_tool	tool;
	struct task_table	*tasks;
	const struct task	*task;
	u64			time;
	struct perf_record_comm	comm;
	struct mapping		*maps;
	int			err;
};

/* /proc has no inode generation, and may have another name: keep the file that is held. */
static void recognize(struct perf_record_mmap2 *map, const struct mapping *known_maps)
{
	const struct mapping *known = mappings__find(known_maps, map->start);
	const struct mapped_file *file = known ? known->file : NULL;

	if (!file || !map->ino || file->ino != map->ino || file->maj != map->maj ||
	    file->min != map->min)
		return;
	map->ino_generation = file->ino_generation;
	strlcpy(map->filename, file->name, sizeof(map->filename));
}

static int found(const struct perf_tool *tool, union perf_event *event,
		 struct perf_sample *sample __maybe_unused, struct machine *machine __maybe_unused)
{
	struct lookup *lookup = container_of(tool, struct lookup, tool);

	if (event->header.type == PERF_RECORD_COMM) {
		lookup->comm = event->comm;
		return 0;
	}
	recognize(&event->mmap2, lookup->task->process->maps);
	lookup->err = mappings__add(&lookup->maps, lookup->tasks->files, &event->mmap2,
				    lookup->time);
	return lookup->err;
}

static long changes_of(const struct procfs *procfs, u32 tid)
{
	long changes = 0;

	hashmap__find(&procfs->changes, tid, &changes);
	return changes;
}

static void note_change(void *ctx, u32 tid, bool exec)
{
	struct procfs *procfs = ctx;
	long changes = changes_of(procfs, tid) | (exec ? EXECED : RENAMED);

	hashmap__set(&procfs->changes, tid, changes, NULL, NULL);
}

/* /proc tells how the task is now. That is no use for a sample from before an exec. */
static void apply(struct procfs *procfs, struct lookup *lookup, struct task *task)
{
	rings__look_ahead(procfs->rings, note_change, procfs);
	if (changes_of(procfs, task->pid) & EXECED)
		return;
	if (lookup->comm.pid == task->pid && !changes_of(procfs, task->tid))
		task_table__set_comm(lookup->tasks, task, lookup->comm.comm, lookup->time);
	if (lookup->maps && !lookup->err)
		task_table__set_maps(lookup->tasks, task->process, lookup->maps, lookup->time);
}

/* If /proc has nothing of use, what the table has stands. Either way it is not tried again. */
void procfs__look_up(struct procfs *procfs, struct feed *feed, u32 pid, u32 tid, u64 time)
{
	union perf_event *event = calloc(1, sizeof(*event) + procfs->machine->id_hdr_size);
	struct task *task = task_table__findnew(feed->tasks, pid, tid);
	struct lookup lookup = { .tasks = feed->tasks, .task = task, .time = time };
	unsigned int epoch = feed->tasks->epoch;

	if (!event || !task) {
		free(event);
		return;
	}

	/* Its EXIT may be past. */
	if (!task->epoch)
		feed->tasks->needs_sweep = true;
	if (task->epoch != epoch)
		perf_event__synthesize_comm(&lookup.tool, event, (pid_t)tid, found,
					    procfs->machine);
	if (task->process->epoch != epoch)
		perf_event__synthesize_mmap_events(&lookup.tool, event, (pid_t)tid, (pid_t)pid,
						   found, procfs->machine, procfs->data_maps);
	apply(procfs, &lookup, task);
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
