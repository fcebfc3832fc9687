// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <math.h>
#include <stdlib.h>
#include <zlib.h>
#include "common/text.h"
#include "stat/batch/file/reader.h"

#define DAMAGED		"it is damaged"
#define CUT_SHORT	"it is cut short: perf was killed, ran out of space, or is still recording"

static bool fail(struct batch_reader *reader, const char *problem)
{
	reader->problem = problem;
	reader->ended = true;
	return false;
}

static bool read_bytes(struct batch_reader *reader, void *to, size_t size, const char *if_short)
{
	return fread(to, 1, size, reader->file) == size ||
	       fail(reader, ferror(reader->file) ? strerror(errno) : if_short);
}

/* Reads and checks a block, and points @in at its contents. Returns its type, or 0. */
static int read_block(struct batch_reader *reader, struct cursor *in)
{
	u32 header[2], size;
	u8 type;

	if (!read_bytes(reader, &type, 1, CUT_SHORT) ||
	    !read_bytes(reader, header, sizeof(header), CUT_SHORT))
		return 0;
	size = le32toh(header[0]);
	if (!type || size > BLOCK_MAX)
		return fail(reader, DAMAGED);
	if (!read_bytes(reader, reader->block, size, CUT_SHORT))
		return 0;
	if (crc32(type, reader->block, size) != le32toh(header[1]))
		return fail(reader, DAMAGED);
	*in = (struct cursor){ .at = reader->block, .end = reader->block + size };
	return type;
}

static u64 get_at_most(struct cursor *in, u64 limit)
{
	u64 value = varint__get(in);

	in->bad |= value > limit;
	return in->bad ? 0 : value;
}

/* Returns a copy that is safe to print, or NULL if memory is short. */
static char *get_text(struct cursor *in)
{
	u64 len = varint__get(in);
	char *text;

	in->bad |= len > cursor__left(in);
	len = in->bad ? 0 : len;
	text = strndup((const char *)in->at, len);
	in->at += len;
	if (text)
		text__tame(text);
	return text;
}

static void get_text_into(struct cursor *in, char *to, size_t size)
{
	char *text = get_text(in);

	in->bad |= !text || strlcpy(to, text, size) >= size;
	free(text);
}

static void get_origin(struct batch_reader *reader, struct cursor *in)
{
	reader->origin.monotonic = varint__get(in);
	reader->origin.time_of_day = varint__get(in);
	reader->origin.has_wall = get_at_most(in, 1);
	reader->offsets[1] = reader->origin.time_of_day;
}

static bool get_columns(struct batch_reader *reader, struct cursor *in)
{
	size_t nr;

	reader->command = get_text(in);
	nr = 1 + get_at_most(in, cursor__left(in) / 3);
	reader->columns = calloc(nr, sizeof(*reader->columns));
	reader->values = calloc(nr, sizeof(*reader->values));
	if (!reader->command || !reader->columns || !reader->values)
		return fail(reader, strerror(ENOMEM));

	while (reader->nr_columns < nr) {
		bool is_event = reader->nr_columns;
		struct batch_column *column = &reader->columns[reader->nr_columns++];
		u64 scale;

		column->name = is_event ? get_text(in) : strdup("duration");
		column->unit = is_event ? get_text(in) : strdup("s");
		column->scale = 1.0 / NSEC_PER_SEC;
		if (!column->name || !column->unit)
			return fail(reader, strerror(ENOMEM));
		if (!is_event)
			continue;
		scale = varint__get(in);
		memcpy(&column->scale, &scale, sizeof(scale));
		in->bad |= !isfinite(column->scale * (double)UINT64_MAX);
	}
	if (cursor__left(in))
		get_origin(reader, in);
	return !in->bad || fail(reader, DAMAGED);
}

bool batch_reader__init(struct batch_reader *reader, FILE *file)
{
	static const char not_ours[] = "it is not from 'perf batch record'";
	char start[sizeof(BATCH_MAGIC)];
	struct cursor in;
	int type;

	*reader = (struct batch_reader){ .file = file, .block = malloc(BLOCK_MAX) };
	if (!reader->block)
		return fail(reader, strerror(ENOMEM));
	if (!read_bytes(reader, start, sizeof(start), not_ours))
		return false;
	if (memcmp(start, BATCH_MAGIC, sizeof(start) - 1))
		return fail(reader, not_ours);
	if (!start[sizeof(start) - 1] || (u8)start[sizeof(start) - 1] > BATCH_VERSION)
		return fail(reader, "it is from a later perf; use that one");

	type = read_block(reader, &in);
	return type && (type == BLOCK__COLUMNS ? get_columns(reader, &in) : fail(reader, DAMAGED));
}

