// SPDX-License-Identifier: GPL-2.0
/* Collects records for perf record's file, so that each does not cost a write() of its own. */
#include <linux/compiler.h>
#include <perf/event.h>
#include <string.h>
#include "sched/source.h"

struct write_buffer {
	struct record_writer	writer;
	/* Of the first write that failed. Later records are dropped, as perf record then ends. */
	int			err;
	size_t			size;
	char			*records;
};

static void write_buffer__flush(struct write_buffer *buffer)
{
	if (buffer->size && !buffer->err)
		buffer->err = buffer->writer.write(buffer->writer.ctx, buffer->records,
						   buffer->size);
	buffer->size = 0;
}

static bool write_buffer__add(void *ctx, int ring __maybe_unused, const union perf_event *event)
{
	struct write_buffer *buffer = ctx;

	if (buffer->size + event->header.size > RECORD_SOURCE_MAX_WRITE)
		write_buffer__flush(buffer);
	memcpy(buffer->records + buffer->size, event, event->header.size);
	buffer->size += event->header.size;
	return true;
}

int record_source__write(struct record_source *source, bool last, struct record_writer writer)
{
	char records[RECORD_SOURCE_MAX_WRITE];
	struct write_buffer buffer = { .writer = writer, .records = records };

	if (!writer.write)
		return 0;
	record_source__drain(source, last, write_buffer__add, &buffer);
	write_buffer__flush(&buffer);
	return buffer.err;
}
