// SPDX-License-Identifier: GPL-2.0
/*
 * Makes samples of the target's own sched_switch event out of the switches to it.
 * They must be of that one event, as perf sched keeps each event's times apart.
 */
#include <errno.h>
#include <internal/evlist.h>
#include <internal/xyarray.h>
#include <linux/ring_buffer.h>
#include <linux/time64.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include "switch-in/hooks.h"
#include "switch-in/tap.h"
#include "util/branch.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/synthetic-events.h"

#define FIRST_PID_NAMESPACE	0xeffffffcU
/* A marker is written within microseconds of its switch, unless a VM's host steps in. */
#define MAX_MARKER_DELAY	(10ULL * NSEC_PER_MSEC)
#define RECORD_MAX		1024

/* The last switch on a CPU, until the markers have said what it was. */
struct candidate {
	bool			is_pending;
	u32			pid, tid;
	u64			time;
	struct task_switch	change;
	u64			nr_lost;
};

struct switch_in {
	enum switch_in_mode	mode;
	struct evsel		*outs;
	struct payload_format	format;
	struct switch_tap	tap;
	struct candidate	*candidates;
	/* Else a marker's tid is not the one that the tracepoint has. */
	bool			sees_real_tids;
};

union record {
	struct perf_event_header	header;
	struct perf_record_lost		lost;
	struct tap_sample		sample;
	struct tap_marker		marker;
	u64				words[RECORD_MAX / sizeof(u64)];
};

int switch_in__new(struct switch_in **result, enum switch_in_mode mode, struct record_opts *opts,
		   struct evlist *evlist, bool in_memory)
{
	struct evsel *outs = mode ? switch_in__configure(opts, evlist, in_memory) : NULL;
	struct switch_in *switch_in;
	struct stat namespace;

	if (!outs)
		return mode ? -EINVAL : 0;
	switch_in = calloc(1, sizeof(*switch_in));
	if (!switch_in)
		return -ENOMEM;
	*result = switch_in;
	switch_in->mode = mode;
	switch_in->outs = outs;
	switch_in->sees_real_tids = stat("/proc/self/ns/pid", &namespace) ||
				    namespace.st_ino == FIRST_PID_NAMESPACE;
	if (payload_format__init(&switch_in->format, outs))
		return 0;
	pr_err("--switch-in does not know this kernel's format of sched:sched_switch\n");
	return -EINVAL;
}

void switch_in__delete(struct switch_in *switch_in)
{
	if (!switch_in)
		return;
	switch_in->outs->evlist->toggled = NULL;
	switch_tap__close(&switch_in->tap);
	free(switch_in->candidates);
	free(switch_in);
}

static void follow_toggle(void *arg)
{
	struct switch_in *switch_in = arg;

	switch_tap__set_enabled(&switch_in->tap, !evsel__leader(switch_in->outs)->disabled);
}

static int open_tap(struct switch_in *switch_in)
{
	enum switch_in_mode mode = switch_in->mode;
	int err = switch_tap__open(&switch_in->tap, switch_in->outs);

	if (err)
		return err;
	err = switch_tap__connect(&switch_in->tap, switch_in->outs, mode != SWITCH_IN__PERF);
	if (!err || mode != SWITCH_IN__ANY)
		return err;
	err = switch_tap__connect(&switch_in->tap, switch_in->outs, false);
	if (!err)
		pr_warning("--switch-in cannot use BPF here, so perf filters all switches itself.\n");
	return err;
}

static int watch_rings(struct switch_in *switch_in)
{
	struct evlist *evlist = switch_in->outs->evlist;

	for (int i = 0; i < switch_in->tap.nr_cpus; i++) {
		if (perf_evlist__add_pollfd(&evlist->core, switch_in->tap.cpus[i].fd, NULL, POLLIN,
					    fdarray_flag__nonfilterable |
					    fdarray_flag__non_perf_event) < 0)
			return -ENOMEM;
	}
	return 0;
}

