/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the ids and the time in a record without parsing it. The recorder gives all its events
 * the same id fields, so no lookup of the event is needed. Any thread may call these.
 */
#ifndef __PERF_SNAPSHOT_HISTORY_LAYOUT_H
#define __PERF_SNAPSHOT_HISTORY_LAYOUT_H

#include <linux/bitops.h>
#include <linux/perf_event.h>
#include <linux/types.h>
#include <perf/event.h>

struct record_layout {
	u64		sample_type;
	/* Where the origin is: from the start of a sample, and from the end of any other record. */
	unsigned int	sample_offset;
	unsigned int	id_size;
	/* The words between a sample's origin and its call chain. */
	unsigned int	nr_plain_fields;
};

/* The fields of PERF_SAMPLE_TID and PERF_SAMPLE_TIME, which every record has side by side. */
struct record_origin {
	u32	pid, tid;
	u64	time;
};

#define LAYOUT_ID_FIELDS (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
			  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define LAYOUT_PLAIN_FIELDS (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
			     PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

static inline void layout__init(struct record_layout *layout, u64 sample_type)
{
	layout->sample_type = sample_type;
	layout->sample_offset = sizeof(struct perf_event_header) + sizeof(u64) *
				hweight64(sample_type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	layout->id_size = sizeof(u64) * hweight64(sample_type & LAYOUT_ID_FIELDS);
	layout->nr_plain_fields = hweight64(sample_type & LAYOUT_PLAIN_FIELDS);
}

static inline const struct record_origin *layout__origin(const struct record_layout *layout,
							 const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_SAMPLE)
		return (const void *)event + layout->sample_offset;
	return (const void *)event + event->header.size - layout->id_size;
}

/* The CPU of a record other than a sample, or 0 if records do not have it. */
static inline int layout__cpu(const struct record_layout *layout, const union perf_event *event)
{
	size_t words = layout->sample_type & PERF_SAMPLE_IDENTIFIER ? 2 : 1;
	const u32 *cpu = (const void *)event + event->header.size - words * sizeof(u64);

	return layout->sample_type & PERF_SAMPLE_CPU ? (int)*cpu : 0;
}

/* Walks records that lie end to end. */
#define for_each_record(event, start, bytes)						\
	for ((event) = (const void *)(start); (const char *)(event) < (start) + (bytes);	\
	     (event) = (const void *)(event) + (event)->header.size)

struct lost_record {
	struct perf_record_lost	lost;
	__u64			id[MAX_ID_HDR_ENTRIES];
};

/* Fills @record as a LOST record with the layout's id fields, and returns it. */
const union perf_event *layout__make_lost(const struct record_layout *layout,
					  struct lost_record *record, u64 count, int cpu, u64 time);

#endif /* __PERF_SNAPSHOT_HISTORY_LAYOUT_H */
