// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/hash.h"
#include "snapshot/dump/replay.h"
#include "snapshot/history/files.h"
#include "snapshot/history/history.h"
#include "snapshot/history/kernel-names.h"
#include "util/event.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/synthetic-events.h"

#define ROUND_SIZE (128UL * 1024)

/* A process's map notes so far, in order. */
struct map_log {
	/* Of pointers to struct map_note. */
	struct strbuf		notes;
	/* Differs for each process that has had the id. */
	unsigned long		life;
	/*
	 * The time of the last MMAP2 record sent. A reader sorts by time, and must keep their
	 * order.
	 */
	u64			time;
};

/* How many notes of a map_log have been sent as MMAP2 records. */
struct sent_maps {
	unsigned long		life;
	size_t			nr;
	/* By mapping id: whether its record is final, or a later note may describe it better. */
	struct hashmap		settled;
};

/* A thread's latest note, and what the file says of the thread so far. */
struct replay_thread {
	const struct task_note	*note;
	char			comm[TASK_NAME_LEN];
	/*
	 * perf's reader unties a process's threads from its maps when the leader exits. Each
	 * thread then needs the MMAP2 records again.
	 */
	bool			exited;
	/* Only a leader's log is used. */
	struct map_log		log;
	struct sent_maps	maps;
};

struct replay {
	const struct record_layout *layout;
	const struct replay_ops	*ops;
	void			*ctx;
	struct hashmap		threads;
	/* Room for any record that we make up. */
	union perf_event	*event;
	/*
	 * A reader takes any record from before the end of the last round but one as out of
	 * order. So a record that we make up must not be older than @earliest.
	 */
	u64			earliest, round_end;
	unsigned long		last_life;
};

static struct replay_thread *findnew_thread(struct replay *replay, u32 tid)
{
	struct replay_thread *thread = idmap__find(&replay->threads, tid);

	if (thread)
		return thread;
	thread = calloc(1, sizeof(*thread));
	if (!thread || hashmap__add(&replay->threads, tid, thread)) {
		free(thread);
		return NULL;
	}
	idmap__init(&thread->maps.settled);
	thread->log.life = ++replay->last_life;
	return thread;
}

static void forget_all(struct replay *replay)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&replay->threads), entry, bucket) {
		struct replay_thread *thread = entry->pvalue;

		strbuf_release(&thread->log.notes);
		hashmap__clear(&thread->maps.settled);
	}
	idmap__free(&replay->threads);
}

void record__finish(union perf_event *event, char *text, const struct record_layout *layout,
		    const struct record_origin *from)
{
	size_t len = strlen(text), padded = PERF_ALIGN(len + 1, sizeof(u64));
	struct perf_sample sample = { .pid = from->pid, .tid = from->tid, .time = from->time };

	memset(text + len, 0, padded - len);
	event->header.size = text + padded - (char *)event + layout->id_size;
	perf_event__synthesize_id_sample((void *)text + padded, layout->sample_type, &sample);
}

/* Completes and sends the record that ends with the string @text. */
static int send_made_up(struct replay *replay, char *text, const struct task_note *note,
			u64 since, u64 time)
{
	const struct record_origin from = {
		.pid = note->pid,
		.tid = note->tid,
		/* As early as allowed, since an interrupt can put samples slightly out of order. */
		.time = min(time, max(since, replay->earliest)),
	};

	record__finish(replay->event, text, replay->layout, &from);
	return replay->ops->record(replay->ctx, replay->event);
}

static int send_comm(struct replay *replay, struct replay_thread *thread, u64 time)
{
	const struct task_note *note = thread->note;
	struct perf_record_comm *comm = &replay->event->comm;

	if (!note || !note->comm[0] || !memcmp(thread->comm, note->comm, TASK_NAME_LEN))
		return 0;
	*comm = (struct perf_record_comm){
		.header.type = PERF_RECORD_COMM, .pid = note->pid, .tid = note->tid,
	};
	memcpy(comm->comm, note->comm, TASK_NAME_LEN);
	memcpy(thread->comm, note->comm, TASK_NAME_LEN);
	return send_made_up(replay, comm->comm, note, note->since, time);
}

