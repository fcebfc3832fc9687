// SPDX-License-Identifier: GPL-2.0
/* The lookahead's own sample parser, against samples that perf's code has written. */
#include <stdlib.h>
#include "common/compat.h"
#include "latency/quick-parser.h"
#include "tests/unit/unit.h"
#include "util/synthetic-events.h"

UNIT_TEST(latency_quick_parser_agrees_with_perf)
{
	const u64 optional = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
			     PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
			     PERF_SAMPLE_PERIOD | PERF_SAMPLE_WEIGHT;
	const struct perf_sample in = {
		.ip = 1, .pid = 2, .tid = 3, .time = 4, .addr = 5, .id = 6, .stream_id = 7,
		.cpu = 8, .period = 9, .weight = 10,
	};

	for (int i = 0; i < 2000; i++) {
		u64 type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | (unit__random(1 << 20) & optional);
		union perf_event event = { .header.type = PERF_RECORD_SAMPLE };
		struct quick_parser parser;
		struct perf_sample out = {};

		event.header.size = perf_event__sample_event_size(&in, type, 0, 0);
		perf_event__synthesize_sample(&event, type, 0, 0, &in);
		quick_parser__init(&parser, type);
		CHECK(quick_parser__parse(&parser, &event, 77, &out));
		CHECK(out.ip == in.ip && out.pid == in.pid && out.tid == in.tid);
		CHECK_EQ(out.cpu, type & PERF_SAMPLE_CPU ? in.cpu : 0);
		CHECK_EQ(out.period, type & PERF_SAMPLE_PERIOD ? in.period : 77);

		event.header.size = parser.size - sizeof(u64);
		CHECK(!quick_parser__parse(&parser, &event, 77, &out));
	}
}
