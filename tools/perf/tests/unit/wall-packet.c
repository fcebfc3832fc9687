// SPDX-License-Identifier: GPL-2.0
/* Packets of the scheduler's events: what is packed comes out again. */
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include "tests/unit/unit.h"
#include "wall/packet.h"

static struct packet_writer writer;
static struct packet_reader reader;

static struct sched_task random_task(u32 nr_threads)
{
	struct sched_task task = { .tid = (int)unit__random(nr_threads) - 1 };

	task.pid = task.tid > 0 ? task.tid / 4 * 4 : task.tid;
	/* Now and then a thread has another name. */
	snprintf(task.comm, sizeof(task.comm), "%.*s", unit__random(50) ? task.pid % 16 : 3,
		 "abcdefghijklmno");
	return task;
}

static void check_task(const struct packet_thread *got, const struct sched_task *want,
		       bool is_target)
{
	CHECK_EQ(!got, !want->tid);
	if (got)
		CHECK(!memcmp(&got->task, want, sizeof(*want)) && got->is_target == is_target);
}

static void round_trip(u32 nr_threads)
{
	static struct sched_event events[PACKET_SIZE];
	static int cpus[PACKET_SIZE];
	u64 time = 1ULL << unit__random(62);
	const struct packet_event *got;
	size_t nr, size;

	packet_writer__start(&writer, time);
	for (nr = 0; !packet_writer__is_full(&writer); nr++) {
		time += unit__random(1U << unit__random(31));
		events[nr] = (struct sched_event){
			time, unit__random(8), unit__random(SCHED_STATE__EXITED + 1),
			unit__random(20) > 0, unit__random(20) > 0,
			unit__random(4) ? 0 : unit__random(~0U),
			random_task(nr_threads), random_task(nr_threads),
		};
		cpus[nr] = (int)unit__random(256);
		packet_writer__add(&writer, &events[nr], cpus[nr], time, time / 3);
	}
	size = packet_writer__finish(&writer);
	CHECK(size <= PACKET_SIZE && size % 8 == 4);

	CHECK(packet_reader__start(&reader, writer.bytes, size));
	for (const struct sched_event *want = events; want < events + nr; want++) {
		got = packet_reader__next(&reader);
		if (!got)
			abort();
		CHECK(got->time == want->time && got->value == want->value);
		CHECK(got->type == want->type && got->state == want->state);
		CHECK(got->type != SCHED_EVENT__SWITCH || got->cpu == cpus[want - events]);
		CHECK(got->type != SCHED_EVENT__SEEN || got->age == want->time / 3);
		check_task(got->task, &want->task, want->has_task);
		check_task(got->other, &want->other, want->has_other);
	}
	CHECK(!packet_reader__next(&reader) && !reader.is_damaged);
}

UNIT_TEST(wall_packets_give_back_their_events)
{
	for (int i = 0; i < 200; i++)
		round_trip(2U << i % 20);
}

UNIT_TEST(wall_packets_have_nothing_after_the_end_of_a_name)
{
	const struct sched_event event = { .task = { 7, 7, "new\0old-secret" } };

	packet_writer__start(&writer, 1);
	packet_writer__add(&writer, &event, 0, 2, 0);
	CHECK(memmem(writer.bytes, writer.size, "new", 3));
	CHECK(!memmem(writer.bytes, writer.size, "secret", 6));
}

/* Version 1, as files have it: thread 7 sleeps on CPU 3, and is woken by thread 9 of process 8. */
UNIT_TEST(wall_packets_of_version_1)
{
	static const u8 bytes[] = {
		0x01, 0xe8, 0x07,
		0xa0, 0x05, 0x02, 0x07, 0x00, 0x02, 'a', 'b', 0x00, 0x03,
		0x51, 0x80, 0x01, 0x03, 0x01, 0x09, 0x01, 0x10, 0x01,
		0xff,
	};
	const struct packet_event *event;

	CHECK(packet_reader__start(&reader, bytes, sizeof(bytes)));
	event = packet_reader__next(&reader);
	CHECK(event->type == SCHED_EVENT__SWITCH && event->state == SCHED_STATE__SLEEP);
	CHECK(event->time == 1005 && event->cpu == 3 && !event->other);
	CHECK(event->task->task.pid == 7 && event->task->is_target);
	event = packet_reader__next(&reader);
	CHECK(event->type == SCHED_EVENT__WAKE && event->time == 1133 && event->value == 1);
	CHECK(event->task->task.tid == 7 && event->other->task.pid == 8);
	CHECK(!event->other->is_target);
	CHECK_STR(event->other->task.comm, "ab");
	CHECK(!packet_reader__next(&reader) && !reader.is_damaged);
	CHECK(!packet_reader__start(&reader, "\x02\x01", 2) && !reader.is_damaged);
}