static void fill_mmap2(struct perf_record_mmap2 *record, const struct task_note *task,
		       const struct mapping *map)
{
	record->header.type = PERF_RECORD_MMAP2;
	record->header.misc = map->misc;
	record->pid = task->pid;
	record->tid = task->tid;
	record->start = map->start;
	record->len = map->end - map->start;
	record->pgoff = map->pgoff;
	record->prot = map->prot;
	record->flags = map->flags;
	record->maj = map->file->id.maj;
	record->min = map->file->id.min;
	record->ino = map->file->id.ino;
	record->ino_generation = map->file->id.ino_generation;
	snprintf(record->filename, sizeof(record->filename), "%s", map->file->name);
}

static int send_map(struct replay *replay, const struct task_note *task,
		    struct map_log *log, struct sent_maps *sent, u64 time)
{
	const struct map_note *note = ((const struct map_note **)log->notes.buf)[sent->nr++];
	struct perf_record_mmap2 *record = &replay->event->mmap2;
	long settled = false;
	bool again = hashmap__find(&sent->settled, note->map.id, &settled);

	if (settled)
		return 0;
	fill_mmap2(record, task, &note->map);
	settled = replay->ops->describe(replay->ctx, note, record);
	/* A mapping that is sent again must not apply to the samples before this note. */
	log->time = max(log->time, again ? note->first_hit : note->map.time);
	log->time = max(log->time, task->since);
	return hashmap__set(&sent->settled, note->map.id, settled, NULL, NULL) ?:
	       send_made_up(replay, record->filename, task, log->time, time);
}

static int send_maps(struct replay *replay, const struct task_note *task,
		     struct map_log *log, struct sent_maps *sent, u64 time)
{
	int err = 0;

	if (sent->life != log->life) {
		sent->life = log->life;
		sent->nr = 0;
		hashmap__clear(&sent->settled);
	}
	while (sent->nr < log->notes.len / sizeof(void *) && !err)
		err = send_map(replay, task, log, sent, time);
	return err;
}

static int read_note(struct replay *replay, const struct view *view, const union perf_event *event)
{
	const struct task_note *task = (const void *)event;
	const struct map_note *map = (const void *)event;
	bool is_map = event->header.type == RECORD_MAP_NOTE;
	struct replay_thread *thread;

	if (is_map && !view__needs(view, map))
		return 0;
	thread = findnew_thread(replay, is_map ? map->pid : task->tid);
	if (!thread)
		return -ENOMEM;
	if (is_map)
		return strbuf_add(&thread->log.notes, &map, sizeof(void *));
	thread->note = task;
	return 0;
}

static int replay_sample(struct replay *replay, const union perf_event *event,
			 const struct record_origin *from)
{
	struct replay_thread *thread = idmap__find(&replay->threads, from->tid), *leader;
	const struct task_note *note = thread ? thread->note : NULL;
	int err;

	if (!note || note->pid != from->pid)
		return replay->ops->record(replay->ctx, event);

	leader = findnew_thread(replay, from->pid);
	if (!leader)
		return -ENOMEM;
	err = send_comm(replay, leader, from->time) ?: send_comm(replay, thread, from->time);
	err = err ?: send_maps(replay, note, &leader->log,
			       leader->exited ? &thread->maps : &leader->maps, from->time);
	return err ?: replay->ops->record(replay->ctx, event);
}

