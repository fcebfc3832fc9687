/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H
#define __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H

#include <linux/list.h>
#include <stdbool.h>
#include <time.h>
#include "snapshot/history/files.h"

/* Has each sampled binary looked at, and its symbols kept until a dump needs them. */
struct keeper {
	struct file_holder	holder;
	clockid_t		clock;
	/* Build ids are read either way. */
	bool			keep_symbols;

	/* Not handed to the workers yet. */
	struct list_head	new_binaries, releases;
	/* The symbols' part of the budget. */
	u64			charged;
	bool			running;
};

void keeper__init(struct keeper *keeper, clockid_t clock, bool keep_symbols);
/* With @unwind, the tables for unwinding are kept too. */
int keeper__start(struct keeper *keeper, unsigned long max_open, bool unwind);
void keeper__submit(struct keeper *keeper);
void keeper__exit(struct keeper *keeper);

#endif /* __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H */
