// SPDX-License-Identifier: GPL-2.0
/* A packet of the scheduler's events, from a file of perf wall record. */
#include "fuzz.h"
#include "wall/packet.h"

static void check_thread(const struct packet_reader *reader, const struct packet_thread *thread)
{
	if (!thread)
		return;
	CHECK(thread >= reader->threads && thread < reader->threads + reader->nr_threads);
	CHECK(!thread->task.comm[SWITCH_COMM_LEN - 1]);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static struct packet_reader reader;
	const struct packet_event *event;

	if (!packet_reader__start(&reader, data, size))
		return 0;
	for (u64 time = reader.start; (event = packet_reader__next(&reader)); time = event->time) {
		CHECK(event->time >= time && event->cpu >= 0);
		CHECK(event->state <= SCHED_STATE__EXITED);
		check_thread(&reader, event->task);
		check_thread(&reader, event->other);
	}
	return 0;
}
