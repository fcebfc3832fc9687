/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells whether the kernel's return probe is safe on a function. It is quick, but replaces the
 * return address, so nothing may unwind or leave the stack during the call.
 */
#ifndef __PERF_STAT_BATCH_PROBE_CONTAINED_H
#define __PERF_STAT_BATCH_PROBE_CONTAINED_H

#include "stat/batch/probe/binary.h"

/* Whether all code that the function at @entry can reach is known, and does neither. */
bool binary__is_contained(const struct binary *binary, u64 entry);

#endif /* __PERF_STAT_BATCH_PROBE_CONTAINED_H */
