/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_HISTORY_HISTORY_H
#define __PERF_SNAPSHOT_HISTORY_HISTORY_H

#include <linux/compiler.h>
#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "snapshot/history/layout.h"
#include "snapshot/history/mappings.h"
#include "snapshot/history/tasks.h"

struct kernel_names;

/* The largest record must fit, with the notes before it. */
#define CHUNK_SIZE (128UL * 1024)

/* What a window takes beyond its records: its first and last chunks are only partly in it. */
#define WINDOW_SLACK (2 * CHUNK_SIZE)

/* With one, a steady window would map and unmap a chunk for each that it fills. */
#define MAX_SPARES 2

/*
 * Records of ours, which say what a task was and what it had mapped. Each comes before
 * the first sample in a chunk that needs it, and again after any change, so that a
 * chunk needs no other.
 */
#define RECORD_TASK_NOTE	0x10000
#define RECORD_MAP_NOTE		0x10001

struct task_note {
	struct perf_event_header header;
	u32			pid, tid;
	u64			since;
	char			comm[TASK_NAME_LEN];
} __aligned(8);

struct map_note {
	struct perf_event_header header;
	u32			pid;
	/* If not 0, it is here only for the sake of the note that comes so many later. */
	u32			to_lead;
	/* Of the samples in this chunk that need it. */
	u64			first_hit, last_hit;
	struct mapping		map;
	struct map_note		*previous;
} __aligned(8);

/* The one thing in history that changes, also while a dump reads it. */
static inline void map_note__hit(struct map_note *note, u64 time)
{
	if (time > note->last_hit)
		__atomic_store_n(&note->last_hit, time, __ATOMIC_RELAXED);
}

static inline u64 map_note__last_hit(const struct map_note *note)
{
	return __atomic_load_n(&note[note->to_lead].last_hit, __ATOMIC_RELAXED);
}

struct record_counts {
	u64	bytes, samples, lost;
};

/* Records of all CPUs, in time order. */
struct chunk {
	struct list_head	node;
	u64			seq;
	/* Of views that hold it. Counted only once it has left the window. */
	unsigned int		refs;
	size_t			used;
	u64			last_time;
	/* Of all that came before. */
	struct record_counts		before;
	struct map_note		*last_note;
	/* As they were before its first record. */
	struct kernel_names		*names;
	char			data[] __aligned(8);
};

/* Holds a stretch of history in memory. Any thread may read it meanwhile. */
struct view {
	struct list_head	node;
	struct chunk		*first, *last;
	size_t			last_used;
	u64			start, end;
	struct record_counts		after;
	/* Records lost after its last one. */
	u64			lost_at_end;
	/* It takes in new records too. Only the recorder's thread may read it meanwhile. */
	bool			open;
};

struct history {
	struct record_layout	layout;
	struct mapped_files	*files;
	struct kernel_names		*names;
	u64			window;

	/* Oldest first: those that only views hold, then the window's from @oldest on. */
	struct list_head	chunks;
	struct chunk		*oldest, *newest;
	/* Already faulted in, which makes filling them ten times cheaper. */
	struct chunk		*spares[MAX_SPARES];
	int			nr_spares;
	u64			last_seq, nr_expired;
	struct list_head	views;
	struct record_counts		total;
	/* Lost records, whose LOST record there was no room for yet. */
	u64			unreported;

	/* Nothing before this is left. */
	u64			floor;
	u64			stall_start, stall_end;
	/* Bytes that left the window before their time. */
	u64			cut_bytes;
};

void history__init(struct history *history, struct mapped_files *files, u64 sample_type,
		   u64 window, u64 now);
void history__exit(struct history *history);

int history__grow(struct history *history);
void history__append(struct history *history, const union perf_event *event, u64 time);
void history__note_task(struct history *history, struct task *task);
struct map_note *history__note_map(struct history *history, u32 pid, const struct mapping *map,
				   u32 to_lead, u64 time);

void history__stalled(struct history *history, u64 start, u64 end);
u64 history__start(const struct history *history, u64 now);
void history__age(struct history *history, u64 now);
bool history__cut(struct history *history);
void history__prefault(struct history *history);

void history__hold(struct history *history, struct view *view, u64 now);
void history__extend(struct history *history, struct view *view, u64 now);
void history__release(struct history *history, struct view *view);
u64 history__window_bytes(const struct history *history);
u64 history__shared_bytes(const struct history *history);
u64 history__bytes_in(const struct history *history, u64 duration);

static inline bool history__fits(const struct history *history, size_t size)
{
	return history->newest &&
	       history->newest->used + size <= CHUNK_SIZE - sizeof(struct chunk);
}

static inline bool history__has_note(const struct history *history, const struct task *task)
{
	return task->noted_in == history->newest->seq;
}

/* Its first chunk may have notes that only earlier samples needed. */
static inline bool view__needs(const struct view *view, const struct map_note *note)
{
	return map_note__last_hit(note) >= view->start;
}

struct view_cursor {
	const struct view	*view;
	const struct chunk	*chunk;
	size_t			offset;
};

/* Starts at the first chunk's first record, which may precede view->start. */
#define VIEW_CURSOR(v) ((struct view_cursor){ .view = (v), .chunk = (v)->first })

const union perf_event *view_cursor__next(struct view_cursor *cursor);
u64 view_cursor__bytes(const struct view_cursor *cursor);
u64 view__bytes(const struct view *view);
struct record_counts view__counts(const struct view *view, const struct record_layout *layout);

#endif /* __PERF_SNAPSHOT_HISTORY_HISTORY_H */
