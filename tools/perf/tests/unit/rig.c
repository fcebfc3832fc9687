// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdio.h>
#include <sys/mman.h>
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

/* History never looks inside one. */
struct binary {
	unsigned int refs;
};

static void bind_mapping(struct binary_binder *binder, struct mapping *map,
			 const struct process *process __maybe_unused, u64 time __maybe_unused)
{
	if (map->binary)
		return;
	map->binary = calloc(1, sizeof(*map->binary));
	if (!map->binary)
		abort();
	map->binary->refs = 1;
	container_of(binder, struct rig, binder)->nr_binaries++;
}

static void get_binary(struct binary *binary)
{
	binary->refs++;
}

static void put_binary(struct binary_binder *binder, struct binary *binary)
{
	if (--binary->refs)
		return;
	container_of(binder, struct rig, binder)->nr_binaries--;
	free(binary);
}

void rig__init(struct rig *rig, u64 memory, u64 window, unsigned int length, enum queue_full full)
{
	const struct store_config config = {
		.memory = memory, .window = window, .length = length, .when_full = full,
		.sample_type = RIG_SAMPLE_TYPE, .binder = &rig->binder, .crash = &rig->crash,
	};

	*rig = (struct rig){
		.binder = { .bind = bind_mapping, .get = get_binary, .put = put_binary },
		.now = 1000 * SEC,
	};
	memory_store__init(&rig->store, &config, rig->now);
}

void rig__exit(struct rig *rig)
{
	memory_store__exit(&rig->store);
	CHECK_EQ(budget__used(&rig->store.budget), 0);
	CHECK_EQ(rig->nr_binaries, 0);
	CHECK_EQ(rig->store.files.nr_evictable, 0);
}

struct snapshot *rig__take(struct rig *rig)
{
	const char *refusal;

	return snapshot_queue__take(&rig->store.queue, rig->now, false, &refusal);
}

static void deliver(struct rig *rig, const void *record)
{
	memory_store__add(&rig->store, record);
	CHECK(budget__used(&rig->store.budget) <= rig->store.budget.cap);
}

void rig__sample(struct rig *rig, u32 pid, u32 tid, u64 ip, u64 truth)
{
	struct rig_sample sample = {
		.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(sample) },
		.ip = ip, .from = { pid, tid, ++rig->now }, .truth = truth,
	};

	deliver(rig, &sample);
}

void rig__run(struct rig *rig, u64 duration, int per_ms)
{
	for (u64 ms = 1; ms <= duration / MS; ms++) {
		for (int i = 0; i < per_ms; i++)
			rig__sample(rig, 0, 0, 0, 0);
		rig->now += MS - per_ms;
		if (ms % 100 == 0)
			memory_store__age(&rig->store, rig->now);
	}
}

static union perf_event *blank(u32 type, u16 misc)
{
	static union perf_event event;

	memset(&event, 0, 256);
	event.header.type = type;
	event.header.misc = misc;
	return &event;
}

static void finish(struct rig *rig, union perf_event *event, size_t size, u32 pid, u32 tid)
{
	struct record_origin from = { pid, tid, ++rig->now };

	memcpy((char *)event + size, &from, sizeof(from));
	event->header.size = size + rig->store.history.layout.id_size;
	deliver(rig, event);
}

void rig__task(struct rig *rig, u32 type, u32 pid, u32 tid, u32 ppid, u32 ptid)
{
	union perf_event *event = blank(type, 0);

	event->fork.pid = pid;
	event->fork.tid = tid;
	event->fork.ppid = ppid;
	event->fork.ptid = ptid;
	finish(rig, event, sizeof(event->fork), ppid, ptid);
}

void rig__comm(struct rig *rig, u32 pid, u32 tid, u32 name, bool exec)
{
	union perf_event *event = blank(PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0);

	event->comm.pid = pid;
	event->comm.tid = tid;
	snprintf(event->comm.comm, sizeof(event->comm.comm), "%u", name);
	finish(rig, event, sizeof(event->comm), pid, tid);
}

void rig__mmap(struct rig *rig, u32 pid, u32 tid, u64 start, u64 len, u64 ino)
{
	union perf_event *event = blank(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);

	event->mmap2.pid = pid;
	event->mmap2.tid = tid;
	event->mmap2.start = start;
	event->mmap2.len = len;
	event->mmap2.ino = ino;
	event->mmap2.prot = PROT_EXEC;
	if (ino)
		snprintf(event->mmap2.filename, 16, "/lib/%u", (u32)ino);
	else
		snprintf(event->mmap2.filename, 16, "//anon");
	finish(rig, event, offsetof(struct perf_record_mmap2, filename) + 16, pid, tid);
}

void rig__ksymbol(struct rig *rig, u64 addr, bool gone)
{
	union perf_event *event = blank(PERF_RECORD_KSYMBOL, 0);

	event->ksymbol.addr = addr;
	event->ksymbol.flags = gone ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0;
	finish(rig, event, offsetof(struct perf_record_ksymbol, name) + 8, 0, 0);
}

void rig__lost(struct rig *rig, u64 count)
{
	union perf_event *event = blank(PERF_RECORD_LOST, 0);

	event->lost.lost = count;
	finish(rig, event, sizeof(event->lost), 0, 0);
}
