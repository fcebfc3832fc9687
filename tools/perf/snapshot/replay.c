// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a view of history into the records of a perf.data file: task notes
 * become the COMM and MMAP2 records that a reader does not have yet.
 */
#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/files.h"
#include "common/hash.h"
#include "snapshot/history.h"
#include "snapshot/ksyms.h"
#include "snapshot/mappings.h"
#include "snapshot/replay.h"
#include "util/event.h"
#include "util/sample.h"
#include "util/synthetic-events.h"

/* What is true of a thread, and what the file's reader has been told of it. */
struct told {
	const struct task_note	*note;
	char			comm[TASK_NAME_LEN];
	const struct mapping	*maps;
	/* A reader unties a process's threads from its maps when the leader exits. */
	bool			exited;
};

struct replay {
	const struct record_layout *layout;
	const struct replay_ops	*ops;
	void			*ctx;
	struct hashmap		threads;
	/* Room for any record that we make up. */
	union perf_event	*event;
	/* A reader takes records from before the end of the last round but one for disorder. */
	u64			earliest, round_end;
};

static struct told *told__findnew(struct replay *replay, u32 tid)
{
	struct told *told = idmap__find(&replay->threads, tid);

	if (told)
		return told;
	told = calloc(1, sizeof(*told));
	if (told && hashmap__add(&replay->threads, tid, told)) {
		free(told);
		return NULL;
	}
	return told;
}

/* Completes and sends the record that ends with the string @text. */
static int send_made_up(struct replay *replay, char *text, const struct task_note *note, u64 time)
{
	size_t len = strlen(text), padded = PERF_ALIGN(len + 1, sizeof(u64));
	struct perf_sample sample = {
		.pid = note->pid,
		.tid = note->tid,
		/* Early, since an interrupt can put a ring's samples slightly out of order. */
		.time = min(time, max(note->since, replay->earliest)),
	};
	union perf_event *event = replay->event;

	memset(text + len, 0, padded - len);
	event->header.size = text + padded - (char *)event + replay->layout->id_size;
	perf_event__synthesize_id_sample((void *)text + padded, replay->layout->sample_type,
					 &sample);
	return replay->ops->record(replay->ctx, event, NULL);
}

static int tell_comm(struct replay *replay, struct told *told, u64 time)
{
	const struct task_note *note = told->note;
	struct perf_record_comm *comm = &replay->event->comm;

	if (!note || !note->comm[0] || !memcmp(told->comm, note->comm, TASK_NAME_LEN))
		return 0;
	*comm = (struct perf_record_comm){
		.header.type = PERF_RECORD_COMM, .pid = note->pid, .tid = note->tid,
	};
	memcpy(comm->comm, note->comm, TASK_NAME_LEN);
	memcpy(told->comm, note->comm, TASK_NAME_LEN);
	return send_made_up(replay, comm->comm, note, time);
}

static int tell_map(struct replay *replay, const struct task_note *note,
		    const struct mapping *map, u64 time)
{
	struct perf_record_mmap2 *record = &replay->event->mmap2;

	record->header.type = PERF_RECORD_MMAP2;
	record->header.misc = map->misc;
	record->pid = note->pid;
	record->tid = note->tid;
	record->start = map->start;
	record->len = map->len;
	record->pgoff = map->pgoff;
	record->prot = map->prot;
	record->flags = map->flags;
	record->maj = map->file->maj;
	record->min = map->file->min;
	record->ino = map->file->ino;
	record->ino_generation = map->file->ino_generation;
	snprintf(record->filename, sizeof(record->filename), "%s", map->file->name);

	replay->ops->describe(replay->ctx, map, record);
	return send_made_up(replay, record->filename, note, time);
}

/* Those in front of the list last told, or else all; oldest first, as newer ones win. */
static int tell_maps(struct replay *replay, const struct task_note *note, struct told *owner,
		     u64 time)
{
	const struct mapping **news;
	size_t nr = 0;
	int err = 0;

	if (!note->maps || note->maps == owner->maps)
		return 0;
	news = calloc(note->maps->count, sizeof(void *));
	if (!news)
		return -ENOMEM;
	for (const struct mapping *map = note->maps; map && map != owner->maps; map = map->older)
		news[nr++] = map;
	while (nr && !err)
		err = tell_map(replay, note, news[--nr], time);
	free(news);
	owner->maps = note->maps;
	return err;
}

