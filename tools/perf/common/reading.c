// SPDX-License-Identifier: GPL-2.0
#include "common/compat.h"
#include "common/reading.h"
#include "util/event.h"
#include "util/header.h"
#include "util/session.h"
#include "util/tool.h"

static int on_feature(const struct perf_tool *tool, struct perf_session *session,
		      union perf_event *event)
{
	/* The last feature record of a pipe only marks their end. */
	if (event->feat.feat_id >= HEADER_LAST_FEATURE)
		return 0;
	return perf_event__process_feature(tool, session, event);
}

void perf_tool__init_reader(struct perf_tool *tool)
{
	perf_tool__init(tool, true);
	tool->ordering_requires_timestamps = true;
	tool->comm = perf_event__process_comm;
	tool->fork = perf_event__process_fork;
	tool->exit = perf_event__process_exit;
	tool->mmap = perf_event__process_mmap;
	tool->mmap2 = perf_event__process_mmap2;
	tool->attr = perf_event__process_attr;
	tool->event_update = perf_event__process_event_update;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data = perf_event__process_tracing_data;
#endif
	tool->build_id = perf_event__process_build_id;
	tool->id_index = perf_event__process_id_index;
	tool->feature = COMPAT_CALLBACK(feature, on_feature);
}
