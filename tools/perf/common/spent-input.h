/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives back the memory of the records that a session has delivered. perf maps the whole file, and
 * keeps all that it has decompressed, so its memory would grow with the length of a recording.
 * The tool must keep no pointer into a record.
 */
#ifndef __PERF_COMMON_SPENT_INPUT_H
#define __PERF_COMMON_SPENT_INPUT_H

#include <linux/types.h>

struct perf_session;

/* All zeroes at the start of a reading. */
struct spent_input {
	/* How much of the mapped file has been given back. */
	u64	nr_released;
};

/* Call at the end of each round, after its flush. */
void spent_input__release(struct spent_input *spent, struct perf_session *session);

#endif /* __PERF_COMMON_SPENT_INPUT_H */
