// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/history/budget.h"
#include "snapshot/history/files.h"
#include "snapshot/history/history.h"
#include "snapshot/history/kernel-names.h"

void history__init(struct history *history, struct mapped_files *files, u64 sample_type,
		   u64 window, u64 now)
{
	*history = (struct history){ .files = files, .window = window, .floor = now };
	layout__init(&history->layout, sample_type);
	INIT_LIST_HEAD(&history->chunks);
	INIT_LIST_HEAD(&history->views);
}

/* Comes before anything else is appended, and before a view or the store tells of the run. */
static void end_run(struct history *history)
{
	if (!history->run)
		return;
	checksum__add(&history->newest->sum, history->run, history->run->size);
	history->run = NULL;
}

static void recycle(struct history *history, struct chunk *chunk)
{
	struct crash_store *crash = history->files->crash;
	bool is_second_best = crash->is_open && !crash_store__offset(crash, chunk);

	crash_store__remove(crash, &chunk->stored);
	for (struct map_note *note = chunk->last_note; note; note = note->previous)
		mapping__exit(&note->map, history->files);
	kernel_names__put(chunk->names, history->files);
	list_del(&chunk->node);

	/* Near the cap, the tables may need the room. */
	if (history->nr_spares < MAX_SPARES && !is_second_best &&
	    budget__has_room(history->files->budget, CHUNK_SIZE))
		history->spares[history->nr_spares++] = chunk;
	else
		chunk__free(chunk, history->files);
}

/* Takes the oldest chunk out of the window, and frees it unless a view holds it. */
static void expire(struct history *history)
{
	struct chunk *chunk = history->oldest;
	struct view *view;

	/* Every view starts where the window once did, so none starts after this chunk. */
	list_for_each_entry(view, &history->views, node)
		chunk->refs += view->last && view->last->seq >= chunk->seq;

	if (chunk == history->newest) {
		end_run(history);
		history->oldest = NULL;
		history->newest = NULL;
	} else {
		history->oldest = list_next_entry(chunk, node);
	}
	history->floor = max(history->floor, chunk->last_time + 1);
	history__store_again(history);

	if (chunk->refs)
		history->nr_expired++;
	else
		recycle(history, chunk);
}

void history__exit(struct history *history)
{
	while (history->oldest)
		expire(history);
	while (history->nr_spares)
		chunk__free(history->spares[--history->nr_spares], history->files);
	kernel_names__put(history->names, history->files);
	if (history->model)
		budget__free(history->files->budget, history->model, sizeof(*history->model));
}

u64 history__window_bytes(const struct history *history)
{
	if (!history->oldest || !history->newest)
		return 0;
	return (history->newest->seq - history->oldest->seq + 1) * CHUNK_SIZE;
}

u64 history__shared_bytes(const struct history *history)
{
	const struct view *latest = list_last_entry(&history->views, struct view, node);

	if (list_empty(&history->views) || !history->oldest || !latest->last ||
	    latest->last->seq < history->oldest->seq)
		return 0;
	return (latest->last->seq - history->oldest->seq + 1) * CHUNK_SIZE;
}

u64 history__bytes_in(const struct history *history, u64 duration)
{
	u64 end = history->newest ? history->newest->last_time : 0;
	u64 span = end - history__start(history, end);
	u64 bytes = history__window_bytes(history);

	return span ? (u64)((double)bytes * (double)duration / (double)span) : 0;
}

bool history__cut(struct history *history)
{
	if (history->oldest == history->newest)
		return false;
	history->cut_bytes += list_next_entry(history->oldest, node)->before.bytes -
			      history->oldest->before.bytes;
	expire(history);
	return true;
}

int history__grow(struct history *history)
{
	struct budget *budget = history->files->budget;
	struct chunk *chunk;
	struct view *view;

	if (history->newest) {
		history__store(history, history->newest->last_time);
		history__age(history, history->newest->last_time);
	}
	while (history__window_bytes(history) + CHUNK_SIZE > budget__window(budget) &&
	       history__cut(history))
		;

	chunk = history->nr_spares ? history->spares[--history->nr_spares] :
				     chunk__new(history->files);
	if (!chunk)
		return -ENOMEM;

	memset(chunk, 0, sizeof(*chunk));
	chunk->data = (char *)(chunk + 1);
	chunk->seq = ++history->last_seq;
	chunk->layout = &history->layout;
	chunk->before = history->total;
	chunk->names = kernel_names__get(history->names);
	list_add_tail(&chunk->node, &history->chunks);
	history->newest = chunk;
	history->oldest = history->oldest ?: chunk;

	list_for_each_entry(view, &history->views, node) {
		if (view->open) {
			view->first = view->first ?: chunk;
			view->last = chunk;
		}
	}
	return 0;
}

