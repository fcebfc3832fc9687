/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recent records, in a list of chunks. The window is the newest stretch of them, as long as
 * --snapshot-window. A view holds an older stretch for a snapshot, and shares its chunks with
 * the window and with other views, so that a take copies nothing.
 *
 * The history__ functions are for the main thread. Any thread may read a view that is not open.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_HISTORY_H
#define __PERF_SNAPSHOT_HISTORY_HISTORY_H

#include "snapshot/history/chunk.h"
#include "snapshot/history/packing.h"

/* What a window takes beyond its records: its first and last chunks are only partly in it. */
#define WINDOW_SLACK (2 * CHUNK_SIZE)

/* Free chunks kept for reuse. With only one, a steady window would mmap() each new chunk. */
#define MAX_SPARES 2

/*
 * A stretch of history, from the time @start to @end, which stays in memory until it is
 * released.
 */
struct view {
	struct list_head	node;
	struct chunk		*first, *last;
	/* The bytes of @last that belong to the view. That chunk may have grown since. */
	size_t			last_used;
	u64			start, end;
	/* The totals of all records up to its end. */
	struct record_counts	after;
	/* Records lost after its last one. */
	u64			lost_at_end;
	/* New records still join it, so only the main thread may read it. */
	bool			open;
};

struct history {
	struct record_layout	layout;
	struct mapped_files	*files;
	struct kernel_names	*names;
	u64			window;

	/* Oldest first: those that only views hold, then the window's from @oldest on. */
	struct list_head	chunks;
	struct chunk		*oldest, *newest;
	/* Already faulted in, which makes filling them ten times cheaper. */
	struct chunk		*spares[MAX_SPARES];
	int			nr_spares;
	/* The newest chunk's number, and how many chunks only views hold. */
	u64			last_seq, nr_expired;
	struct list_head	views;
	struct record_counts	total;
	/* Lost records for which there has been no room to append a LOST record. */
	u64			unreported;

	/* Whether new records are packed. A take has no time for that. */
	bool			packs;
	/* The run at the end of @newest that still takes records, or NULL. */
	struct perf_event_header *run;
	/* What the packer has learnt in the chunk with the number @model_seq. */
	struct packing_model	*model;
	u64			model_seq;

	/* No record before this time is left in the window. */
	u64			floor;
	/* See history__stalled(). */
	u64			stall_start, stall_end;
	/* Bytes that were cut from the window's start for lack of memory. */
	u64			cut_bytes;

	/* The window's entry in the store, and what it says. */
	u32			stored;
	struct stored_window	as_stored;
	bool			is_window_over;
	/* Add it to a sample's time to get the time of day. */
	u64			to_wall_time;
};

void history__init(struct history *history, struct mapped_files *files, u64 sample_type,
		   u64 window, u64 now);
/* All views must have been released. */
void history__exit(struct history *history);

/* Starts a new chunk. Returns 0, or -ENOMEM at the cap. */
int history__grow(struct history *history);
/* For these three, the caller has checked history__fits(). */
void history__append(struct history *history, const union perf_event *event, u64 time);
void history__note_task(struct history *history, struct task *task);
struct map_note *history__note_map(struct history *history, u32 pid, const struct mapping *map,
				   u32 to_lead, u64 time);

/*
 * A ring was full from @start to @end, since the recorder got no CPU. The culprit is in the
 * last records before @start, so a long stall lengthens the window and does not push them out.
 */
void history__stalled(struct history *history, u64 start, u64 end);
/* The earliest time that a snapshot taken at @now covers. */
u64 history__start(const struct history *history, u64 now);
/* Lets go of the chunks that have left the window. */
void history__age(struct history *history, u64 now);
/* Shortens the window by a chunk, or returns false. That frees no memory if a view holds it. */
bool history__cut(struct history *history);
/* Takes the page faults of the next chunk now, so that a take does not have to. */
void history__prefault(struct history *history);

/*
 * These keep the store in step. An entry comes before any that refers to it, and goes after those.
 * The first stores the window as it is at @now, with its newest chunk. The second stores it again
 * with the end that it had, as its start or the last id has changed. After the third, only
 * snapshots outlive the recorder.
 */
void history__store(struct history *history, u64 now);
void history__store_again(struct history *history);
void history__stop_storing(struct history *history);

/* Makes @view a view of the window. It costs the same for a window of any size. */
void history__hold(struct history *history, struct view *view, u64 now);
/* Moves an open view's end to @now. */
void history__extend(struct history *history, struct view *view, u64 now);
void history__release(struct history *history, struct view *view);
u64 history__window_bytes(const struct history *history);
/* The part of the window that views hold too. */
u64 history__shared_bytes(const struct history *history);
/* The bytes that @duration will bring, if the rate stays as it is in the window. */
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

/* A view's first chunk may have notes that only samples before its start needed. */
static inline bool view__needs(const struct view *view, const struct map_note *note)
{
	return map_note__last_hit(note) >= view->start;
}

struct view_cursor {
	const struct view	*view;
	const struct chunk	*chunk;
	size_t			offset;
	/* How far it has come, out of view__bytes(). */
	u64			bytes;
	/* What is left of the run before @offset. @packed is NULL before the chunk's first run. */
	const u8		*packed, *packed_end;
	/* It has stopped at a run that cannot be unpacked, which only a damaged store has. */
	bool			has_failed;
	u64			unpacked[PACKING_MAX_RECORD / sizeof(u64)];
	struct packing_model	model;
};

/* Starts at the first chunk's first record, which may precede view->start. */
#define VIEW_CURSOR(v) ((struct view_cursor){ .view = (v), .chunk = (v)->first })

/*
 * Returns the next record or note, or NULL at the view's end. A note lasts as long as the view,
 * and a record only until the next call.
 */
const union perf_event *view_cursor__next(struct view_cursor *cursor);
u64 view__bytes(const struct view *view);
/* Counts the records from view->start on. It reads only the first chunk. */
struct record_counts view__counts(const struct view *view, const struct record_layout *layout);

#endif /* __PERF_SNAPSHOT_HISTORY_HISTORY_H */
