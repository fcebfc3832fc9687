// SPDX-License-Identifier: GPL-2.0
/*
 * A simulated machine forks, execs, maps and exits, and each of its samples says
 * what it really is. A model of perf report then reads what the snapshots give.
 */
#include <linux/kernel.h>
#include <stdlib.h>
#include "snapshot/dump/replay.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define TIDS	64
#define PAGES	16

struct space {
	int	refs;
	u32	file_at[PAGES];
};

struct thread_model {
	u32		pid, name;
	struct space	*space;
};

static struct space *space__copy(const struct space *from)
{
	struct space *space = calloc(1, sizeof(*space));

	if (!space)
		abort();
	if (from)
		memcpy(space->file_at, from->file_at, sizeof(space->file_at));
	return space;
}

static void set_thread(struct thread_model *thread, u32 pid, u32 name, struct space *space)
{
	if (space)
		space->refs++;
	if (thread->space && !--thread->space->refs)
		free(thread->space);
	*thread = (struct thread_model){ pid, name, space };
}

static void paint(struct space *space, u64 start, u64 len, u32 file)
{
	while (len--)
		space->file_at[start + len] = file;
}

static u64 truth_of(const struct thread_model *thread, u64 ip)
{
	if (!thread->space)
		abort();
	return (u64)thread->name << 32 | thread->space->file_at[ip];
}

static bool id_in_use(const struct thread_model *threads, u32 id)
{
	for (int tid = 1; tid < TIDS; tid++) {
		if (threads[tid].pid == id)
			return true;
	}
	return threads[id].space;
}

static void map_something(struct rig *rig, struct thread_model *thread, u32 tid, u32 start, u32 len)
{
	u32 file = 1 + unit__random(500);

	paint(thread->space, start, len, file);
	rig__mmap(rig, thread->pid, tid, start, len, file);
}

static void exec(struct rig *rig, struct thread_model *threads, u32 tid, u32 name)
{
	set_thread(&threads[tid], tid, name, space__copy(NULL));
	rig__comm(rig, tid, tid, name, true);
	map_something(rig, &threads[tid], tid, 0, PAGES);
}

static void step(struct rig *rig, struct thread_model *threads)
{
	u32 tid = 1 + unit__random(TIDS - 1), new = 1 + unit__random(TIDS - 1);
	u32 dice = unit__random(400), ip = unit__random(PAGES), name = 1 + unit__random(1000);
	struct thread_model *thread = &threads[tid];
	u32 pid = thread->pid;

	rig->now += 20000;
	if (!unit__random(200))
		rig->store.history.packs ^= true;
	if (!thread->space)
		return;

	if (dice < 8 && !id_in_use(threads, new)) {
		set_thread(&threads[new], dice < 4 ? new : pid, thread->name,
			   dice < 4 ? space__copy(thread->space) : thread->space);
		rig__task(rig, PERF_RECORD_FORK, threads[new].pid, new, pid, tid);
	} else if (dice == 8 && tid == pid && thread->space->refs == 1) {
		exec(rig, threads, tid, name);
	} else if (dice == 9) {
		thread->name = name;
		rig__comm(rig, pid, tid, name, false);
	} else if (dice >= 10 && dice < 13 && tid != 1) {
		rig__task(rig, PERF_RECORD_EXIT, pid, tid, 1, 1);
		rig__sample(rig, pid, tid, ip, truth_of(thread, ip));
		set_thread(thread, 0, 0, NULL);
	} else if (dice >= 13 && dice < 30) {
		map_something(rig, thread, tid, ip, 1 + unit__random(PAGES - ip));
	} else {
		rig__sample(rig, pid, tid, ip, truth_of(thread, ip));
	}
}

struct queued {
	u64			time, order;
	union perf_event	*event;
};

/* Sorts by time within rounds, and keeps threads and maps, as perf's session does. */
struct reader {
	const struct record_layout *layout;
	struct queued		pending[20000];
	size_t			nr_pending;
	u64			nr_read, latest, next_flush, flushed;
	struct thread_model	threads[TIDS];
	u64			nr_samples, names;
};

static struct thread_model *findnew(struct reader *reader, u32 pid, u32 tid)
{
	struct thread_model *leader = &reader->threads[pid], *thread = &reader->threads[tid];

	if (thread->space && thread->pid == pid)
		return thread;
	if (!leader->space || leader->pid != pid)
		set_thread(leader, pid, 0, space__copy(NULL));
	if (tid != pid)
		set_thread(thread, pid, 0, leader->space);
	return thread;
}