void history__prefault(struct history *history)
{
	struct budget *budget = history->files->budget;
	struct chunk *chunk;

	if (history->nr_spares || !budget__has_room(budget, 2 * CHUNK_SIZE))
		return;
	chunk = chunk__new(history->files);
	if (chunk)
		history->spares[history->nr_spares++] = memset(chunk, 0xff, CHUNK_SIZE);
}

static void count_record(struct record_counts *counts, const union perf_event *event)
{
	counts->bytes += event->header.size;
	if (event->header.type == PERF_RECORD_SAMPLE)
		counts->samples++;
	else if (event->header.type == PERF_RECORD_LOST)
		counts->lost += event->lost.lost;
	else if (event->header.type == PERF_RECORD_LOST_SAMPLES)
		counts->lost += event->lost_samples.lost;
}

static void *copy_in(struct history *history, const void *record, size_t size)
{
	struct chunk *chunk = history->newest;
	void *copy = memcpy(chunk->data + chunk->used, record, size);

	end_run(history);
	chunk->used += size;
	checksum__add(&chunk->sum, record, size);
	count_record(&history->total, copy);
	return copy;
}

static bool start_run(struct history *history)
{
	struct chunk *chunk = history->newest;

	end_run(history);
	if (!history->model)
		history->model = budget__zalloc(history->files->budget, sizeof(*history->model));
	if (!history->model)
		return false;
	/* So that each chunk can be read by itself. */
	if (history->model_seq != chunk->seq)
		memset(history->model, 0, sizeof(*history->model));
	history->model_seq = chunk->seq;

	history->run = (void *)chunk->data + chunk->used;
	*history->run = (struct perf_event_header){ .type = RECORD_RUN };
	return true;
}

/* Returns false if the record has to be copied as it is. */
static bool pack_in(struct history *history, const union perf_event *event)
{
	size_t room = sizeof(*history->run) + PACKING_ROOM(event->header.size);
	struct perf_event_header *run = history->run;
	u8 *start, *end;

	if (!packing__accepts(&history->layout, &event->header) || !history__fits(history, room))
		return false;
	if ((!run || run->size + room > UINT16_MAX) && !start_run(history))
		return false;

	run = history->run;
	start = (u8 *)(run + 1);
	end = packing__pack(history->model, &history->layout, event, start + run->misc);
	run->misc = end - start;
	run->size = sizeof(*run) + PERF_ALIGN(run->misc, sizeof(u64));
	history->newest->used = (char *)run + run->size - history->newest->data;
	count_record(&history->total, event);
	return true;
}

void history__append(struct history *history, const union perf_event *event, u64 time)
{
	struct chunk *chunk = history->newest;

	if (!history->packs || !pack_in(history, event))
		copy_in(history, event, event->header.size);
	chunk->last_time = max(chunk->last_time, time);
}

void history__note_task(struct history *history, struct task *task)
{
	struct task_note note = {
		.header	= { .type = RECORD_TASK_NOTE, .size = sizeof(note) },
		.pid	= task->pid,
		.tid	= task->tid,
		.since	= task->since,
	};

	memcpy(note.comm, task->comm, sizeof(note.comm));
	copy_in(history, &note, sizeof(note));
	task->noted_in = history->newest->seq;
	task->unmentioned = false;
}

struct map_note *history__note_map(struct history *history, u32 pid, const struct mapping *map,
				   u32 to_lead, u64 time)
{
	struct chunk *chunk = history->newest;
	struct map_note note = {
		.header		= { .type = RECORD_MAP_NOTE, .size = sizeof(note) },
		.pid		= pid,
		.to_lead	= to_lead,
		.first_hit	= time,
		.last_hit	= time,
		.previous	= chunk->last_note,
	};

	mapped_file__store(map->file, history->files->crash);
	mapping__copy(&note.map, map, history->files);
	chunk->last_note = copy_in(history, &note, sizeof(note));
	return chunk->last_note;
}

void history__stalled(struct history *history, u64 start, u64 end)
{
	if (end - start < history->window / 2)
		return;
	history->stall_start = start;
	history->stall_end = end;
}

u64 history__start(const struct history *history, u64 now)
{
	u64 span = history->window;

	if (history->stall_end + span > now)
		span += history->stall_end - history->stall_start;
	return min(now, max(history->floor, now > span ? now - span : 0));
}

void history__age(struct history *history, u64 now)
{
	u64 start = history__start(history, now);

	while (history->oldest && history->oldest->last_time < start)
		expire(history);
}

