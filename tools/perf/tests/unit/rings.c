// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include "snapshot/history/rings.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define NR_RINGS	256
#define RING_SIZE	1024

struct fake_ring {
	struct perf_event_mmap_page	page;
	u64				data[RING_SIZE / sizeof(u64)];
};

/* A sample or another record, filled with its time. False if it does not fit. */
static bool emit(struct fake_ring *ring, u64 time)
{
	struct perf_event_header header = {
		.type = time % 3 ? PERF_RECORD_SAMPLE : PERF_RECORD_COMM,
		.size = sizeof(u64) * (6 + unit__random(20)),
	};
	u64 head = ring->page.data_head;

	if (head + header.size - ring->page.data_tail > RING_SIZE)
		return false;
	memcpy(&ring->data[head % RING_SIZE / sizeof(u64)], &header, sizeof(header));
	for (size_t at = sizeof(header); at < header.size; at += sizeof(u64))
		ring->data[(head + at) % RING_SIZE / sizeof(u64)] = time;
	ring->page.data_head += header.size;
	return true;
}

static void expect_next(void *ctx, const union perf_event *event)
{
	u64 *last = ctx;

	++*last;
	for (size_t i = 1; i < event->header.size / sizeof(u64); i++)
		CHECK_EQ(((const u64 *)event)[i], *last);
}

static struct fake_ring *make_rings(struct rings *rings)
{
	struct fake_ring *fakes = calloc(NR_RINGS, sizeof(*fakes));

	CHECK(fakes && !rings__init(rings, NR_RINGS, RIG_SAMPLE_TYPE));
	for (int i = 0; i < NR_RINGS; i++)
		rings__add(rings, &fakes[i].page, fakes[i].data, RING_SIZE, i);
	return fakes;
}

UNIT_TEST(rings_merge_256_cpus_in_time_order)
{
	struct rings rings;
	struct fake_ring *fakes = make_rings(&rings);
	u64 written = 0, read = 0;

	for (int round = 0; round < 500; round++) {
		u64 until;

		for (int i = 0; i < 600; i++)
			written += emit(&fakes[unit__random(NR_RINGS)], written + 1);
		/* The newest came after the clock was read, and must stay for the next round. */
		until = written - unit__random(50);
		rings__drain(&rings, until, expect_next, &read);
		CHECK_EQ(read, until);
	}
	rings__exit(&rings);
	free(fakes);
}

static void count_comm(void *count, u32 tid __maybe_unused, bool exec __maybe_unused)
{
	++*(u64 *)count;
}

UNIT_TEST(rings_look_ahead_once)
{
	struct rings rings;
	struct fake_ring *fakes = make_rings(&rings);
	u64 read = 0, comms = 0;

	for (u64 time = 1; time <= 300; time++)
		CHECK(emit(&fakes[time % NR_RINGS], time));
	rings__drain(&rings, 150, expect_next, &read);
	rings__look_ahead(&rings, count_comm, &comms);
	rings__look_ahead(&rings, count_comm, &comms);
	CHECK_EQ(comms, 150 / 3);
	rings__exit(&rings);
	free(fakes);
}

UNIT_TEST(rings_tell_which_was_full)
{
	struct rings rings;
	struct fake_ring *fakes = make_rings(&rings);
	u64 written = 0, read = 0, full_at;
	const struct ring *full;

	while (emit(&fakes[7], written + 1))
		written++;
	full_at = written;
	written += emit(&fakes[9], written + 1);

	full = rings__drain(&rings, written, expect_next, &read);
	CHECK(full && full->cpu == 7 && full->time == full_at);
	CHECK(!rings__drain(&rings, written, expect_next, &read));
	rings__exit(&rings);
	free(fakes);
}
