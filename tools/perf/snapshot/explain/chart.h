/* SPDX-License-Identifier: GPL-2.0 */
/* Draws the busy CPUs over time, in ASCII so that any terminal or ticket can show it. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_CHART_H
#define __PERF_SNAPSHOT_EXPLAIN_CHART_H

#include "snapshot/explain/usage.h"

#define NO_SUBJECT UINT32_MAX

/*
 * Prints seven lines. The part of @subject, if there is one, is drawn with '#', and the rest with
 * ':'. Times are relative to @zero. Returns false if memory is short.
 */
bool chart__print(const struct usage *usage, u32 subject, u64 zero);

#endif /* __PERF_SNAPSHOT_EXPLAIN_CHART_H */
