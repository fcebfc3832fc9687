/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Measures what an empty batch costs over a control fd. The main thread serves a private
 * pair of pipes, while another thread plays a client that does nothing between its commands.
 */
#ifndef __PERF_STAT_BATCH_RECORD_CALIBRATE_H
#define __PERF_STAT_BATCH_RECORD_CALIBRATE_H

#include "stat/batch/record/commands.h"

/* @commands must be installed in @control, which is not yet running. 0 or a negative errno. */
int batch__calibrate(struct batch_commands *commands, struct stat_control *control);

#endif /* __PERF_STAT_BATCH_RECORD_CALIBRATE_H */
