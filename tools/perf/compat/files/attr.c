// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <linux/string.h>
#include <string.h>
#include "compat/files/attr.h"
#include "compat/files/format.h"
#include "util/session.h"

static struct newer_attr_flags flags_of(const struct perf_event_attr *attr)
{
	struct newer_attr_flags flags;

	memcpy(&flags, (const char *)attr + offsetof(struct perf_event_attr, read_format) +
	       sizeof(attr->read_format), sizeof(flags));
	return flags;
}

unsigned int newer_attr__size(const void *stored, bool swap)
{
	u32 size;

	memcpy(&size, stored + offsetof(struct perf_event_attr, size), sizeof(size));
	return swap ? bswap_32(size) : size;
}

void newer_attr__shorten(struct perf_event_attr *attr, const void *stored, bool swap)
{
	memcpy(attr, stored, sizeof(*attr));
	attr->size = swap ? bswap_32(sizeof(*attr)) : sizeof(*attr);
}

/* A field's bit says nothing about its place in a sample, so one unknown field hides them all. */
static bool has_unknown_fields(const struct perf_event_attr *attr)
{
	return attr->sample_type >= PERF_SAMPLE_MAX ||
	       (attr->sample_type & PERF_SAMPLE_READ && attr->read_format >= PERF_FORMAT_MAX) ||
	       (attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
		attr->branch_sample_type >= PERF_SAMPLE_BRANCH_MAX);
}

enum newer_attr_kind newer_attr__judge(const void *stored, bool swap)
{
	unsigned int size = newer_attr__size(stored, swap);
	struct perf_event_attr attr;
	bool has_unknown_tail = size > NEWER_ATTR_SIZE &&
		memchr_inv(stored + NEWER_ATTR_SIZE, 0, size - NEWER_ATTR_SIZE);

	newer_attr__shorten(&attr, stored, swap);
	if (swap)
		perf_event__attr_swap(&attr);
	if (has_unknown_fields(&attr))
		return NEWER_ATTR__UNREADABLE;
	/* The attribute sets how many registers a sample has, so a new field may add some. */
	if (has_unknown_tail && attr.sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR))
		return NEWER_ATTR__UNREADABLE;
	if (has_unknown_tail || flags_of(&attr).unknown || attr.__reserved_2 ||
	    attr.read_format >= PERF_FORMAT_MAX)
		return NEWER_ATTR__READABLE;
	return NEWER_ATTR__KNOWN;
}

bool newer_attr__defers_stacks(const struct perf_event_attr *attr)
{
	return flags_of(attr).defer_callchain;
}

void newer_attr__clear_flags(struct perf_event_attr *attr)
{
	struct newer_attr_flags flags = flags_of(attr);

	/* perf inject writes such flags in an attribute of 6.12's size. */
	if (attr->size <= sizeof(*attr) && !flags.defer_callchain && !flags.defer_output)
		return;
	attr->__reserved_1 = 0;
	attr->__reserved_2 = 0;
	attr->__reserved_3 = 0;
	if (!(attr->sample_type & PERF_SAMPLE_READ))
		attr->read_format &= PERF_FORMAT_MAX - 1;
}
