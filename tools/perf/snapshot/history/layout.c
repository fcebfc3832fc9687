// SPDX-License-Identifier: GPL-2.0
#include "snapshot/history/layout.h"
#include "util/sample.h"
#include "util/synthetic-events.h"

const union perf_event *layout__make_lost(const struct record_layout *layout,
					  struct lost_record *record, u64 count, int cpu, u64 time)
{
	struct perf_sample sample = { .pid = -1, .tid = -1, .cpu = cpu, .time = time };

	record->lost = (struct perf_record_lost){
		.header.type = PERF_RECORD_LOST,
		.header.size = sizeof(record->lost) + layout->id_size,
		.lost = count,
	};
	perf_event__synthesize_id_sample(record->id, layout->sample_type, &sample);
	return (const void *)record;
}
