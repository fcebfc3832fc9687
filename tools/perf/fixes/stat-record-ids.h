/* SPDX-License-Identifier: GPL-2.0 */
/* Gives ids to the records that stock's perf stat record left without, for util/session.c. */
#ifndef __PERF_FIXES_STAT_RECORD_IDS_H
#define __PERF_FIXES_STAT_RECORD_IDS_H

#include <errno.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/tool-counts.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/session.h"
#include "util/stat.h"
#include "util/tool.h"

static inline int stat_ids__update(struct tool_counts *tools, struct perf_session *session,
				   const struct perf_record_event_update *update)
{
	union perf_event *copy = memdup(update, update->header.size);
	int err = 0;

	if (!copy)
		return -ENOMEM;
	copy->event_update.id = tool_counts__id_of_update(tools, session, update->type);
	if (copy->event_update.id)
		err = perf_session__deliver_synth_event(session, copy, NULL);
	free(copy);
	return err;
}

static inline int stat_ids__end_round(struct tool_counts *tools, struct perf_session *session)
{
	int err = tool_counts__end_round(tools, session);

	if (err || !tools->nr_unassigned)
		return err;
	pr_err("The file has counts that name no event.\n");
	return -EINVAL;
}

/* Returns whether @event needs nothing more, and then sets @err. */
static inline bool stat_ids__take(struct perf_session *session, union perf_event *event, int *err)
{
	/* The commands that use the counts read one file. perf inject only copies them. */
	static struct tool_counts tools;
	u32 type = event->header.type;

	if (type < PERF_RECORD_USER_TYPE_START ||
	    session->tool->stat != perf_event__process_stat_event ||
	    !tool_counts__lack_ids(session))
		return false;
	if (type == PERF_RECORD_STAT_ROUND) {
		*err = stat_ids__end_round(&tools, session);
		return *err;
	}
	if (type == PERF_RECORD_STAT && !event->stat.id)
		*err = tool_counts__add(&tools, &event->stat, /*swap=*/false);
	else if (type == PERF_RECORD_EVENT_UPDATE && !event->event_update.id)
		*err = stat_ids__update(&tools, session, &event->event_update);
	else
		return false;
	return true;
}

#endif /* __PERF_FIXES_STAT_RECORD_IDS_H */
