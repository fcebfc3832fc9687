/* SPDX-License-Identifier: GPL-2.0 */
/* Prints an explanation: for a person on one screen of 80 by 24, or as JSON Lines. */
#ifndef __PERF_SNAPSHOT_EXPLAIN_SCREEN_H
#define __PERF_SNAPSHOT_EXPLAIN_SCREEN_H

#include "snapshot/explain/reader.h"
#include "snapshot/explain/verdict.h"
#include "snapshot/explain/waits.h"

struct explanation {
	struct explain_input	input;
	struct verdict		verdict;
	struct waiters		waiters;
};

/* Returns false if memory is short. */
bool explanation__print(const struct explanation *explanation);
void explanation__print_json(const struct explanation *explanation);

#endif /* __PERF_SNAPSHOT_EXPLAIN_SCREEN_H */
