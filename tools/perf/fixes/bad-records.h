/* SPDX-License-Identifier: GPL-2.0 */
/* Refuses damaged records, for util/session.c. See patches/bad-files.cocci. */
#ifndef __PERF_FIXES_BAD_RECORDS_H
#define __PERF_FIXES_BAD_RECORDS_H

#include <errno.h>
#include <inttypes.h>
#include "fixes/truncated-file.h"
#include "perf.h"
#include "util/data.h"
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

/* perf would map the file again. That shows no more of it, and unmaps records still queued. */
static inline int perf_session__cut_in_record(const char *path, u64 file_offset)
{
	pr_err("%s is truncated: it ends within the record at offset %#" PRIx64 ".\n", path,
	       file_offset);
	return -EINVAL;
}

/* Reads a record's header. perf_data__read() returns 0 both at a clean end and within one. */
static inline ssize_t perf_session__next_in_pipe(struct perf_session *session,
						 struct perf_event_header *header)
{
	ssize_t size;

	/* No record's type begins with such a byte. */
	header->type = UINT32_MAX;
	size = perf_data__read(session->data, header, sizeof(*header));
	if (!size && header->type != UINT32_MAX) {
		pr_err("The stream is truncated: it ends within a record's header.\n");
		perf_input_is_cut_short = true;
	}
	return size;
}

#endif /* __PERF_FIXES_BAD_RECORDS_H */
