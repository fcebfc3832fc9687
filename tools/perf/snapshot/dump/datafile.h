/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes one perf.data file from the template and a stream of records, compressed for -z. The
 * layout is in upstream's Documentation/perf.data-file-format.txt. For a dump's thread.
 */
#ifndef __PERF_SNAPSHOT_DUMP_DATAFILE_H
#define __PERF_SNAPSHOT_DUMP_DATAFILE_H

#include <limits.h>
#include "common/staged-file.h"
#include "snapshot/dump/config.h"
#include "util/compress.h"

union perf_event;

/* A perf.data file being written. */
struct datafile {
	struct staged_file		file;
	const struct file_template	*template;
	/* Records are gathered in @block. With -z, they are compressed from there into @packed. */
	char				*block, *packed;
	size_t				block_used;
	struct zstd_data		zstd;
	u64				unpacked_size;
};

/* The part of the header that differs from file to file. */
struct datafile_summary {
	struct file_section	build_ids;
	u64			first_sample, last_sample;
	/* One moment, by the time of day and by the samples' clock. */
	u64			wall_time, clock_time;
	/* Lines for perf report --header to print. */
	char			line[768];
	char			window_line[64];
	char			cache_line[PATH_MAX + 32];
};

/* All return 0 or a negative errno. Close the file whatever they return. */
int datafile__open(struct datafile *out, const struct dump_config *config);
int datafile__write(struct datafile *out, const union perf_event *event);
/* Writes the header and its features. The last record must have been a FINISHED_ROUND. */
int datafile__finish(struct datafile *out, const struct datafile_summary *summary);
void datafile__close(struct datafile *out);

#endif /* __PERF_SNAPSHOT_DUMP_DATAFILE_H */
