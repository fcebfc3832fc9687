/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of a sched_switch sample, which vary with the kernel. */
#ifndef __PERF_SCHED_PAYLOAD_H
#define __PERF_SCHED_PAYLOAD_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include "sched/switch.h"

#define PAYLOAD_MAX	252
#define PAYLOAD_FIELDS	8

struct evsel;

struct payload_format {
	u16	id, size;
	struct {
		u16	offset, size;
	} fields[PAYLOAD_FIELDS];
};

/* Of any tracepoint: its third byte has flags for a hard or soft interrupt, and an NMI. */
static inline bool payload__in_interrupt(const void *payload)
{
	return ((const u8 *)payload)[2] & (0x08 | 0x10 | 0x40);
}

/* False if the tracepoint is not as we know it. */
bool payload_format__init(struct payload_format *format, struct evsel *evsel);
void payload__parse(const struct payload_format *format, const void *payload,
		    struct task_switch *change);
/* Fills format->size bytes. */
void payload__make(const struct payload_format *format, const struct task_switch *change,
		   void *payload);

#endif /* __PERF_SCHED_PAYLOAD_H */
