/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notices a truncated perf.data. The command goes on with the records and features that are
 * whole, and fails at its end. See patches/bad-files.cocci.
 */
#ifndef __PERF_FIXES_TRUNCATED_FILE_H
#define __PERF_FIXES_TRUNCATED_FILE_H

#include <inttypes.h>
#include <linux/bitmap.h>
#include <sys/stat.h>
#include <unistd.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/memswap.h"
#include "util/session.h"

extern bool perf_input_is_cut_short;

static inline int perf_input__exit_status(int status)
{
	return perf_input_is_cut_short ? 1 : status;
}

/* UINT64_MAX for anything but a regular file. */
static inline u64 perf_file__size(int fd)
{
	struct stat st;

	return fstat(fd, &st) || !S_ISREG(st.st_mode) ? UINT64_MAX : (u64)st.st_size;
}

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

/*
 * Takes the first feature that is cut out of the header, and all after it: half of one would leave
 * perf_env with counts but no arrays. Returns whether there was one.
 */
static inline bool perf_header__drop_cut_features(struct perf_header *header, int fd)
{
	off_t at = (off_t)header->feat_offset;
	struct perf_file_section section = {};
	bool is_cut = false;
	int feature;

	for_each_set_bit(feature, header->adds_features, HEADER_FEAT_BITS) {
		is_cut |= pread(fd, &section, sizeof(section), at) != sizeof(section);
		if (header->needs_swap)
			mem_bswap_64(&section, sizeof(section));
		is_cut |= perf_file_section__is_cut(&section, fd);
		if (is_cut)
			__clear_bit(feature, header->adds_features);
		at += sizeof(section);
	}
	return is_cut;
}

/* Reports a file that is shorter than its header says, and limits reading to what is there. */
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
	if (!perf_header__drop_cut_features(header, fd) && !lacks_records)
		return;
	pr_err("%s is truncated: it ends at offset %#" PRIx64 ", %s.\n", session->data->file.path,
	       size, lacks_records ? "before its last record" : "within its feature sections");
	perf_input_is_cut_short = true;
	/* To touch a mapping past the end of its file is SIGBUS. */
	if (lacks_records)
		header->data_size = size - min(size, header->data_offset);
}

#endif /* __PERF_FIXES_TRUNCATED_FILE_H */
