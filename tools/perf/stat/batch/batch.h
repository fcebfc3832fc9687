/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A batch of work, and the count of batches that were not measured, with their text forms.
 * Recording, the file and the reports all build on this.
 */
#ifndef __PERF_STAT_BATCH_BATCH_H
#define __PERF_STAT_BATCH_BATCH_H

#include <linux/types.h>
#include "common/label.h"

#define BATCH_DEFAULT_FILE "perf.batch"
/* After the name of a batch file, this makes that of its file of --wall. */
#define BATCH_WALL_SUFFIX ".wall"
#define REGION_DEPTH_MAX 32

struct json;
struct strbuf;

/* The values of these two enums are stored in files. */
enum batch_kind {
	BATCH__COMPLETE,
	BATCH__INCOMPLETE,
	/* Made by perf or libperfctl, to show what measuring costs. It has no number. */
	BATCH__EMPTY,
	/* A part of the thread's last batch, with its name as label and its calls as items. */
	BATCH__REGION,
	NR_BATCH_KINDS,
};

enum batch_loss {
	BATCH_LOSS__FULL,
	BATCH_LOSS__NO_EVENTS,
	BATCH_LOSS__LABEL,
	BATCH_LOSS__NO_BEGIN,
	BATCH_LOSS__NEVER_ENDED,
	BATCH_LOSS__HALF_WRITTEN,
	BATCH_LOSS__DAMAGED,
	BATCH_LOSS__OTHER_VERSION,
	/* 1 if programs were left running. The number of their batches is unknown. */
	BATCH_LOSS__OUTLIVED,
	BATCH_LOSS__REGION_FULL,
	BATCH_LOSS__REGION_LIMIT,
	BATCH_LOSS__REGION_STRAY,
	BATCH_LOSS__REGION_OPEN,
	BATCH_LOSS__STRAY_END,
	NR_BATCH_LOSSES,
};

struct batch {
	enum batch_kind	kind;
	/* 0 for a batch from the control fd. */
	u32		tid;
	/* The time of libperfctl's speed-probe.h at about then, or 0 if it is unknown. */
	u32		probe_ns;
	/* Of a region: 1 if it lies directly in its batch. */
	u32		depth;
	/* From 1, in the order in which perf got them. */
	u64		number;
	/* In nanoseconds. The start counts from that of the recording. */
	u64		start, duration;
	u64		items;
	/* Of the start, in nanoseconds since 1970, or 0. Only the file's reader sets it. */
	u64		time_of_day;
	char		label[LABEL_MAX + 1];
};

/* The start of a recording. It is all zeroes in a file of version 1. */
struct batch_origin {
	/* By CLOCK_MONOTONIC, and since 1970. */
	u64	monotonic, time_of_day;
	/* It was made with --wall. */
	bool	has_wall;
};

struct batch_losses {
	u64	nr[NR_BATCH_LOSSES];
	/* The cause of BATCH_LOSS__NO_EVENTS. */
	char	reason[256];
};

/* Whether the row is one of the program's batches, which have numbers. */
static inline bool batch__is_numbered(const struct batch *batch)
{
	return batch->kind == BATCH__COMPLETE || batch->kind == BATCH__INCOMPLETE;
}

/* These append the batch's own fields, each followed by a separator. */
void batch__add_json(struct json *json, const struct batch *batch);
void batch__add_csv(struct strbuf *out, const struct batch *batch, const char *sep);
/* Appends the CSV fields' names or, if it is given, @first and empty fields. No @sep follows. */
void batch__add_csv_names(struct strbuf *out, const char *first, const char *sep);
/* Prints a line on stderr for each kind of loss that occurred, after "@who: ". */
void batch_losses__print(const struct batch_losses *losses, const char *who);

#endif /* __PERF_STAT_BATCH_BATCH_H */
