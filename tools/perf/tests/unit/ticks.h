/* SPDX-License-Identifier: GPL-2.0 */
/* A leader's ring, written as the kernel does. */
#ifndef __PERF_TESTS_UNIT_TICKS_H
#define __PERF_TESTS_UNIT_TICKS_H

#include <stdlib.h>
#include <string.h>
#include "stat/leader/aligner.h"

#define NR_EVENTS 3

struct sim_group {
	struct perf_event_mmap_page	page;
	char				*data;
	u64				size, nr_lost;
	struct aligner			aligner;
	/* The truth. */
	u64				ena, run, values[NR_EVENTS];
};

static inline void sim_group__init(struct sim_group *sim, size_t first_cell, u64 step, u64 size,
				   u64 start)
{
	*sim = (struct sim_group){ .data = malloc(size), .size = size };
	if (!sim->data || aligner__init(&sim->aligner, NR_EVENTS, step))
		abort();
	for (size_t i = 0; i < NR_EVENTS; i++)
		sim->aligner.members[i] = (struct aligner_member){ first_cell + i, .on = true };
	aligner__set_ring(&sim->aligner, &sim->page, sim->data, size);
	aligner__resume(&sim->aligner, start, true);
}

static inline void sim_group__exit(struct sim_group *sim)
{
	aligner__exit(&sim->aligner);
	free(sim->data);
}

static inline void sim_group__put(struct sim_group *sim, u32 type, const void *body, size_t size)
{
	struct perf_event_header header = { .type = type, .size = sizeof(header) + size };

	memcpy(sim->data + sim->page.data_head % sim->size, &header, sizeof(header));
	for (size_t i = 0; i < size; i += sizeof(u64))
		memcpy(sim->data + (sim->page.data_head + sizeof(header) + i) % sim->size,
		       (const char *)body + i, sizeof(u64));
	sim->page.data_head += header.size;
}

/* False if the ring is full. */
static inline bool sim_group__write(struct sim_group *sim, u32 type, const void *body, size_t size)
{
	u64 lost[2] = { 0, sim->nr_lost };
	u64 needed = sizeof(u64) + size + (sim->nr_lost ? sizeof(u64) + sizeof(lost) : 0);

	if (sim->page.data_head - sim->page.data_tail + needed >= sim->size) {
		sim->nr_lost++;
		return false;
	}
	if (sim->nr_lost)
		sim_group__put(sim, PERF_RECORD_LOST, lost, sizeof(lost));
	sim->nr_lost = 0;
	sim_group__put(sim, type, body, size);
	return true;
}

union sim_tick {
	struct tick	tick;
	u64		words[sizeof(struct tick) / sizeof(u64) + NR_EVENTS];
};

static inline union sim_tick sim_group__read(const struct sim_group *sim, u64 time)
{
	union sim_tick read = { .words = { time, NR_EVENTS + 1, sim->ena, sim->run } };

	memcpy(read.words + sizeof(struct tick) / sizeof(u64), sim->values, sizeof(sim->values));
	return read;
}

static inline bool sim_group__tick(struct sim_group *sim, u64 time)
{
	union sim_tick read = sim_group__read(sim, time);

	return sim_group__write(sim, PERF_RECORD_SAMPLE, &read, sizeof(read));
}

#endif /* __PERF_TESTS_UNIT_TICKS_H */
