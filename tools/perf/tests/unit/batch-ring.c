// SPDX-License-Identifier: GPL-2.0
/* libperfctl's end of the shared memory against perf's, and its read from user space. */
#include <linux/kernel.h>
#include <pthread.h>
#include <stdlib.h>
#include "../lib/perfctl/shm.h"
#include "../lib/perfctl/userread.h"
#include "stat/batch/record/ring.h"
#include "tests/unit/unit.h"

#define NR_SLOTS	100
#define NR_WORDS	(PERFCTL_WORD_COUNTS + 1)
#define NR_WRITERS	4
#define PER_WRITER	50000

static struct perfctl_shm writer;
static struct batch_ring ring;
static struct stat_cell cell;
static u64 nr_read, sum_read;

static void set_up(void)
{
	size_t size = sizeof(*ring.shared) + NR_SLOTS * perfctl_slot_size(NR_WORDS);
	struct perfctl_shared *shared = memset(aligned_alloc(64, round_up(size, 64)), 0, size);

	writer = (struct perfctl_shm){
		.shared = shared, .nr_words = NR_WORDS, .nr_slots = NR_SLOTS,
	};
	ring = (struct batch_ring){
		.shared = shared, .nr_slots = NR_SLOTS, .nr_words = NR_WORDS, .nr_events = 1,
		.events[0].count_word = PERFCTL_WORD_COUNTS, .cells = &cell,
	};
}

static struct perfctl_row *fill(u64 items)
{
	bool wake;
	struct perfctl_row *row = perfctl_shm__reserve(&writer, &wake);

	if (row) {
		row->tid = 1;
		row->items = items;
		row->words[PERFCTL_WORD_VALID] = 1;
		row->words[PERFCTL_WORD_COUNTS] = items * 3;
	}
	return row;
}

static bool put(u64 items)
{
	struct perfctl_row *row = fill(items);

	if (row)
		perfctl_shm__commit(row);
	return row;
}

static void take(void *ctx __maybe_unused, struct batch *batch, const struct stat_cell *cells)
{
	CHECK_EQ(cells->val, batch->items * 3);
	nr_read++;
	sum_read += batch->items;
}

UNIT_TEST(batch_ring_passes_stopped_and_dead_writers)
{
	struct perfctl_row *stopped;

	set_up();
	stopped = fill(1000000);
	CHECK(fill(0));
	for (int i = 0; i < NR_SLOTS - 2; i++)
		CHECK(put(1));
	CHECK(!put(1));

	for (int lap = 0; lap < 10; lap++) {
		for (int i = 0; i < 3; i++)
			batch_ring__drain(&ring, take, NULL);
		for (int i = 0; i < 50; i++)
			CHECK(put(1));
		if (lap == 5)
			perfctl_shm__commit(stopped);
	}
	batch_ring__close(&ring, take, NULL);
	CHECK_EQ(sum_read, 1000000 + NR_SLOTS - 2 + 500);
	CHECK_EQ(ring.nr_half_written, 1);
	CHECK_EQ(ring.nr_damaged, 0);
}

static void *write_all(void *done)
{
	for (u64 i = 1; i <= PER_WRITER; i++) {
		while (!put(i))
			sched_yield();
	}
	__atomic_add_fetch((int *)done, 1, __ATOMIC_SEQ_CST);
	return NULL;
}

static void race_writers(u32 lap_slots)
{
	pthread_t threads[NR_WRITERS];
	int done = 0;

	set_up();
	ring.lap_slots = lap_slots;
	for (int i = 0; i < NR_WRITERS; i++)
		CHECK(!pthread_create(&threads[i], NULL, write_all, &done));
	while (__atomic_load_n(&done, __ATOMIC_SEQ_CST) < NR_WRITERS) {
		batch_ring__drain(&ring, take, NULL);
		sched_yield();
	}
	for (int i = 0; i < NR_WRITERS; i++)
		pthread_join(threads[i], NULL);
	batch_ring__close(&ring, take, NULL);
	CHECK_EQ(nr_read, NR_WRITERS * PER_WRITER);
	CHECK_EQ(sum_read, (u64)NR_WRITERS * PER_WRITER * (PER_WRITER + 1) / 2);
	CHECK_EQ(ring.nr_damaged + ring.nr_half_written, 0);
}

UNIT_TEST(batch_ring_with_threads)
{
	race_writers(0);
}

UNIT_TEST(batch_ring_rewinds_under_threads)
{
	race_writers(NR_SLOTS / 10);
}

