/* SPDX-License-Identifier: GPL-2.0 */
/* Reads and writes the payload of a sched_switch sample, whose layout varies with the kernel. */
#ifndef __PERF_SCHED_PAYLOAD_H
#define __PERF_SCHED_PAYLOAD_H

#include <linux/types.h>
#include <stdbool.h>
#include "sched/switch.h"

#define PAYLOAD_MAX	252
#define PAYLOAD_FIELDS	8

struct payload_field {
	u16	offset, size;
};

struct payload_format {
	/* The tracepoint's id, and the size of a payload with its padding. */
	u16	id, size;
	/* Of each field, or of its low half if it is wider than ours. */
	u16	offsets[PAYLOAD_FIELDS];
};

/* For any tracepoint: common_flags has bits for a hard interrupt, a soft one and an NMI. */
static inline bool payload__in_interrupt(const void *payload)
{
	return ((const u8 *)payload)[2] & (0x08 | 0x10 | 0x40);
}

/*
 * @find looks up a field of the tracepoint, and gives the size 0 if there is none.
 * Returns false if a field is missing or has a size that we do not know.
 */
bool payload_format__init(struct payload_format *format, u16 id,
			  struct payload_field (*find)(void *ctx, const char *name), void *ctx);
void payload__parse(const struct payload_format *format, const void *payload,
		    struct task_switch *change);
/* Fills format->size bytes. */
void payload__make(const struct payload_format *format, const struct task_switch *change,
		   void *payload);

#endif /* __PERF_SCHED_PAYLOAD_H */
