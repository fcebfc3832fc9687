/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts a recording's lost records and collects its gaps, ring by ring. Each CPU has perf
 * record's own ring, and with --switch-in another for the switch-ins. A @cpu may be ANY_CPU.
 */
#ifndef __PERF_WALL_LOST_RECORDS_H
#define __PERF_WALL_LOST_RECORDS_H

#include "sched/gaps.h"
#include "util/hashmap.h"

struct wall_lost {
	/* Of struct ring_state, by twice the CPU, plus one for the ring of switch-ins. */
	struct hashmap	rings;
	struct gaps	gaps;
	u64		nr;
};

/* Each record that has a time goes to one of these: a LOST record to wall_lost__add(). */
void wall_lost__note_record(struct wall_lost *lost, int cpu, bool is_switch_in, u64 time);
void wall_lost__add(struct wall_lost *lost, int cpu, bool is_switch_in, u64 time, u64 nr);
/* For the kernel's count of all that an event has lost, which perf record writes at the end. */
void wall_lost__add_total(struct wall_lost *lost, int cpu, u64 nr);
/* Call after the last record. It adds the gaps that no LOST record ends, and sorts them all. */
void wall_lost__finish(struct wall_lost *lost);

#endif /* __PERF_WALL_LOST_RECORDS_H */