/* Bursts take little more than their own room, and a late writer's row waits for no lap. */
UNIT_TEST(batch_ring_uses_only_what_a_backlog_needs)
{
	const u32 lap = NR_SLOTS / 10;
	struct perfctl_row *stopped = NULL;
	u64 sum = 0;

	set_up();
	ring.lap_slots = lap;
	for (u32 most = 2; most < NR_SLOTS - 2 * lap; most++) {
		for (int burst = 0; burst < 50; burst++) {
			for (u32 i = unit__random(most); i; sum += i--)
				CHECK(put(i));
			if (stopped)
				perfctl_shm__commit(stopped);
			sum += !!stopped;
			stopped = unit__random(8) ? NULL : fill(1);
			for (int i = 0; i < 3; i++)
				batch_ring__drain(&ring, take, NULL);
			CHECK_EQ(sum_read, sum);
		}
		CHECK(ring.nr_used <= most + 2 * lap);
	}
	batch_ring__close(&ring, take, NULL);
	CHECK_EQ(sum_read, sum);
	CHECK_EQ(ring.nr_half_written, !!stopped);
	CHECK_EQ(ring.nr_damaged, 0);
}

/* Writers go on while perf is held up in a row: first a long burst, and then a shorter one. */
static void take_slowly(void *ctx, struct batch *batch, const struct stat_cell *cells)
{
	take(ctx, batch, cells);
	for (int i = nr_read == 10 ? 70 : nr_read == 11 ? 20 : 0; i; i--)
		CHECK(put(1));
}

UNIT_TEST(batch_ring_sends_no_writer_into_a_backlog)
{
	set_up();
	ring.lap_slots = 10;
	for (int i = 0; i < 10; i++)
		CHECK(put(1));
	batch_ring__drain(&ring, take_slowly, NULL);
	batch_ring__close(&ring, take, NULL);
	CHECK_EQ(nr_read, 100);
}

static void check_shape(void *ctx __maybe_unused, struct batch *batch,
			const struct stat_cell *cells)
{
	char label[LABEL_MAX + 1];

	CHECK(batch->kind < NR_BATCH_KINDS && cells->run <= cells->ena);
	CHECK(!label__parse(batch->label, label));
	nr_read++;
}

UNIT_TEST(batch_ring_trusts_nothing)
{
	set_up();
	for (int round = 0; round < 2000; round++) {
		u8 *bytes = (u8 *)(ring.shared + 1);

		ring.lap_slots = unit__random(NR_SLOTS);
		while (put(1))
			;
		for (int i = 0; i < 2000; i++)
			bytes[unit__random(NR_SLOTS * perfctl_slot_size(NR_WORDS))] =
				unit__random(256);
		if (!unit__random(4))
			ring.shared->head = (u64)unit__random(UINT32_MAX) << unit__random(40);
		batch_ring__drain(&ring, check_shape, NULL);
	}
	batch_ring__close(&ring, check_shape, NULL);
	CHECK(nr_read && ring.nr_damaged);
}

static struct perf_event_mmap_page page;
static int switches_due;

/* A 48-bit counter that was started 1000 below its wrap, and has counted 400. */
static bool fake_counter(uint32_t index, uint64_t *value)
{
	*value = index == 2 ? (1ULL << 48) - 600 : 0;
	if (switches_due-- > 0) {
		*value = 12345;
		page.lock += 2;
	}
	return true;
}

static uint64_t fake_cycles(void)
{
	return (1ULL << 55) + 3000;
}

UNIT_TEST(user_space_read)
{
	const struct user_cpu cpu = { fake_counter, fake_cycles };
	struct user_reading reading = {};

	/* Half a nanosecond a cycle; the page was written 3000 cycles ago, at a count of 5000. */
	page = (struct perf_event_mmap_page){
		.index = 3, .offset = 5000 + 1000, .pmc_width = 48,
		.time_enabled = 900, .time_running = 300,
		.cap_user_rdpmc = 1, .cap_user_time = 1,
		.time_mult = 1U << 30, .time_shift = 31, .time_offset = -(1ULL << 54),
	};
	switches_due = 2;
	CHECK(user_read(&page, cpu, &reading));
	CHECK_EQ(reading.count, 5400);
	CHECK_EQ(reading.enabled, 2400);
	CHECK_EQ(reading.running, 1800);

	/* A 55-bit clock that has wrapped since. */
	page.cap_user_time_short = 1;
	page.time_mask = (1ULL << 55) - 1;
	page.time_cycles = (1ULL << 56) - 1000;
	page.time_offset = -((1ULL << 55) - 500);
	CHECK(user_read(&page, cpu, &reading));
	CHECK_EQ(reading.enabled, 2900);

	page.index = 0;
	CHECK(!user_read(&page, cpu, &reading));
}
