/* SPDX-License-Identifier: GPL-2.0 */
/* The logs of generated code in a dead recorder's store. Each says for which samples it is. */
#ifndef __PERF_SNAPSHOT_RECOVER_JIT_LOGS_H
#define __PERF_SNAPSHOT_RECOVER_JIT_LOGS_H

#include "snapshot/jit/log.h"

struct found_jit_logs {
	/* For the dumps. */
	struct jit_logs	logs;
	/* The store's folder. */
	int		dir_fd;
};

/* Returns false if some log is damaged. A dump still uses what is whole in it. */
bool found_jit_logs__init(struct found_jit_logs *found, int dir_fd);

#endif /* __PERF_SNAPSHOT_RECOVER_JIT_LOGS_H */
