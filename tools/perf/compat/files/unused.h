/* SPDX-License-Identifier: GPL-2.0 */
/* Counts and names the parts of a newer perf's file that 6.12 does not know. */
#ifndef __PERF_COMPAT_FILES_UNUSED_H
#define __PERF_COMPAT_FILES_UNUSED_H

#include <stdio.h>
#include "compat/files/format.h"
#include "util/header.h"

struct unused_parts {
	/* By type. Of these, only CALLCHAIN_DEFERRED is used. */
	u64	nr_records[NEWER_RECORD_LIMIT];
	DECLARE_BITMAP(features, HEADER_FEAT_BITS);
	/* Events with settings that not even 7.3 knows. */
	u32	nr_attrs;
};

#define NEWER_NAME_SIZE 24

/* Returns a constant, or @name with the type's number in it. */
const char *newer_record__name(u32 type, char name[NEWER_NAME_SIZE]);
/* A line of --header. */
void newer_feature__fprintf(unsigned int feature, FILE *fp);

/* One line for each kind that could matter to a report. @are_copied is for perf inject. */
void unused_parts__warn(const struct unused_parts *unused, bool are_copied);
void unused_parts__fprintf_header(const struct unused_parts *unused, FILE *fp);
/* Rows for --stats, whose total is @total. */
size_t unused_parts__fprintf_stats(const struct unused_parts *unused, u32 total, FILE *fp);

#endif /* __PERF_COMPAT_FILES_UNUSED_H */
