/* SPDX-License-Identifier: GPL-2.0 */
/* A chunk of history, and the notes in it. Chunks live in the store, if there is one. */
#ifndef __PERF_SNAPSHOT_HISTORY_CHUNK_H
#define __PERF_SNAPSHOT_HISTORY_CHUNK_H

#include <linux/compiler.h>
#include "snapshot/history/layout.h"
#include "snapshot/history/mappings.h"
#include "snapshot/history/tasks.h"
#include "snapshot/store/crash-store.h"

struct kernel_names;

/* The largest record must fit, with the notes before it. */
#define CHUNK_SIZE SLOT_SIZE

/*
 * Notes are records of our own, which never reach a file. They say what a task was called and
 * what it had mapped. A note comes before the first sample in a chunk that needs it, and again
 * after any change, so each chunk can be read without the ones before it.
 */
#define RECORD_TASK_NOTE	0x10000
#define RECORD_MAP_NOTE		0x10001

/*
 * A run holds packed records: header.misc bytes of them, and then padding. The runs of a chunk
 * share one model, so they are read in order.
 */
#define RECORD_RUN		0x10002

struct task_note {
	struct perf_event_header header;
	u32			pid, tid;
	/* When the task got this name, or was forked. */
	u64			since;
	char			comm[TASK_NAME_LEN];
} __aligned(8);

struct map_note {
	struct perf_event_header header;
	u32			pid;
	/*
	 * If not 0, no sample hit this mapping. It only helps a reader with the mapping that
	 * was hit, whose note comes this many notes later.
	 */
	u32			to_lead;
	/* The times of the first and the last sample in this chunk that need it. */
	u64			first_hit, last_hit;
	struct mapping		map;
	/* The chunk's notes form a list, to drop their references when the chunk goes. */
	struct map_note		*previous;
} __aligned(8);

/* @last_hit is the only part of history that changes while a dump may be reading it. */
static inline void map_note__hit(struct map_note *note, u64 time)
{
	if (time > note->last_hit)
		__atomic_store_n(&note->last_hit, time, __ATOMIC_RELAXED);
}

static inline u64 map_note__last_hit(const struct map_note *note)
{
	return __atomic_load_n(&note[note->to_lead].last_hit, __ATOMIC_RELAXED);
}

/* @bytes are those of the records as they are read, however they are packed. */
struct record_counts {
	u64	bytes, samples, lost;
};

/* Records of all CPUs, in time order. */
struct chunk {
	struct list_head	node;
	u64			seq;
	const struct record_layout *layout;
	/* The views that hold it. They are counted only once it has left the window. */
	unsigned int		refs;
	size_t			used;
	u64			last_time;
	/* The totals of all records before this chunk. */
	struct record_counts	before;
	struct map_note		*last_note;
	/* The kernel's names as they were before its first record. */
	struct kernel_names	*names;
	/* Its entry in the store, with the bytes that it tells of; and the sum of @data. */
	u32			stored, stored_used;
	struct checksum		sum;
	/* In a recorder, the records come right after this struct. */
	char			*data;
} __aligned(8);

/* Returns memory for a chunk, or NULL at the cap. These three are for the main thread. */
struct chunk *chunk__new(struct mapped_files *files);
void chunk__free(struct chunk *chunk, struct mapped_files *files);
/* Brings its entry in the store up to date. */
void chunk__store(struct chunk *chunk, struct crash_store *crash);

#endif /* __PERF_SNAPSHOT_HISTORY_CHUNK_H */
