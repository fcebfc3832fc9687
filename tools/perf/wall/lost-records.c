// SPDX-License-Identifier: GPL-2.0
#include "wall/alloc.h"
#include "wall/lost-records.h"

struct ring_state {
	struct ring_times	times;
	/* By its LOST records, and by the final count. */
	u64			nr_lost, nr_lost_in_all;
};

static struct ring_state *ring_of(struct wall_lost *lost, int cpu, bool is_switch_in)
{
	long key = 2L * cpu + is_switch_in;

	return wall__or_exit(idmap__find_or_add(&lost->rings, key, sizeof(struct ring_state)));
}

void wall_lost__note_record(struct wall_lost *lost, int cpu, bool is_switch_in, u64 time)
{
	ring_times__add(&ring_of(lost, cpu, is_switch_in)->times, time);
}

void wall_lost__add(struct wall_lost *lost, int cpu, bool is_switch_in, u64 time, u64 nr)
{
	struct ring_state *ring = ring_of(lost, cpu, is_switch_in);
	/* Switches come at no usual period. With no CPU, nothing tells when the ring filled up. */
	struct gap gap = ring_times__gap(cpu < 0 ? (struct ring_times){} : ring->times, time, 0);

	ring->nr_lost += nr;
	lost->nr += nr;
	gap.cpu = cpu;
	wall__need_memory(gaps__add(&lost->gaps, gap));
}

void wall_lost__add_total(struct wall_lost *lost, int cpu, u64 nr)
{
	ring_of(lost, cpu, false)->nr_lost_in_all += nr;
}

/* A ring that has lost more than its LOST records say was full from its last record on. */
void wall_lost__finish(struct wall_lost *lost)
{
	const struct ring_state *no_cpu = ring_of(lost, ANY_CPU, false);
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&lost->rings), entry, bucket) {
		const struct ring_state *ring = entry->pvalue;
		u64 reported = ring->nr_lost + (ring == no_cpu ? 0 : no_cpu->nr_lost);
		struct gap gap = { ring->times.last, ~0ULL, .cpu = entry->key / 2 };

		if (ring->nr_lost_in_all <= reported)
			continue;
		lost->nr += ring->nr_lost_in_all - reported;
		wall__need_memory(gaps__add(&lost->gaps, gap));
	}
	gaps__sort(&lost->gaps);
}
