// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/intlist.h"
#include "util/strlist.h"
#include "util/symbol_conf.h"
#include "util/time-utils.h"
#include "wall/selection.h"

static bool has_thread(const struct wall_thread *thread)
{
	return (!symbol_conf.pid_list || intlist__has_entry(symbol_conf.pid_list, thread->pid)) &&
	       (!symbol_conf.tid_list || intlist__has_entry(symbol_conf.tid_list, thread->tid)) &&
	       (!symbol_conf.comm_list ||
		strlist__has_entry(symbol_conf.comm_list, thread->raw_comm));
}

bool wall_selection__has(const struct wall_selection *selection, const struct wall_thread *thread,
			 u64 time)
{
	return has_thread(thread) &&
	       !perf_time__ranges_skip_sample(selection->ranges, selection->nr_ranges, time);
}

void wall_selection__clip(const struct wall_selection *selection, const struct wall_span *span,
			  wall_span_fn *take, void *ctx)
{
	if (!has_thread(span->thread))
		return;
	if (!selection->nr_ranges)
		take(ctx, span);
	for (int i = 0; i < selection->nr_ranges; i++) {
		struct wall_span part = *span;

		part.start = max(part.start, selection->ranges[i].start);
		part.end = min(part.end, selection->ranges[i].end ?: part.end);
		if (part.start < part.end)
			take(ctx, &part);
	}
}

int wall_selection__check_any(bool has_any)
{
	if (!has_any)
		pr_err("no thread has any time in what is selected\n");
	return has_any ? 0 : -ENOENT;
}
