/* SPDX-License-Identifier: GPL-2.0 */
/* Refuses damaged records, for util/session.c. See patches/bad-files.cocci. */
#ifndef __PERF_FIXES_BAD_RECORDS_H
#define __PERF_FIXES_BAD_RECORDS_H

#include <errno.h>
#include <inttypes.h>
#include "fixes/truncated-file.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/session.h"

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
