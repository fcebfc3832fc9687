/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets perf stat report print the rows of a recording that was killed or truncated.
 *
 * The header's feature sections hold the events' names and the topology, but perf writes them
 * at exit, after the data. So a recording with intervals also gets a spare set of them before
 * the data, followed by a copy of the file header that points to that set. Other readers go by
 * the real header's offsets, and never see either.
 */
#ifndef __PERF_FIXES_STAT_RECORD_SALVAGE_H
#define __PERF_FIXES_STAT_RECORD_SALVAGE_H

#include <errno.h>
#include <linux/bitmap.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "fixes/truncated-file.h"
#include "util/data.h"
#include "util/header.h"
#include "util/session.h"

/* Call it after the header is written and before any record. Returns 0 or a negative errno. */
static inline int stat_record__write_spare_features(struct perf_session *session)
{
	int fd = perf_data__fd(session->data), err;
	struct perf_file_header spare;
	struct stat file;
	off_t at;

	if (fstat(fd, &file) || !S_ISREG(file.st_mode))
		return 0;
	err = perf_session__write_header(session, session->evlist, fd, /*at_exit=*/true);
	if (err < 0)
		return err;
	at = PERF_ALIGN(lseek(fd, 0, SEEK_END), sizeof(u64));
	if (pread(fd, &spare, sizeof(spare), 0) != sizeof(spare) ||
	    pwrite(fd, &spare, sizeof(spare), at) != sizeof(spare))
		return -EIO;
	session->header.data_offset = at + sizeof(spare);
	return perf_session__write_header(session, session->evlist, fd, /*at_exit=*/false);
}

/* The size of the whole records within the @size bytes at the data's offset. */
static inline u64 stat_file__whole_records(const struct perf_header *header, int fd, u64 size)
{
	FILE *file = fdopen(dup(fd), "r");
	struct perf_event_header record;
	char body[UINT16_MAX];
	u64 whole = 0;

	if (!file)
		return 0;
	fseeko(file, (off_t)header->data_offset, SEEK_SET);
	while (fread(&record, sizeof(record), 1, file)) {
		if (header->needs_swap)
			perf_event_header__bswap(&record);
		if (record.size <= sizeof(record) || record.size > size - whole ||
		    !fread(body, record.size - sizeof(record), 1, file))
			break;
		whole += record.size;
	}
	fclose(file);
	return whole;
}

/* Leaves @header with the spare features, or with none. */
static inline void stat_file__use_spare_features(struct perf_header *header, int fd)
{
	off_t at = (off_t)(header->data_offset - sizeof(struct perf_file_header));
	struct perf_file_header spare;

	bitmap_zero(header->adds_features, HEADER_FEAT_BITS);
	if (header->needs_swap || pread(fd, &spare, sizeof(spare), at) != sizeof(spare) ||
	    !is_perf_magic(spare.magic) || spare.data.offset > (u64)at)
		return;
	memcpy(header->adds_features, spare.adds_features, sizeof(header->adds_features));
	header->feat_offset = spare.data.offset;
}

/* For perf stat report: corrects the header in memory, to describe only what the file holds. */
static inline void stat_file__salvage(struct perf_session *session, struct perf_file_header *file)
{
	struct perf_header *header = &session->header;
	int fd = perf_data__fd(session->data);
	u64 size = perf_file__size(fd);

	if (!session->data->may_salvage || !perf_header__has_feat(header, HEADER_STAT) ||
	    (file->data.size &&
	     !perf_header__process_sections(header, fd, NULL, perf_file_section__check)))
		return;
	session->data->is_salvaged = true;
	size -= min(size, header->data_offset);
	if (file->data.size)
		size = min(size, file->data.size);
	file->data.size = stat_file__whole_records(header, fd, size);
	header->data_size = file->data.size;
	stat_file__use_spare_features(header, fd);
}

/* Counts need no tracepoint formats. Stock stores none, and a file that is cut short has none. */
static inline bool stat_file__needs_formats(const struct perf_session *session)
{
	return !session->data->is_salvaged && !perf_header__has_feat(&session->header, HEADER_STAT);
}

#endif /* __PERF_FIXES_STAT_RECORD_SALVAGE_H */