void history__store(struct history *history, u64 now)
{
	struct stored_window *window = &history->as_stored;
	struct chunk *newest = history->newest;

	end_run(history);
	if (!history->files->crash->is_open)
		return;
	if (newest)
		chunk__store(newest, history->files->crash);
	now = max(now, window->view.end);
	window->view = (struct stored_view){
		.last = newest ? newest->seq : 0, .last_used = newest ? newest->used : 0,
		.end = now, .lost_at_end = history->unreported,
	};
	window->wall_time = now + history->to_wall_time;
	history__store_again(history);
}

void history__store_again(struct history *history)
{
	struct stored_window *window = &history->as_stored;
	struct crash_store *crash = history->files->crash;
	struct stored_view *view = &window->view;

	if (!crash->is_open)
		return;
	view->first = history->oldest ? history->oldest->seq : 0;
	if (!view->first || view->first > view->last || history->is_window_over) {
		view->first = 0;
		view->last = 0;
	}
	view->start = history__start(history, view->end);
	window->nr_misses = crash->nr_misses;
	crash_store__put(crash, &history->stored,
			 &(struct new_entry){ ENTRY__WINDOW, 0, ENTRY_FIXED(window) });
}

void history__stop_storing(struct history *history)
{
	history->is_window_over = true;
	history__store_again(history);
}

void history__hold(struct history *history, struct view *view, u64 now)
{
	*view = (struct view){
		.first = history->oldest, .last = history->newest,
		.start = history__start(history, now),
	};
	history__extend(history, view, now);
	list_add_tail(&view->node, &history->views);
}

void history__extend(struct history *history, struct view *view, u64 now)
{
	end_run(history);
	view->last_used = view->last ? view->last->used : 0;
	view->end = now;
	view->after = history->total;
	view->lost_at_end = history->unreported;
}

void history__release(struct history *history, struct view *view)
{
	struct chunk *chunk = view->first;

	list_del(&view->node);
	/* Those of its chunks that have left the window come first, and have references. */
	while (chunk && chunk->refs) {
		struct chunk *next = chunk == view->last ? NULL : list_next_entry(chunk, node);

		if (!--chunk->refs) {
			history->nr_expired--;
			recycle(history, chunk);
		}
		chunk = next;
	}
}

/* Returns the next record, note or run. */
static const union perf_event *next_in_chunks(struct view_cursor *cursor)
{
	const struct view *view = cursor->view;
	const union perf_event *event;

	if (!cursor->chunk)
		return NULL;

	while (cursor->chunk != view->last && cursor->offset == cursor->chunk->used) {
		cursor->chunk = list_entry(cursor->chunk->node.next, struct chunk, node);
		cursor->offset = 0;
		cursor->packed = NULL;
		cursor->packed_end = NULL;
	}
	if (cursor->chunk == view->last && cursor->offset == view->last_used)
		return NULL;

	event = (const void *)cursor->chunk->data + cursor->offset;
	cursor->offset += event->header.size;
	return event;
}

static const union perf_event *next_in_run(struct view_cursor *cursor)
{
	cursor->packed = packing__unpack(&cursor->model, cursor->chunk->layout, cursor->packed,
					 cursor->packed_end, cursor->unpacked);
	cursor->has_failed = !cursor->packed;
	return cursor->has_failed ? NULL : (const void *)cursor->unpacked;
}

const union perf_event *view_cursor__next(struct view_cursor *cursor)
{
	const union perf_event *event;

	event = cursor->packed == cursor->packed_end ? next_in_chunks(cursor) : next_in_run(cursor);
	if (event && event->header.type == RECORD_RUN) {
		if (!cursor->packed)
			memset(&cursor->model, 0, sizeof(cursor->model));
		cursor->packed = (const u8 *)(&event->header + 1);
		cursor->packed_end = cursor->packed + event->header.misc;
		event = next_in_run(cursor);
	}
	if (event)
		cursor->bytes += event->header.size;
	return event;
}

u64 view__bytes(const struct view *view)
{
	return view->first ? view->after.bytes - view->first->before.bytes : 0;
}

struct record_counts view__counts(const struct view *view, const struct record_layout *layout)
{
	struct view_cursor cursor = VIEW_CURSOR(view);
	struct record_counts before = view->first ? view->first->before : view->after;
	const union perf_event *event;

	while ((event = view_cursor__next(&cursor))) {
		if (event->header.type < RECORD_TASK_NOTE &&
		    layout__origin(layout, event)->time >= view->start)
			break;
		count_record(&before, event);
	}
	return (struct record_counts){
		.bytes		= view->after.bytes - before.bytes,
		.samples	= view->after.samples - before.samples,
		.lost		= view->after.lost - before.lost + view->lost_at_end,
	};
}
