/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Chooses the sizes of perf record's rings and of the source events' rings: large enough for
 * bursts of switches, if that much can be locked in memory.
 */
#ifndef __PERF_SCHED_SWITCH_IN_RING_SIZES_H
#define __PERF_SCHED_SWITCH_IN_RING_SIZES_H

#include "sched/switch-in/internal.h"

/* Enlarges perf record's own rings, unless -m was given. @switches is the sched_switch event. */
void switch_in__size_rings(struct record_opts *opts, struct evsel *switches, bool in_memory);
/* Sets the size of the source's rings, and may lower that of perf record's. None is mapped yet. */
void switch_in__fit_rings(struct switch_in *switch_in, bool use_bpf);

#endif /* __PERF_SCHED_SWITCH_IN_RING_SIZES_H */
