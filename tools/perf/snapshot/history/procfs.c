// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <sched.h>
#include <stdlib.h>
#include "common/hash.h"
#include "snapshot/history/memory-store.h"
#include "snapshot/history/procfs.h"
#include "snapshot/history/rings.h"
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
	struct address_space	*maps;
	int			err;
};

/*
 * /proc has no inode generation, and may have another name: keep those that are known.
 * Returns the known mapping if its file has left its path.
 */
static const struct mapping *recognize(struct perf_record_mmap2 *record,
				       const struct address_space *known_maps)
{
	const struct span *known = space__find(known_maps, record->start);
	const struct mapped_file *file = known ? known->map.file : NULL;
	bool left_its_path;

	if (!file || !record->ino || file->id.ino != record->ino || file->id.maj != record->maj ||
	    file->id.min != record->min)
		return NULL;
	left_its_path = strcmp(record->filename, file->name) != 0;
	record->ino_generation = file->id.ino_generation;
	strlcpy(record->filename, file->name, sizeof(record->filename));
	return left_its_path ? &known->map : NULL;
}

static int add_mapping(struct lookup *lookup, struct perf_record_mmap2 *record)
{
	const struct process *process = lookup->task->process;
	const struct mapping *known = recognize(record, process->maps);
	struct mapped_files *files = lookup->tasks->files;
	struct mapping moved = {};
	struct span *span;

	if (known)
		mapping__copy(&moved, known, files);
	span = space__add(&lookup->maps, files, process, record, lookup->time);
	if (span) {
		/* Keep the old binary: a new inspection might not find the file. */
		span->map.binary = moved.binary;
		moved.binary = NULL;
		task_table__bind_early(lookup->tasks, process, span, lookup->time);
	}
	if (known)
		mapping__exit(&moved, files);
	return span ? 0 : -ENOMEM;
}

static int found(const struct perf_tool *tool, union perf_event *event,
		 struct perf_sample *sample __maybe_unused, struct machine *machine __maybe_unused)
{
	struct lookup *lookup = container_of(tool, struct lookup, tool);

	if (event->header.type == PERF_RECORD_COMM)
		lookup->comm = event->comm;
	else
		lookup->err = add_mapping(lookup, &event->mmap2);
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

/*
 * /proc shows the task as it is now, which is wrong for a sample from before an exec or a
 * rename.
 */
static void apply(struct procfs *procfs, struct lookup *lookup, struct task *task)
{
	rings__look_ahead(procfs->rings, note_change, procfs);
	if (changes_of(procfs, task->pid) & EXECED)
		return;
	if (lookup->comm.pid == task->pid && !changes_of(procfs, task->tid))
		task_table__set_comm(lookup->tasks, task, lookup->comm.comm, lookup->time);
	if (lookup->maps && !lookup->err) {
		space__put(task->process->maps, lookup->tasks->files, task->process);
		task->process->maps = space__get(lookup->maps);
	}
}

void procfs__look_up(struct procfs *procfs, struct memory_store *store, u32 pid, u32 tid, u64 time)
{
	union perf_event *event = calloc(1, sizeof(*event) + procfs->machine->id_hdr_size);
	struct task *task = task_table__findnew(&store->tasks, pid, tid);
	struct lookup lookup = { .tasks = &store->tasks, .task = task, .time = time };
	unsigned int epoch = store->tasks.epoch;

	if (!event || !task) {
		free(event);
		return;
	}

	/* The task is new to the table, so its EXIT record may have gone by already. */
	if (!task->epoch)
		store->tasks.needs_sweep = true;
	if (task->epoch != epoch)
		perf_event__synthesize_comm(&lookup.tool, event, (pid_t)tid, found,
					    procfs->machine);
	if (task->process->epoch != epoch)
		perf_event__synthesize_mmap_events(&lookup.tool, event, (pid_t)tid, (pid_t)pid,
						   found, procfs->machine, procfs->data_maps);
	apply(procfs, &lookup, task);
	store->lost.task_updates += !!lookup.err;

	task->epoch = epoch;
	task->process->epoch = epoch;
	space__put(lookup.maps, &store->files, task->process);
	free(event);
}

bool procfs__is_alive(u32 tid)
{
	return sched_getscheduler((pid_t)tid) >= 0 || errno != ESRCH;
}
