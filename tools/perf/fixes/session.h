/* SPDX-License-Identifier: GPL-2.0 */
/* For util/session.c; see patches/bad-files.cocci. */
#ifndef __PERF_FIXES_SESSION_H
#define __PERF_FIXES_SESSION_H

#include <errno.h>
#include <inttypes.h>
#include "perf.h"
#include "util/debug.h"
#include "util/sample.h"
#include "util/session.h"

/* The tools index their tables and bitmaps by it. -1 is a sample that names no CPU. */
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

#endif /* __PERF_FIXES_SESSION_H */
