// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>
#include <sys/stat.h>
#include "util/debug.h"
#include "util/intlist.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "wall/selection.h"

const char *wall__refuse_pipe(const char *path)
{
	struct stat file;

	if (!strcmp(path, "-") || (!stat(path, &file) && S_ISFIFO(file.st_mode)))
		return "a recording with losses is read twice: save the pipe to a file first";
	return NULL;
}

bool wall_selection__has(const struct wall_thread *thread)
{
	return (!symbol_conf.pid_list || intlist__has_entry(symbol_conf.pid_list, thread->pid)) &&
	       (!symbol_conf.tid_list || intlist__has_entry(symbol_conf.tid_list, thread->tid)) &&
	       (!symbol_conf.comm_list ||
		strlist__has_entry(symbol_conf.comm_list, thread->raw_comm));
}

void wall_selection__clip(const struct wall_selection *selection, const struct wall_span *span,
			  wall_span_fn *take, void *ctx)
{
	if (!selection->nr_ranges)
		take(ctx, span);
	for (int i = 0; i < selection->nr_ranges; i++) {
		struct wall_span part = *span;

		part.start = max(part.start, selection->ranges[i].start);
		part.end = min(part.end, selection->ranges[i].end ?: part.end);
		if (part.start >= part.end)
			continue;
		/* A part has its share of a sample's weight. */
		if (part.weight > SCHED_WEIGHT_OWN)
			part.weight = (double)part.weight * wall_span__length(&part) /
				      wall_span__length(span) + SCHED_WEIGHT_OWN + 1;
		take(ctx, &part);
	}
}

int wall_selection__check_any(const struct wall_selection *selection, bool has_any)
{
	if (!has_any && selection->symbol)
		pr_err("no stack of what is selected has the function '%s'\n", selection->symbol);
	else if (!has_any)
		pr_err("no thread has any time in what is selected\n");
	return has_any ? 0 : -ENOENT;
}