/* Follows how the kernel's own FORK, EXIT and COMM records change what a reader knows. */
static int follow_task(struct replay *replay, const union perf_event *event, bool in_file)
{
	u32 type = event->header.type;
	struct replay_thread *thread, *parent;

	thread = findnew_thread(replay,
				type == PERF_RECORD_COMM ? event->comm.tid : event->fork.tid);
	if (!thread)
		return -ENOMEM;
	thread->note = NULL;
	if (type == PERF_RECORD_FORK) {
		thread->log.notes.len = 0;
		thread->log.life = ++replay->last_life;
	}
	if (!in_file)
		return 0;

	if (type == PERF_RECORD_COMM) {
		memset(thread->comm, 0, TASK_NAME_LEN);
		memcpy(thread->comm, event->comm.comm, strnlen(event->comm.comm, TASK_NAME_LEN));
		return 0;
	}

	thread->exited = type == PERF_RECORD_EXIT;
	thread->maps.life = 0;
	memset(thread->comm, 0, TASK_NAME_LEN);
	parent = thread->exited ? NULL : idmap__find(&replay->threads, event->fork.ptid);
	if (parent && parent != thread)
		memcpy(thread->comm, parent->comm, TASK_NAME_LEN);
	return 0;
}

static int replay_record(struct replay *replay, const union perf_event *event, bool in_window)
{
	int err = 0;

	switch (event->header.type) {
	case PERF_RECORD_SAMPLE:
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		if (!in_window)
			return 0;
		return replay_sample(replay, event, layout__origin(replay->layout, event));
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_COMM:
		err = follow_task(replay, event, in_window);
		break;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_CGROUP:
		/* Sent even from before the window, to bring the first chunk's names up to date. */
		in_window = true;
		break;
	default:
		break;
	}
	return err || !in_window ? err : replay->ops->record(replay->ctx, event);
}

static int replay_kernel_names(struct replay *replay, const struct kernel_names *set)
{
	const union perf_event *event;
	int err = 0;

	for_each_record(event, set->records, set->size)
		err = err ?: replay->ops->record(replay->ctx, event);
	return err;
}

/* Rounds let a reader work through a long file without holding all of it. */
static int finish_round(struct replay *replay, u64 time)
{
	replay->earliest = max(replay->earliest, replay->round_end);
	replay->round_end = time;
	replay->event->header = (struct perf_event_header){
		.type = PERF_RECORD_FINISHED_ROUND, .size = sizeof(struct perf_event_header),
	};
	return replay->ops->record(replay->ctx, replay->event);
}

static int replay_all(struct replay *replay, const struct view *view)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const struct chunk *chunk = view->first;
	const union perf_event *event;
	int err = chunk && chunk->names ? replay_kernel_names(replay, chunk->names) : 0;
	struct lost_record lost;
	u64 latest = 0, round_start = 0;

	while (!err && (event = view_cursor__next(&cursor))) {
		if (cursor.bytes - round_start > ROUND_SIZE) {
			round_start = cursor.bytes - event->header.size;
			err = finish_round(replay, latest);
			if (err)
				break;
			if (replay->ops->progress)
				replay->ops->progress(replay->ctx, cursor.bytes);
		}

		if (event->header.type >= RECORD_TASK_NOTE) {
			err = read_note(replay, view, event);
		} else {
			latest = max(latest, layout__origin(replay->layout, event)->time);
			err = replay_record(replay, event, latest >= view->start);
		}
	}
	if (!err && view->lost_at_end) {
		event = layout__make_lost(replay->layout, &lost, view->lost_at_end, 0, view->end);
		err = replay->ops->record(replay->ctx, event);
	}
	return err ?: finish_round(replay, latest);
}

int view__replay(const struct view *view, const struct record_layout *layout,
		 const struct replay_ops *ops, void *ctx)
{
	struct replay replay = {
		.layout = layout, .ops = ops, .ctx = ctx, .earliest = view->start,
		.event = malloc(sizeof(union perf_event) + layout->id_size),
	};
	int err;

	idmap__init(&replay.threads);
	err = replay.event ? replay_all(&replay, view) : -ENOMEM;
	forget_all(&replay);
	free(replay.event);
	return err;
}
