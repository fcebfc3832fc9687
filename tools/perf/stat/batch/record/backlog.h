/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STAT_BATCH_RECORD_BACKLOG_H
#define __PERF_STAT_BATCH_RECORD_BACKLOG_H

#include <linux/types.h>

/* Gives the calling thread the best nice value that it may have. */
void batch_backlog__raise_priority(void);
/* The size of the shared memory without --batch-buffer. */
u64 batch_backlog__default_buffer(void);

#endif /* __PERF_STAT_BATCH_RECORD_BACKLOG_H */