int switch_in__open(struct switch_in *switch_in)
{
	struct evlist *evlist;
	int err;

	if (!switch_in)
		return 0;
	evlist = switch_in->outs->evlist;
	err = open_tap(switch_in) ?: watch_rings(switch_in);
	switch_in->candidates = calloc(switch_in->tap.nr_cpus + 1, sizeof(*switch_in->candidates));
	err = err ?: switch_in->candidates ? 0 : -ENOMEM;

	if (err == -EOPNOTSUPP && switch_in->mode == SWITCH_IN__BPF)
		pr_err("--switch-in=bpf needs BPF and BTF in perf and in Linux 5.18 or later; -v says more.\n");
	else if (err == -EACCES)
		switch_in__explain_privilege();
	else if (err)
		pr_err("--switch-in cannot open its events: %s%s\n", strerror(-err),
		       err == -EMFILE ? "; raise ulimit -n" : err == -EPERM ? "; raise ulimit -l" : "");
	if (err)
		return err;

	evlist->toggled = follow_toggle;
	evlist->toggled_arg = switch_in;
	/* Nothing tells us of the exec, but until then there are no markers. */
	switch_tap__set_enabled(&switch_in->tap,
				evsel__leader(switch_in->outs)->core.attr.enable_on_exec);
	return 0;
}

int switch_in__nr_rings(const struct switch_in *switch_in)
{
	return switch_in ? switch_in->tap.nr_cpus : 0;
}

/* Any of the event's ids will do, but a reader may take the CPU from it. */
static struct perf_sample origin_of(const struct switch_in *switch_in, int cpu, u64 time)
{
	const struct perf_evsel *outs = &switch_in->outs->core;
	int index = perf_cpu_map__idx(outs->cpus, (struct perf_cpu){ cpu });
	const struct perf_sample_id *sid = NULL;

	if (outs->sample_id)
		sid = xyarray__entry(outs->sample_id, max(index, 0), 0);
	return (struct perf_sample){
		.id = sid ? sid->id : 0, .stream_id = sid ? sid->id : 0, .cpu = cpu, .time = time,
	};
}

/* The stack, registers and address at that moment were the other task's, so it has none. */
static void make_sample(const struct switch_in *switch_in, int cpu, const struct candidate *from,
			union record *record)
{
	const struct perf_event_attr *attr = &switch_in->outs->core.attr;
	struct perf_sample sample = origin_of(switch_in, cpu, from->time);
	struct branch_stack no_branches = {};
	struct ip_callchain no_frames = {};
	char payload[PAYLOAD_MAX];

	payload__make(&switch_in->format, &from->change, payload);
	sample.pid = from->pid;
	sample.tid = from->tid;
	sample.period = 1;
	sample.raw_data = payload;
	sample.raw_size = switch_in->format.size;
	sample.callchain = &no_frames;
	sample.branch_stack = &no_branches;
	sample.data_src = PERF_MEM_DATA_SRC_NONE;
	record->header = (struct perf_event_header){
		.type = PERF_RECORD_SAMPLE, .misc = PERF_RECORD_MISC_KERNEL,
		.size = perf_event__sample_event_size(&sample, attr->sample_type, 0),
	};
	perf_event__synthesize_sample((void *)record, attr->sample_type, 0, &sample);
}

static bool pass_lost(struct switch_in *switch_in, int ring, u64 nr, u64 time, switch_in_fn *take,
		      void *ctx)
{
	struct perf_sample sample = origin_of(switch_in, switch_in->tap.cpus[ring].cpu, time);
	union record record = {
		.lost = { .header.type = PERF_RECORD_LOST, .id = sample.id, .lost = nr },
	};

	sample.pid = -1;
	sample.tid = -1;
	record.header.size = sizeof(record.lost) +
		perf_event__synthesize_id_sample((void *)(&record.lost + 1),
						 switch_in->outs->core.attr.sample_type, &sample);
	if (!take(ctx, ring, (void *)&record))
		return false;
	switch_in->candidates[ring].nr_lost += nr;
	return true;
}

