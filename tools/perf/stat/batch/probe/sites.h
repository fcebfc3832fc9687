/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions to probe, each with its roles. */
#ifndef __PERF_STAT_BATCH_PROBE_SITES_H
#define __PERF_STAT_BATCH_PROBE_SITES_H

#include <linux/compiler.h>
#include "stat/batch/probe/binary.h"
#include "stat/batch/probe/program.h"

struct probe_site {
	char	*path;
	dev_t	device;
	ino_t	inode;
	/* In the file. Only a USDT probe may have a semaphore. */
	u64	offset, semaphore;
	u32	roles;
	bool	is_attached;
};

struct probe_sites {
	struct probe_site	*at;
	size_t			nr;
	/* Whether a call can end in code that has no probes, so that only its caller sees that. */
	bool			needs_callers;
	/* Whether the last function that was added has the kernel's return probe. */
	bool			has_return_probe;
};

/* An instruction that is there already gains the roles. Returns 0, or prints why not and -1. */
int probe_sites__add(struct probe_sites *sites, const struct binary *binary, u64 offset,
		     u64 semaphore, u32 roles);
void probe_sites__exit(struct probe_sites *sites);

/* Prints a line on stderr, and returns -1. */
__printf(1, 2) int probe__complain(const char *format, ...);

#endif /* __PERF_STAT_BATCH_PROBE_SITES_H */
