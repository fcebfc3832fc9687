/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Lets perf 6.12 read the files of newer versions, by translating them as they are read: the rest
 * of perf sees only attributes, records and features that it knows. What has no translation is
 * counted and named. patches/6.12/compat-files.cocci calls these functions.
 */
#ifndef __PERF_COMPAT_FILES_HOOKS_H
#define __PERF_COMPAT_FILES_HOOKS_H

#include <stdio.h>
#include "compat/files/attr.h"
#include "util/session.h"
#include "util/tool.h"

/* Stands in for perf_session__read_header(). Without it, the others leave a session alone. */
int newer_file__open(struct perf_session *session);
void newer_file__close(struct perf_session *session);

/*
 * Reads the rest of a long attribute in the file's header, of which @attr has the first
 * PERF_ATTR_SIZE_VER0 bytes, and the @ids after it. Returns 0, or -1 with errno set.
 */
int newer_file__read_attr(struct perf_header *header, int fd, struct perf_event_attr *attr,
			  struct perf_file_section *ids);

/*
 * Call it for each record that is read, before its body is byte-swapped. It may point @event to a
 * translation, which lasts until the next call, or to NULL if it has dealt with the record.
 * Returns 0 or a negative errno.
 */
int newer_file__translate(struct perf_session *session, union perf_event **event, u64 offset);

/* Stands in for evlist__parse_sample() when a record is delivered. */
int newer_file__parse_sample(struct perf_session *session, union perf_event *event,
			     struct perf_sample *sample);

/* For perf inject: @copy gets the records that have no translation. */
void newer_file__copy_records(struct perf_session *session, event_op2 copy);

/* Call it after the last record. */
void newer_file__warn(const struct perf_session *session);
void newer_file__fprintf_header(const struct perf_session *session, FILE *fp);
size_t newer_file__fprintf_stats(const struct perf_session *session, FILE *fp);

#endif /* __PERF_COMPAT_FILES_HOOKS_H */
