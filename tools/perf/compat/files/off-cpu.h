/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the samples of a newer perf record --off-cpu. Their ordinary fields are zero or describe
 * the BPF program's context; the thread, the time off the CPU and the stack are in the raw data.
 */
#ifndef __PERF_COMPAT_FILES_OFF_CPU_H
#define __PERF_COMPAT_FILES_OFF_CPU_H

#include <stdbool.h>

struct evsel;
struct ip_callchain;
struct perf_sample;

bool evsel__is_raw_off_cpu(struct evsel *evsel);
/*
 * Fills in the fields of such an event's sample. @chain gets the stack, and must have the size of a
 * record. Returns 0, or -EFAULT if the sample is damaged.
 */
int off_cpu__unpack(struct perf_sample *sample, bool swap, struct ip_callchain *chain);

#endif /* __PERF_COMPAT_FILES_OFF_CPU_H */
