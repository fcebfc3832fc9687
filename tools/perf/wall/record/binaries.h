/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the unwinding tables of the target's binaries. It goes through /proc, which reaches a file
 * that is in a container or has been replaced. Each is read on a thread of its own, so that a hung
 * file system costs only the stacks through its binaries.
 */
#ifndef __PERF_WALL_RECORD_BINARIES_H
#define __PERF_WALL_RECORD_BINARIES_H

#include "unwind/binary.h"
#include "util/hashmap.h"

#define MAX_SLOW_READS 16

struct perf_record_mmap2;

struct binaries {
	struct code_source	source;
	/* The owner sets this to the thread whose stack is being unwound. */
	int			tid;
	/* A copy of our own vDSO, or 0 until one is needed. */
	int			vdso_fd;
	/* The reads that took too long to wait for. */
	struct table_read	*slow[MAX_SLOW_READS];
	/* By dso, since the last tick: the tid that could not reach it; that it was mapped. */
	struct hashmap		failed, mapped;
};

void binaries__init(struct binaries *binaries);
void binaries__exit(struct binaries *binaries);
void binaries__tick(struct binaries *binaries);
/*
 * Renames a mapping of the vDSO to a file that has its code. perf would open the process's program
 * to learn which vDSO it has, and keep that open.
 */
void binaries__rename_vdso(struct binaries *binaries, struct perf_record_mmap2 *mapping);
/* A process has just mapped it. It may have been overwritten since its tables were read. */
void binaries__note_mapping(struct binaries *binaries, struct dso *dso);

#endif /* __PERF_WALL_RECORD_BINARIES_H */
