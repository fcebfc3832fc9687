/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_KEEPER_H
#define __PERF_SNAPSHOT_KEEPER_H

#include <linux/list.h>
#include <pthread.h>
#include <stdbool.h>
#include "snapshot/binaries/binary.h"
#include "snapshot/files.h"

/* Keeps the contents of mapped binaries within reach until a dump needs them. */
struct keeper {
	struct file_holder	holder;
	clockid_t		clock;
	/* Build ids are read either way. */
	bool			hold_open;

	/* The recorder's thread only: not handed over yet. */
	struct list_head	new_binaries, new_releases;

	/* Never held across I/O. */
	pthread_mutex_t		lock;
	pthread_cond_t		looked;
	struct list_head	pending, releases;
	bool			stop;

	/* The keeper's thread only. */
	struct list_head	binaries;
	unsigned long		nr_open, max_open;

	pthread_t		thread;
	bool			running;
};

void keeper__init(struct keeper *keeper, clockid_t clock, bool hold_open);
int keeper__start(struct keeper *keeper, unsigned long max_open);
void keeper__submit(struct keeper *keeper);
void keeper__exit(struct keeper *keeper);

/* For the dump thread. */
struct binary_facts keeper__facts(struct keeper *keeper, const struct binary *binary,
				  const struct timespec *deadline);
int keeper__open(struct keeper *keeper, const struct binary *binary,
		 struct file_version *version);

#endif /* __PERF_SNAPSHOT_KEEPER_H */