void batch_reader__exit(struct batch_reader *reader)
{
	for (size_t i = 0; i < reader->nr_columns; i++) {
		free(reader->columns[i].name);
		free(reader->columns[i].unit);
	}
	free(reader->columns);
	free(reader->values);
	free(reader->command);
	free(reader->block);
}

static bool get_row(struct batch_reader *reader, struct cursor *in)
{
	struct row_context *context = &reader->context;
	struct batch_value *values = reader->values;
	struct batch *batch = &reader->batch;
	u64 flags = get_at_most(in, ROW__KNOWN), step;

	if (flags & ROW__LABEL_SLOT)
		context->slot = get_at_most(in, NR_LABEL_SLOTS - 1);
	if (flags & ROW__LABEL_TEXT)
		get_text_into(in, context->labels[context->slot], sizeof(batch->label));
	if (flags & (ROW__LABEL_SLOT | ROW__LABEL_TEXT))
		memcpy(batch->label, context->labels[context->slot], sizeof(batch->label));
	if (flags & ROW__TID)
		batch->tid = get_at_most(in, UINT32_MAX);
	if (flags & ROW__PROBE_NS)
		batch->probe_ns = get_at_most(in, UINT32_MAX);

	step = varint__get(in);
	batch->start += step >> 1 ^ -(step & 1);
	if (reader->origin.time_of_day)
		batch->time_of_day = batch->start +
				     reader->offsets[batch->start >= reader->stepped_at];
	batch->duration = varint__get(in);
	batch->items = varint__get(in);
	batch->kind = flags & ROW__KIND;
	batch->number += batch__is_numbered(batch);
	batch->depth = batch->kind == BATCH__REGION ? get_at_most(in, REGION_DEPTH_MAX) : 0;
	in->bad |= batch->kind == BATCH__REGION && !batch->depth;

	values[0] = (struct batch_value){ batch->duration, FULL_SHARE };
	for (size_t i = 1; i < reader->nr_columns; i++)
		values[i] = (struct batch_value){ varint__get(in), FULL_SHARE };
	for (size_t i = 1; i < reader->nr_columns && (flags & ROW__SHARES); i++)
		values[i].share -= get_at_most(in, FULL_SHARE);
	return !in->bad || fail(reader, DAMAGED);
}

static void take_block(struct batch_reader *reader)
{
	struct cursor in = {};
	int type = read_block(reader, &in);

	if (type == BLOCK__ROWS) {
		reader->rows = in;
	} else if (type == BLOCK__LOSSES) {
		for (int i = 0; i < NR_FIRST_LOSSES; i++)
			reader->losses.nr[i] = varint__get(&in);
		get_text_into(&in, reader->losses.reason, sizeof(reader->losses.reason));
		for (int i = NR_FIRST_LOSSES; i < NR_BATCH_LOSSES && cursor__left(&in); i++)
			reader->losses.nr[i] = varint__get(&in);
	} else if (type == BLOCK__CLOCK) {
		reader->offsets[0] = reader->offsets[1];
		reader->stepped_at = varint__get(&in);
		reader->offsets[1] = varint__get(&in) - reader->stepped_at;
	} else if (type == BLOCK__END) {
		reader->ended = true;
		if (getc(reader->file) != EOF)
			fail(reader, "there is more after its end; files cannot be joined");
	} else {
		in.bad = type;
	}
	if (in.bad)
		fail(reader, DAMAGED);
}

static bool next_row(struct batch_reader *reader)
{
	while (!reader->ended && reader->rows.at == reader->rows.end)
		take_block(reader);
	return !reader->ended && get_row(reader, &reader->rows);
}

bool batch_reader__next(struct batch_reader *reader)
{
	while (next_row(reader)) {
		if (reader->wants_regions || reader->batch.kind != BATCH__REGION)
			return true;
	}
	return false;
}
