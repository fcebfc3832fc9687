// SPDX-License-Identifier: GPL-2.0
/* Gathers switch-ins for perf record's file, so that each is not a write of its own. */
#include <linux/kernel.h>
#include <perf/event.h>
#include <string.h>
#include "sched/switch-in/hooks.h"

struct piece {
	int	(*write)(void *ctx, void *records, size_t size);
	void	*ctx;
	int	err;
	size_t	size;
	char	*records;
};

static void piece__flush(struct piece *piece)
{
	if (piece->size && !piece->err)
		piece->err = piece->write(piece->ctx, piece->records, piece->size);
	piece->size = 0;
}

static bool piece__add(void *ctx, int ring __maybe_unused, const union perf_event *event)
{
	struct piece *piece = ctx;

	if (piece->size + event->header.size > SWITCH_IN_PIECE)
		piece__flush(piece);
	memcpy(piece->records + piece->size, event, event->header.size);
	piece->size += event->header.size;
	return true;
}

int switch_in__write(struct switch_in *switch_in, bool last,
		     int (*write)(void *ctx, void *records, size_t size), void *ctx)
{
	char records[SWITCH_IN_PIECE];
	struct piece piece = { .write = write, .ctx = ctx, .records = records };

	switch_in__drain(switch_in, last, piece__add, &piece);
	piece__flush(&piece);
	return piece.err;
}
