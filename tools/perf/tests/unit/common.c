// SPDX-License-Identifier: GPL-2.0
/* The heap, the hash index, the ring cursor, the JSON writer and the event loop. */
#include <stdlib.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/heap.h"
#include "common/index.h"
#include "common/json.h"
#include "common/loop.h"
#include "common/ring.h"
#include "tests/unit/unit.h"

#define NR_TIMES	64
#define RING_SIZE	256

struct item {
	u64	time;
	u64	check;
};

static struct item random_item(unsigned int *nr_with_time)
{
	u64 time = unit__random(NR_TIMES);

	nr_with_time[time]++;
	return (struct item){ time, ~time };
}

static void check_earliest(const struct item *item, unsigned int *nr_with_time)
{
	u64 earliest = 0;

	while (!nr_with_time[earliest])
		earliest++;
	nr_with_time[earliest]--;
	CHECK_EQ(item->time, earliest);
	CHECK_EQ(item->check, ~earliest);
}

UNIT_TEST(heap_gives_the_earliest)
{
	unsigned int nr_with_time[NR_TIMES] = {};
	struct heap heap = {};
	struct item item;

	/* It grows for the first half, and then shrinks. */
	for (int i = 0; i < 20000; i++) {
		u32 choice = unit__random(10);

		if (!heap.nr || choice < (i < 10000 ? 5U : 2U)) {
			item = random_item(nr_with_time);
			CHECK(heap__push(&heap, &item));
		} else if (choice < 6) {
			check_earliest(heap.items, nr_with_time);
			item = random_item(nr_with_time);
			heap__replace_first(&heap, &item);
		} else {
			heap__pop(&heap, &item);
			check_earliest(&item, nr_with_time);
		}
	}
	CHECK(heap.capacity > 500);
	heap__exit(&heap);
}

/* Each word of the stream holds its own position, but for the headers. */
static bool write_record(struct perf_event_mmap_page *page, u64 *data)
{
	struct perf_event_header header = { .size = 8 * (1 + unit__random(12)) };
	u64 head = page->data_head;

	if (head + header.size - page->data_tail > RING_SIZE)
		return false;
	for (u64 at = head; at < head + header.size; at += 8)
		data[at % RING_SIZE / 8] = at;
	memcpy(&data[head % RING_SIZE / 8], &header, sizeof(header));
	page->data_head += header.size;
	return true;
}

UNIT_TEST(ring_cursor_reads_records_that_wrap)
{
	u64 data[RING_SIZE / 8], whole[13], position = 0;
	struct perf_event_mmap_page page = {};
	struct ring_cursor cursor = { .page = &page, .data = (char *)data, .size = RING_SIZE };
	const struct perf_event_header *header;
	int nr_wrapped = 0;

	for (int round = 0; round < 1000; round++) {
		while (write_record(&page, data))
			;
		CHECK(!ring_cursor__peek(&cursor, whole));
		CHECK_EQ(ring_cursor__refresh(&cursor), page.data_head - position);
		for (; (header = ring_cursor__peek(&cursor, whole)); ring_cursor__skip(&cursor)) {
			nr_wrapped += header == (void *)whole;
			for (size_t i = 1; i < header->size / 8; i++)
				CHECK_EQ(((const u64 *)header)[i], position + 8 * i);
			position += header->size;
		}
		CHECK(page.data_tail < position);
		ring_cursor__release(&cursor);
		CHECK_EQ(page.data_tail, page.data_head);
	}
	CHECK(nr_wrapped > 500);
}

static const char *write_sample(struct json *json)
{
	json__begin_object(json, NULL);
	json__string(json, "a\"", "\\b\"\"é");
	json__begin_object(json, "none");
	json__end_object(json);
	json__begin_object(json, "two");
	json__u64(json, "max", -1ULL);
	json__int(json, "id", -1);
	json__end_object(json);
	json__string(json, "s", NULL);
	json__end_object(json);
	return json__take(json);
}

UNIT_TEST(json_nests_and_escapes)
{
	struct json json = {};

	CHECK_STR(write_sample(&json),
		  "{\"a\\\"\":\"\\\\b\\\"\\\"é\",\"none\":{},\"two\":{\"max\":18446744073709551615,\"id\":-1},\"s\":null}");
	json.is_spaced = true;
	CHECK_STR(write_sample(&json),
		  "{\"a\\\"\" : \"\\\\b\\\"\\\"é\", \"none\" : {}, \"two\" : {\"max\" : 18446744073709551615, \"id\" : -1}, \"s\" : null}");
	CHECK_STR(json__take(&json), "");
	json__exit(&json);
}

static int nr_calls;

static void on_byte(struct watch *watch, u32 events)
{
	char byte;

	CHECK_EQ(events, EPOLLIN);
	CHECK_EQ(read(watch->fd, &byte, 1), 1);
	nr_calls++;
}

UNIT_TEST(loop_calls_only_ready_watches_and_never_wakes_early)
{
	bool (*const waits[])(struct loop *, u64) = { loop__wait, loop__wait_exactly };
	const u64 wait = 1500 * NSEC_PER_USEC;
	struct watch watch;
	struct loop loop;
	int ends[2];

	CHECK_EQ(loop__init(&loop), 0);
	CHECK_EQ(pipe(ends), 0);
	watch = (struct watch){ ends[0], on_byte };
	for (int i = 0; i < 2; i++) {
		u64 start = clock__ns(CLOCK_MONOTONIC);

		CHECK_EQ(write(ends[1], "", 1), 1);
		CHECK(!waits[i](&loop, wait));
		CHECK(clock__ns(CLOCK_MONOTONIC) - start >= wait);
		CHECK_EQ(loop__add(&loop, &watch, EPOLLIN), 0);
		CHECK(waits[i](&loop, 60ULL * NSEC_PER_SEC));
		CHECK_EQ(nr_calls, i + 1);
		loop__remove(&loop, &watch);
	}
	loop__exit(&loop);
}

static bool is_number(const void *numbers, u32 id, const void *key)
{
	return ((const u32 *)numbers)[id] == *(const u32 *)key;
}

/* Eight numbers share each hash. */
UNIT_TEST(index_finds_just_what_was_added)
{
	static u32 numbers[5001], ids[5000];
	struct hash_index index = {};
	u32 nr = 0;

	for (int i = 0; i < 20000; i++) {
		u32 number = unit__random(5000);

		CHECK_EQ(hash_index__find(&index, number / 8, is_number, numbers, &number),
			 ids[number]);
		if (ids[number])
			continue;
		numbers[++nr] = number;
		ids[number] = nr;
		CHECK(hash_index__add(&index, number / 8, nr));
	}
	CHECK_EQ(index.nr, nr);
	hash_index__clear(&index);
}
