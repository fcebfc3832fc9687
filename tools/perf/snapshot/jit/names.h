/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Works out from a log which name an address had at a time. It gives a name only if all the code
 * that can have been there has that name. It makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_JIT_NAMES_H
#define __PERF_SNAPSHOT_JIT_NAMES_H

#include <linux/rbtree.h>
#include "snapshot/jit/log.h"

/* One function at one place. It points into the log. */
struct jit_function {
	struct rb_node		node;
	const struct jit_record	*record;
	/* Empty if it is unknown. */
	const char		*name;
	/* From when it is certainly gone, or NEVER. */
	u64			gone;
};

/* In the log's order. */
struct jit_functions {
	struct jit_function	*all;
	size_t			nr;
};

/* Addresses in rising order, each once. */
struct jit_addresses {
	u64	*all;
	size_t	nr;
};

/* The index of the first one that is not below @address. */
size_t jit_addresses__from(const struct jit_addresses *addresses, u64 address);

/*
 * Finds the log's functions; given @wanted, perhaps only those that have one of these addresses.
 * Returns 0 or -ENOMEM. The caller frees @functions->all.
 */
int jit_functions__read(struct jit_functions *functions, const struct jit_log *log,
			const struct jit_addresses *wanted);

struct jit_names {
	const struct jit_log	*log;
	struct jit_functions	functions;
	/* For each address, a list of the functions that have had it. */
	struct jit_history	*histories;
	struct jit_link		*links;
	size_t			nr_links, capacity;
};

/*
 * Prepares for questions about @addresses from the time @since on. Returns 0, -ENOMEM, or -E2BIG
 * if too many functions overlap. Call jit_names__exit() whatever it returns.
 */
int jit_names__init(struct jit_names *names, const struct jit_log *log,
		    const struct jit_addresses *addresses, u64 since);
void jit_names__exit(struct jit_names *names);
/*
 * The function that had the address with that @index at @time, or NULL. In that case it sets
 * @doubt if the log has a name that may be the right one. It is fastest for rising times.
 */
const struct jit_function *jit_names__find(struct jit_names *names, size_t index, u64 time,
					   bool *doubt);

#endif /* __PERF_SNAPSHOT_JIT_NAMES_H */
