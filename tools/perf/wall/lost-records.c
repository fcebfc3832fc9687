// SPDX-License-Identifier: GPL-2.0
/* Finds the gaps. A LOST record ends one, which began after its ring's previous record. */
#include <linux/kernel.h>
#include "common/hash.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/session.h"
#include "wall/reader.h"

static struct ring_history *ring_of(struct wall_reader *reader, int cpu, bool second_ring)
{
	long key = 2L * cpu + second_ring;
	struct ring_history *ring = idmap__find(&reader->rings, key);

	if (!ring) {
		ring = wall__zalloc(sizeof(*ring));
		wall__add(&reader->rings, (void *)key, ring);
	}
	return ring;
}

void wall_reader__note_record(struct wall_reader *reader, u64 time, int cpu, bool second_ring)
{
	struct ring_history *ring = ring_of(reader, cpu, second_ring);

	ring->before_last = ring->last;
	ring->last = time;
}

static int on_lost(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = container_of(tool, struct wall_reader, tool);
	int cpu = sample->cpu;
	struct ring_history *ring = ring_of(reader, cpu, (int)sample->pid == -1);

	ring->nr_lost += event->lost.lost;
	reader->input->nr_lost += event->lost.lost;
	/* The record that found room again is stamped first. Without CPUs, no ring is known. */
	wall_gaps__add(&reader->found_gaps, cpu < 0 ? 0 : ring->before_last, sample->time, cpu);
	return 0;
}

/* perf record's final count. If it is more than LOST records told, a ring stayed full. */
static int on_lost_samples(const struct perf_tool *tool, union perf_event *event,
			   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct wall_reader *reader = container_of(tool, struct wall_reader, tool);
	const struct perf_sample_id *id = evlist__id2sid(reader->session->evlist, sample->id);
	struct ring_history *ring = ring_of(reader, id ? id->cpu.cpu : -1, false);

	if (!(event->header.misc & PERF_RECORD_MISC_LOST_SAMPLES_BPF))
		ring->nr_lost_in_all += event->lost_samples.lost;
	return 0;
}

void wall_reader__set_loss_handlers(struct wall_reader *reader)
{
	reader->tool.lost = on_lost;
	reader->tool.lost_samples = on_lost_samples;
}

void wall_reader__find_last_gaps(struct wall_reader *reader)
{
	const struct ring_history *unplaced = ring_of(reader, -1, false);
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&reader->rings), entry, bucket) {
		const struct ring_history *ring = entry->pvalue;
		u64 told = ring->nr_lost + (ring == unplaced ? 0 : unplaced->nr_lost);

		if (ring->nr_lost_in_all <= told)
			continue;
		reader->input->nr_lost += ring->nr_lost_in_all - told;
		wall_gaps__add(&reader->found_gaps, ring->last, UINT64_MAX, entry->key / 2);
	}
}
