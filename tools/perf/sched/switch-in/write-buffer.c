// SPDX-License-Identifier: GPL-2.0
/* Gathers switch-ins for perf record's file, so that each is not a write of its own. */
#include <linux/kernel.h>
#include <perf/event.h>
#include <string.h>
#include "sched/switch-in/hooks.h"

struct write_buffer {
	int	(*write)(void *ctx, void *records, size_t size);
	void	*ctx;
	int	err;
	size_t	size;
	char	*records;
};

static void write_buffer__flush(struct write_buffer *buffer)
{
	if (buffer->size && !buffer->err)
		buffer->err = buffer->write(buffer->ctx, buffer->records, buffer->size);
	buffer->size = 0;
}

static bool write_buffer__add(void *ctx, int ring __maybe_unused, const union perf_event *event)
{
	struct write_buffer *buffer = ctx;

	if (buffer->size + event->header.size > SWITCH_IN_MAX_WRITE)
		write_buffer__flush(buffer);
	memcpy(buffer->records + buffer->size, event, event->header.size);
	buffer->size += event->header.size;
	return true;
}

int switch_in__write(struct switch_in *switch_in, bool last,
		     int (*write)(void *ctx, void *records, size_t size), void *ctx)
{
	char records[SWITCH_IN_MAX_WRITE];
	struct write_buffer buffer = { .write = write, .ctx = ctx, .records = records };

	switch_in__drain(switch_in, last, write_buffer__add, &buffer);
	write_buffer__flush(&buffer);
	return buffer.err;
}
