/* SPDX-License-Identifier: GPL-2.0 */
/* Lets any user record call graphs. For util/evsel.c; see patches/record-faults.cocci. */
#ifndef __PERF_FIXES_RECORD_CALLCHAIN_H
#define __PERF_FIXES_RECORD_CALLCHAIN_H

#include <errno.h>
#include "util/debug.h"
#include "util/evsel.h"

/*
 * Newer kernels refuse kernel frames to a user who may not profile the kernel, even
 * for an event that samples only user space. Returns whether to try again without them.
 */
static inline bool evsel__user_callchain_fallback(struct evsel *evsel, int err)
{
	struct perf_event_attr *attr = &evsel->core.attr;
	bool has_user_frames = !attr->exclude_callchain_user ||
			       (attr->sample_type & PERF_SAMPLE_STACK_USER);

	if (err != -EACCES || !evsel__has_callchain(evsel) || !attr->exclude_kernel ||
	    attr->exclude_callchain_kernel || !has_user_frames)
		return false;
	pr_debug2("leaving the kernel's frames out of the call graphs\n");
	attr->exclude_callchain_kernel = 1;
	return true;
}

#endif /* __PERF_FIXES_RECORD_CALLCHAIN_H */
