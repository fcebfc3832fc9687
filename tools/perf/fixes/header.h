/* SPDX-License-Identifier: GPL-2.0 */
/* For util/header.c: a perf.data that has been cut short. See patches/bad-files.cocci. */
#ifndef __PERF_FIXES_HEADER_H
#define __PERF_FIXES_HEADER_H

#include <inttypes.h>
#include <sys/stat.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/session.h"

/* The size of what is not a regular file is not known. */
static inline u64 perf_file__size(int fd)
{
	struct stat st;

	return fstat(fd, &st) || !S_ISREG(st.st_mode) ? UINT64_MAX : (u64)st.st_size;
}

/* A feature's reader that stops half way leaves counts in perf_env without their arrays. */
static inline bool perf_file_section__is_cut(const struct perf_file_section *section, int fd)
{
	u64 size = perf_file__size(fd);

	return section->offset > size || section->size > size - section->offset;
}

static inline int perf_file_section__check(struct perf_file_section *section,
					   struct perf_header *header __maybe_unused,
					   int feat __maybe_unused, int fd,
					   void *data __maybe_unused)
{
	return perf_file_section__is_cut(section, fd) ? -1 : 0;
}

/* The command goes on with the records and features that are whole, and fails at its end. */
static inline void perf_session__check_size(struct perf_session *session,
					    const struct perf_file_header *file)
{
	struct perf_header *header = &session->header;
	int fd = perf_data__fd(session->data);
	bool lacks_records = perf_file_section__is_cut(&file->data, fd);
	u64 size = perf_file__size(fd);

	/* A recording that was killed has no features yet, and gets a warning of its own. */
	if (!file->data.size)
		return;
	if (!lacks_records &&
	    !perf_header__process_sections(header, fd, NULL, perf_file_section__check))
		return;
	pr_err("%s is truncated: it ends at offset %#" PRIx64 ", %s.\n", session->data->file.path,
	       size, lacks_records ? "before its last record" : "within its feature sections");
	perf_input_is_cut_short = true;
	/* To touch a mapping past the end of its file is SIGBUS. */
	if (lacks_records)
		header->data_size = size - min(size, header->data_offset);
}

#endif /* __PERF_FIXES_HEADER_H */