static void note_candidate(const struct switch_in *switch_in, struct candidate *candidate,
			   const struct tap_sample *sample)
{
	candidate->pid = sample->pid;
	candidate->tid = sample->tid;
	candidate->time = sample->time;
	if (switch_in->tap.filter)
		memcpy(&candidate->change, sample->payload, sizeof(candidate->change));
	else
		payload__parse(&switch_in->format, sample->payload, &candidate->change);
}

/* While the source is disabled, the last sample may be of an older switch. */
static bool is_its_marker(const struct switch_in *switch_in, const struct candidate *candidate,
			  const struct tap_marker *marker)
{
	if (!candidate->is_pending || (marker->header.misc & PERF_RECORD_MISC_SWITCH_OUT))
		return false;
	return switch_in->sees_real_tids ? marker->tid == (u32)candidate->change.next_pid :
					   marker->time - candidate->time < MAX_MARKER_DELAY;
}

/*
 * A switch is a switch-in if the marker of its next thread follows at once. If the
 * previous thread's comes first, that thread has recorded the switch itself.
 */
static bool read_record(struct switch_in *switch_in, int ring, const union record *in,
			switch_in_fn *take, void *ctx)
{
	struct candidate *candidate = &switch_in->candidates[ring];
	const struct tap_marker *trailer = (const void *)in + in->header.size - sizeof(*trailer);
	union record out;

	if (in->header.type == PERF_RECORD_SAMPLE) {
		note_candidate(switch_in, candidate, &in->sample);
	} else if (in->header.type == PERF_RECORD_LOST) {
		if (!pass_lost(switch_in, ring, in->lost.lost, trailer->time, take, ctx))
			return false;
	} else if (in->header.type == PERF_RECORD_SWITCH &&
		   is_its_marker(switch_in, candidate, &in->marker)) {
		make_sample(switch_in, switch_in->tap.cpus[ring].cpu, candidate, &out);
		if (!take(ctx, ring, (void *)&out))
			return false;
	}
	candidate->is_pending = in->header.type == PERF_RECORD_SAMPLE;
	return true;
}

static void drain_ring(struct switch_in *switch_in, int ring, switch_in_fn *take, void *ctx)
{
	struct perf_event_mmap_page *page = switch_in->tap.cpus[ring].ring.base;
	const char *data = (const char *)page + page->data_offset;
	u64 head = ring_buffer_read_head(page), tail = page->data_tail;
	size_t mask = switch_in->tap.ring_size - 1;

	while (tail != head) {
		const union record *record = (const void *)(data + (tail & mask));
		size_t size = record->header.size, to_end = mask + 1 - (tail & mask);
		union record whole;

		if (size > to_end) {
			memcpy(mempcpy(&whole, record, to_end), data, size - to_end);
			record = &whole;
		}
		if (!read_record(switch_in, ring, record, take, ctx))
			break;
		tail += size;
	}
	ring_buffer_write_tail(page, tail);
}

void switch_in__drain(struct switch_in *switch_in, bool last, switch_in_fn *take, void *ctx)
{
	for (int ring = 0; ring < switch_in__nr_rings(switch_in); ring++) {
		const struct candidate *candidate = &switch_in->candidates[ring];
		u64 nr_lost;

		drain_ring(switch_in, ring, take, ctx);
		/* The kernel writes LOST only with the next record, and there may be none. */
		nr_lost = last ? tap_cpu__nr_lost(&switch_in->tap.cpus[ring]) : 0;
		if (nr_lost > candidate->nr_lost)
			pass_lost(switch_in, ring, nr_lost - candidate->nr_lost, candidate->time, take,
				  ctx);
	}
}
