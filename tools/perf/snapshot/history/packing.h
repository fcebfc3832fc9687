/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Packs records into a fraction of their size, one at a time and without loss. Packer and unpacker
 * learn the same model from the records so far, which guesses each word of the next: a task's
 * fields are those of its last sample, and a frame has the caller that it had last time. Only
 * wrong guesses are written.
 *
 * Packed records are stored, so any change to the model needs a new STORE_VERSION. It makes no
 * system calls.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_PACKING_H
#define __PERF_SNAPSHOT_HISTORY_PACKING_H

#include "snapshot/history/layout.h"

/* A larger record is mostly a copy of a stack, which costs too much CPU time to pack. */
#define PACKING_MAX_RECORD	2048

/* The room that packing a record may need. */
#define PACKING_ROOM(size)	((size) + (size) / sizeof(u64) + sizeof(u64))

#define PACKING_GUESS_BITS	11
#define PACKING_KNOWN_BITS	11

/* It starts as all zeroes. */
struct packing_model {
	u64	last_task, last_time;
	/* By a hash of what came before a word, and by a hash of the word itself. */
	u64	guesses[1 << PACKING_GUESS_BITS];
	u64	known[1 << PACKING_KNOWN_BITS];
};

bool packing__accepts(const struct record_layout *layout, const struct perf_event_header *header);
/* Writes a record that is accepted to @out, and returns where it ends. */
u8 *packing__pack(struct packing_model *model, const struct record_layout *layout,
		  const union perf_event *event, u8 *out);
/*
 * Reads one record into @words, of PACKING_MAX_RECORD bytes. Returns where the next one starts,
 * or NULL if the bytes before @end are not a packed record.
 */
const u8 *packing__unpack(struct packing_model *model, const struct record_layout *layout,
			  const u8 *in, const u8 *end, u64 *words);

#endif /* __PERF_SNAPSHOT_HISTORY_PACKING_H */