static void read_record(struct reader *reader, const union perf_event *event)
{
	const struct rig_sample *sample = (const void *)event;
	const struct perf_record_fork *fork = &event->fork;
	u32 type = event->header.type;

	if (type == PERF_RECORD_SAMPLE) {
		CHECK_EQ(truth_of(findnew(reader, sample->from.pid, sample->from.tid), sample->ip),
			 sample->truth);
		reader->nr_samples++;
	} else if (type == PERF_RECORD_COMM) {
		findnew(reader, event->comm.pid, event->comm.tid)->name =
			strtoul(event->comm.comm, NULL, 10);
	} else if (type == PERF_RECORD_MMAP2) {
		paint(findnew(reader, event->mmap2.pid, event->mmap2.tid)->space,
		      event->mmap2.start, event->mmap2.len, event->mmap2.ino);
	} else if (type == PERF_RECORD_EXIT) {
		set_thread(&reader->threads[fork->tid], 0, 0, NULL);
	} else if (type == PERF_RECORD_FORK) {
		struct thread_model *parent = findnew(reader, fork->ppid, fork->ptid), *child;

		set_thread(&reader->threads[fork->tid], 0, 0, NULL);
		child = findnew(reader, fork->pid, fork->tid);
		child->name = parent->name;
		if (fork->pid != fork->ppid)
			memcpy(child->space->file_at, parent->space->file_at, sizeof(u32) * PAGES);
	} else if (type == PERF_RECORD_KSYMBOL) {
		reader->names ^= event->ksymbol.addr;
	}
}

