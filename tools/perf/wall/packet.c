// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "wall/packet.h"

/* An event's first byte. The state's bits can also say that the packet ends. */
#define TAG_TYPE	0x07
#define TAG_STATE_SHIFT	3
#define TAG_STATE	0x07
#define TAG_HAS_VALUE	0x40
#define TAG_HAS_CPU	0x80
#define TAG_END		0xff

/* A reference to a thread. Higher ones count through those that the packet has had. */
enum { REF_NONE, REF_NEW_OTHER, REF_NEW_TARGET, REF_FIRST };

/* In place of a name's length: that of the thread before. */
#define SAME_NAME	SWITCH_COMM_LEN
/* The most that an event with two new threads takes, and the packet's end. */
#define MAX_EVENT	128
#define MAX_CPU		0xffff

static bool has_age(enum sched_event_type type)
{
	return type == SCHED_EVENT__SEEN || type == SCHED_EVENT__LOST;
}

static inline void put(struct packet_writer *writer, u64 number)
{
	for (; number >= 0x80; number >>= 7)
		writer->bytes[writer->size++] = number | 0x80;
	writer->bytes[writer->size++] = number;
}

void packet_writer__start(struct packet_writer *writer, u64 time)
{
	memset(writer->places, 0, sizeof(writer->places));
	writer->nr_threads = 0;
	writer->size = 0;
	writer->cpu = 0;
	writer->time = time;
	put(writer, PACKET_VERSION);
	put(writer, time);
}

bool packet_writer__is_full(const struct packet_writer *writer)
{
	return writer->size + MAX_EVENT > PACKET_SIZE || writer->nr_threads + 2 > PACKET_THREADS;
}

static void put_new_thread(struct packet_writer *writer, const struct sched_task *task,
			   bool is_target)
{
	struct packet_thread *thread = &writer->threads[writer->nr_threads++];
	/* After a name's NUL may come the rest of an older name, which must not leak. */
	size_t length = strnlen(task->comm, SWITCH_COMM_LEN - 1);

	*thread = (struct packet_thread){ .task = *task, .is_target = is_target };
	put(writer, is_target ? REF_NEW_TARGET : REF_NEW_OTHER);
	put(writer, (u32)task->tid);
	put(writer, (u32)task->tid ^ (u32)task->pid);
	if (writer->nr_threads > 1 && !memcmp(thread[-1].task.comm, task->comm, SWITCH_COMM_LEN)) {
		put(writer, SAME_NAME);
		return;
	}
	put(writer, length);
	memcpy(writer->bytes + writer->size, task->comm, length);
	writer->size += length;
}

static inline void put_thread(struct packet_writer *writer, const struct sched_task *task,
			      bool is_target)
{
	u32 at = (u32)task->tid * 2654435761U >> 16;
	const struct packet_thread *known;
	u16 *place;

	if (!task->tid) {
		put(writer, REF_NONE);
		return;
	}
	do {
		place = &writer->places[at++ % ARRAY_SIZE(writer->places)];
		known = *place ? &writer->threads[*place - 1] : NULL;
	} while (known && known->task.tid != task->tid);

	if (known && known->is_target == is_target && !memcmp(&known->task, task, sizeof(*task))) {
		put(writer, REF_FIRST + *place - 1);
		return;
	}
	put_new_thread(writer, task, is_target);
	*place = writer->nr_threads;
}

void packet_writer__add(struct packet_writer *writer, const struct sched_event *event, int cpu,
			u64 time, u64 age)
{
	bool has_cpu = cpu != writer->cpu &&
		       (event->type == SCHED_EVENT__SWITCH || event->type == SCHED_EVENT__LOST);

	writer->bytes[writer->size++] = event->type | event->state << TAG_STATE_SHIFT |
					(event->value ? TAG_HAS_VALUE : 0) |
					(has_cpu ? TAG_HAS_CPU : 0);
	put(writer, time - writer->time);
	writer->time = time;
	put_thread(writer, &event->task, event->has_task);
	put_thread(writer, &event->other, event->has_other);
	if (event->value)
		put(writer, event->value);
	if (has_cpu) {
		put(writer, cpu);
		writer->cpu = cpu;
	}
	if (has_age(event->type))
		put(writer, age);
}

size_t packet_writer__finish(struct packet_writer *writer)
{
	while (writer->size % sizeof(u64) != sizeof(u32))
		writer->bytes[writer->size++] = TAG_END;
	return writer->size;
}

static inline u64 get(struct packet_reader *reader)
{
	u64 number = 0;

	for (int shift = 0; reader->at < reader->end && shift < 64; shift += 7) {
		u8 byte = *reader->at++;

		number |= (u64)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	reader->is_damaged = true;
	return 0;
}

bool packet_reader__start(struct packet_reader *reader, const void *bytes, size_t size)
{
	reader->at = bytes;
	reader->end = reader->at + size;
	reader->nr_threads = 0;
	reader->is_damaged = false;
	if (get(reader) != PACKET_VERSION)
		return false;
	reader->start = get(reader);
	reader->event = (struct packet_event){ .time = reader->start };
	return true;
}

static struct packet_thread *get_new_thread(struct packet_reader *reader, bool is_target)
{
	struct packet_thread *thread = &reader->threads[reader->nr_threads];
	u32 tid = get(reader), pid = tid ^ get(reader);
	u64 length = get(reader);

	if (reader->nr_threads == PACKET_THREADS || length > SAME_NAME ||
	    (length == SAME_NAME ? !reader->nr_threads :
				   length > (u64)(reader->end - reader->at))) {
		reader->is_damaged = true;
		return NULL;
	}
	*thread = (struct packet_thread){ { .pid = pid, .tid = tid }, .is_target = is_target };
	if (length == SAME_NAME) {
		memcpy(thread->task.comm, thread[-1].task.comm, SWITCH_COMM_LEN);
	} else {
		memcpy(thread->task.comm, reader->at, length);
		reader->at += length;
	}
	reader->nr_threads++;
	return thread;
}

static inline struct packet_thread *get_thread(struct packet_reader *reader)
{
	u64 ref = get(reader);

	if (ref - REF_FIRST < (u64)reader->nr_threads)
		return &reader->threads[ref - REF_FIRST];
	if (ref == REF_NEW_OTHER || ref == REF_NEW_TARGET)
		return get_new_thread(reader, ref == REF_NEW_TARGET);
	reader->is_damaged |= ref != REF_NONE;
	return NULL;
}

const struct packet_event *packet_reader__next(struct packet_reader *reader)
{
	struct packet_event *event = &reader->event;
	u64 cpu = event->cpu, step;
	u8 tag;

	if (reader->is_damaged || reader->at == reader->end || *reader->at == TAG_END)
		return NULL;
	tag = *reader->at++;
	event->type = tag & TAG_TYPE;
	event->state = tag >> TAG_STATE_SHIFT & TAG_STATE;
	step = get(reader);
	event->time += step;
	event->task = get_thread(reader);
	event->other = get_thread(reader);
	event->value = tag & TAG_HAS_VALUE ? get(reader) : 0;
	if (tag & TAG_HAS_CPU)
		cpu = get(reader);
	event->cpu = cpu;
	event->age = has_age(event->type) ? get(reader) : 0;
	reader->is_damaged |= event->state > SCHED_STATE__EXITED || cpu > MAX_CPU ||
			      event->time < step;
	return reader->is_damaged ? NULL : event;
}
