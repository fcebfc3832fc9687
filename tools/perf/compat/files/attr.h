/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a newer perf_event_attr into 6.12's, and judges whether its samples can be parsed. */
#ifndef __PERF_COMPAT_FILES_ATTR_H
#define __PERF_COMPAT_FILES_ATTR_H

#include <linux/perf_event.h>
#include <stdbool.h>

/* How much of an attribute not even 7.3 knows. */
enum newer_attr_kind {
	NEWER_ATTR__KNOWN,
	/* It has unknown settings, but its samples have only known fields. */
	NEWER_ATTR__READABLE,
	NEWER_ATTR__UNREADABLE,
};

/* @stored is as a file has it, and @swap is whether the file has the other byte order. */
unsigned int newer_attr__size(const void *stored, bool swap);
/* These two take an attribute that is longer than 6.12's. @attr keeps the file's byte order. */
enum newer_attr_kind newer_attr__judge(const void *stored, bool swap);
void newer_attr__shorten(struct perf_event_attr *attr, const void *stored, bool swap);

bool newer_attr__defers_stacks(const struct perf_event_attr *attr);
/* Clears a newer perf's flags, for which 6.12 would drop the names of all events. */
void newer_attr__clear_flags(struct perf_event_attr *attr);

#endif /* __PERF_COMPAT_FILES_ATTR_H */
