/* SPDX-License-Identifier: GPL-2.0 */
/* Refuses a sample of an impossible CPU, for util/session.c. See patches/6.12/bad-files.cocci. */
#ifndef __PERF_COMPAT_BAD_CPU_H
#define __PERF_COMPAT_BAD_CPU_H

#include <errno.h>
#include <inttypes.h>
#include "perf.h"
#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/sample.h"
#include "util/session.h"

/* The tools index tables and bitmaps by a sample's CPU. A sample that names none has -1. */
static inline int perf_session__check_cpu(const struct perf_session *session,
					  const union perf_event *event,
					  const struct perf_sample *sample, u64 file_offset)
{
	u32 limit = session->filters_cpus ? MAX_NR_CPUS :
					    max(MAX_NR_CPUS, session->header.env.nr_cpus_avail);

	if (event->header.type != PERF_RECORD_SAMPLE || sample->cpu < limit ||
	    (sample->cpu == (u32)-1 && !session->filters_cpus))
		return 0;
	pr_err("The sample record at offset %#" PRIx64 " has the invalid CPU %#x.\n", file_offset,
	       sample->cpu);
	return -EINVAL;
}

/* Takes the place of auxtrace__process_event(), which is the first to see each record. */
static inline int perf_session__screen_event(u64 file_offset, struct perf_session *session,
					     union perf_event *event, struct perf_sample *sample,
					     const struct perf_tool *tool)
{
	return perf_session__check_cpu(session, event, sample, file_offset) ?:
	       auxtrace__process_event(session, event, sample, tool);
}

#endif /* __PERF_COMPAT_BAD_CPU_H */
