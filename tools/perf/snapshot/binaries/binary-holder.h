/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H
#define __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H

#include <linux/list.h>
#include <stdbool.h>
#include <time.h>
#include "snapshot/history/files.h"

/* Has each sampled binary looked at, and its symbols kept until a dump needs them. */
struct binary_holder {
	struct binary_binder	binder;
	clockid_t		clock;
	/* Build ids are read either way. */
	bool			keep_symbols;

	/* Not handed to the workers yet. */
	struct list_head	new_binaries, releases;
	/* The symbols' part of the budget. */
	u64			charged;
	bool			running;
};

void binary_holder__init(struct binary_holder *holder, clockid_t clock, bool keep_symbols);
/* With @unwind, the tables for unwinding are kept too. */
int binary_holder__start(struct binary_holder *holder, unsigned long max_open, bool unwind);
void binary_holder__submit(struct binary_holder *holder);
void binary_holder__exit(struct binary_holder *holder);

#endif /* __PERF_SNAPSHOT_BINARIES_BINARY_HOLDER_H */