static int by_time(const void *left, const void *right)
{
	const struct queued *a = left, *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static void flush(struct reader *reader, u64 until)
{
	size_t nr = 0;

	qsort(reader->pending, reader->nr_pending, sizeof(struct queued), by_time);
	for (; nr < reader->nr_pending && reader->pending[nr].time <= until; nr++) {
		read_record(reader, reader->pending[nr].event);
		reader->flushed = reader->pending[nr].time;
		free(reader->pending[nr].event);
	}
	reader->nr_pending -= nr;
	memmove(reader->pending, reader->pending + nr, reader->nr_pending * sizeof(struct queued));
}

static int on_record(void *ctx, const union perf_event *event)
{
	struct reader *reader = ctx;
	struct queued *queued = &reader->pending[reader->nr_pending];

	if (event->header.type == PERF_RECORD_FINISHED_ROUND) {
		flush(reader, reader->next_flush);
		reader->next_flush = reader->latest;
		return 0;
	}
	CHECK(++reader->nr_pending < ARRAY_SIZE(reader->pending));
	queued->time = layout__origin(reader->layout, event)->time;
	queued->order = reader->nr_read++;
	queued->event = malloc(sizeof(*event));
	memcpy(queued->event, event, event->header.size);
	CHECK(queued->time >= reader->flushed);
	reader->latest = max(reader->latest, queued->time);
	return 0;
}

static bool as_it_is(void *ctx __maybe_unused, const struct map_note *note __maybe_unused,
		     struct perf_record_mmap2 *record __maybe_unused)
{
	return true;
}

/* Returns the reader's kernel symbols, as the bits of their addresses. */
static u64 read_snapshot(struct rig *rig, struct snapshot *snap, u64 nr_samples)
{
	static const struct replay_ops ops = { .record = on_record, .describe = as_it_is };
	static struct reader reader;

	memset(&reader, 0, sizeof(reader));
	reader.layout = &rig->store.history.layout;
	CHECK_EQ(view__replay(&snap->view, reader.layout, &ops, &reader), 0);
	flush(&reader, (u64)-1);
	CHECK_EQ(reader.nr_samples, nr_samples);
	CHECK_EQ(view__counts(&snap->view, reader.layout).samples, nr_samples);
	for (int tid = 0; tid < TIDS; tid++)
		set_thread(&reader.threads[tid], 0, 0, NULL);
	return reader.names;
}

#define TAKES 20

UNIT_TEST(every_sample_resolves_as_it_was)
{
	struct thread_model threads[TIDS] = {};
	u64 expected[TAKES];
	struct rig rig;

	rig__init(&rig, 256 << 20, 300 * MS, TAKES, QUEUE_FULL__REFUSE);
	exec(&rig, threads, 1, 1);
	for (int take = 0; take < TAKES; take++) {
		u64 start, before;

		for (u32 i = 20000 + unit__random(20000); i; i--)
			step(&rig, threads);
		memory_store__age(&rig.store, rig.now);

		start = ++rig.now;
		before = rig.store.history.total.samples;
		while (rig.now < start + 299 * MS)
			step(&rig, threads);
		rig.now = start + 300 * MS;
		expected[take] = rig.store.history.total.samples - before;
		CHECK(expected[take] > 5000 && rig__take(&rig));
	}

	/* Only now, when the machine has long moved on. */
	for (int take = 0; take < TAKES; take++)
		read_snapshot(&rig, snapshot_queue__find(&rig.store.queue, take + 1),
			      expected[take]);
	for (int tid = 0; tid < TIDS; tid++)
		set_thread(&threads[tid], 0, 0, NULL);
	rig__exit(&rig);
}

#define WIDE_PAGES 20000

/* One process's reader, which follows the file's order. */
struct wide_reader {
	u32	file_at[WIDE_PAGES];
	u64	nr_maps, nr_samples, nr_unknown;
};

#define ANONYMOUS 1

static int read_wide(void *ctx, const union perf_event *event)
{
	const struct rig_sample *sample = (const void *)event;
	const struct perf_record_mmap2 *map = &event->mmap2;
	struct wide_reader *reader = ctx;

	if (event->header.type == PERF_RECORD_MMAP2) {
		u32 file = strcmp(map->filename, "//anon") ? map->ino : ANONYMOUS;

		for (u64 i = 0; i < map->len; i++)
			reader->file_at[map->start + i] = file;
		reader->nr_maps++;
	} else if (event->header.type == PERF_RECORD_SAMPLE) {
		u32 file = reader->file_at[sample->ip];

		CHECK(!file || file == ~sample->truth);
		reader->nr_unknown += !file;
		reader->nr_samples++;
	}
	return 0;
}

/* Far more mappings than the cap has room for, some anonymous and many over older ones. */
UNIT_TEST(a_crowded_process_gets_no_wrong_mapping)
{
	static const struct replay_ops ops = { .record = read_wide, .describe = as_it_is };
	static struct wide_reader reader;
	static u32 truth[WIDE_PAGES];
	struct rig rig;

	rig__init(&rig, 8 << 20, SEC, 8, QUEUE_FULL__DUMP);
	rig__comm(&rig, 1, 1, 1, true);
	for (u32 i = 0; i < 200000; i++) {
		u32 len = 1 + unit__random(4), start = 1 + unit__random(WIDE_PAGES - len);
		u32 file = unit__random(3) ? 2 + i : ANONYMOUS, ip = unit__random(WIDE_PAGES);

		rig__mmap(&rig, 1, 1, start, len, file == ANONYMOUS ? 0 : file);
		while (len--)
			truth[start + len] = file;
		/* Inverted, or it would look like an address. */
		if (i % 40 == 0 && truth[ip])
			rig__sample(&rig, 1, 1, ip, ~(u64)truth[ip]);
	}
	CHECK_EQ(view__replay(&rig__take(&rig)->view, &rig.store.history.layout, &ops, &reader), 0);
	CHECK_EQ(reader.nr_samples, rig.store.history.total.samples);
	CHECK(reader.nr_unknown && reader.nr_unknown < reader.nr_samples);
	CHECK_EQ(reader.nr_unknown, rig.store.lost.task_updates);
	CHECK(reader.nr_maps <= reader.nr_samples + 1000);
	rig__exit(&rig);
}

UNIT_TEST(kernel_symbols_outlive_the_window)
{
	struct snapshot *snap;
	struct rig rig;

	rig__init(&rig, 8 << 20, SEC, 8, QUEUE_FULL__DUMP);
	rig__ksymbol(&rig, 1, false);
	rig__ksymbol(&rig, 2, false);
	rig__run(&rig, 2 * SEC, 0);
	rig__ksymbol(&rig, 2, true);
	rig__ksymbol(&rig, 4, false);
	rig__run(&rig, 900 * MS, 0);
	rig__ksymbol(&rig, 8, false);
	rig__run(&rig, 900 * MS, 0);
	snap = rig__take(&rig);
	rig__ksymbol(&rig, 1, true);
	CHECK_EQ(read_snapshot(&rig, snap, 0), 1 | 4 | 8);
	rig__exit(&rig);
}