static int replay_sample(struct replay *replay, const union perf_event *event,
			 const struct record_origin *from)
{
	struct told *told = idmap__find(&replay->threads, from->tid), *leader;
	const struct task_note *note = told ? told->note : NULL;
	int err;

	if (!note || note->pid != from->pid)
		return replay->ops->record(replay->ctx, event, NULL);

	leader = told__findnew(replay, from->pid);
	if (!leader)
		return -ENOMEM;
	err = tell_comm(replay, leader, from->time) ?: tell_comm(replay, told, from->time);
	if (!err && replay->ops->describe)
		err = tell_maps(replay, note, leader->exited ? told : leader, from->time);
	return err ?: replay->ops->record(replay->ctx, event, note->maps);
}

/* Follows what the kernel's own FORK, EXIT and COMM records do to a reader. */
static int follow_task(struct replay *replay, const union perf_event *event, bool in_file)
{
	u32 type = event->header.type;
	struct told *told, *parent, *leader;

	told = told__findnew(replay, type == PERF_RECORD_COMM ? event->comm.tid : event->fork.tid);
	if (!told)
		return -ENOMEM;
	told->note = NULL;
	if (!in_file)
		return 0;

	if (type == PERF_RECORD_COMM) {
		memset(told->comm, 0, TASK_NAME_LEN);
		memcpy(told->comm, event->comm.comm, strnlen(event->comm.comm, TASK_NAME_LEN));
		return 0;
	}

	*told = (struct told){ .exited = type == PERF_RECORD_EXIT };
	if (type == PERF_RECORD_FORK) {
		parent = idmap__find(&replay->threads, event->fork.ptid);
		leader = idmap__find(&replay->threads, event->fork.ppid);
		if (parent && parent != told)
			memcpy(told->comm, parent->comm, TASK_NAME_LEN);
		if (event->fork.pid == event->fork.tid && leader && !leader->exited)
			told->maps = leader->maps;
	}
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
		/* It brings the first chunk's set up to date. */
		in_window = true;
		break;
	default:
		break;
	}
	return err || !in_window ? err : replay->ops->record(replay->ctx, event, NULL);
}

static int replay_ksyms(struct replay *replay, const struct ksyms *set)
{
	int err = 0;

	for (size_t at = 0; set && at < set->size && !err;) {
		const union perf_event *event = (const void *)set->records + at;

		err = replay->ops->record(replay->ctx, event, NULL);
		at += event->header.size;
	}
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
	return replay->ops->record(replay->ctx, replay->event, NULL);
}

static int replay_all(struct replay *replay, const struct view *view)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	const struct chunk *chunk = view->first;
	const union perf_event *event;
	int err = replay_ksyms(replay, chunk ? chunk->ksyms : NULL);
	struct lost_record lost;
	u64 latest = 0;

	while (!err && (event = view_cursor__next(&cursor))) {
		if (cursor.chunk != chunk) {
			chunk = cursor.chunk;
			err = finish_round(replay, latest);
			if (err)
				break;
			if (replay->ops->progress)
				replay->ops->progress(replay->ctx, view_cursor__bytes(&cursor));
		}

		if (event->header.type == RECORD_TASK_NOTE) {
			const struct task_note *note = (const void *)event;
			struct told *told = told__findnew(replay, note->tid);

			if (!told)
				return -ENOMEM;
			told->note = note;
		} else {
			latest = max(latest, layout__origin(replay->layout, event)->time);
			err = replay_record(replay, event, latest >= view->start);
		}
	}
	if (!err && view->lost_at_end) {
		event = layout__make_lost(replay->layout, &lost, view->lost_at_end, 0, view->end);
		err = replay->ops->record(replay->ctx, event, NULL);
	}
	return err ?: finish_round(replay, latest);
}

/* Without ops->describe, no MMAP2 records are made. */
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
	idmap__free(&replay.threads);
	free(replay.event);
	return err;
}
