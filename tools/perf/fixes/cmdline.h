/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mainline's perf record stores only the path of perf as the file's command line. This gives
 * the header the arguments too; see patches/mainline/cmdline.cocci.
 */
#ifndef __PERF_FIXES_CMDLINE_H
#define __PERF_FIXES_CMDLINE_H

#include <linux/compiler.h>
#include "util/env.h"

/* Only its command line is set. It is weak so that the files with hooks share one. */
struct perf_env perf_invocation __weak;

/* A file that is rewritten, as by perf inject, keeps the command line that it has. */
static inline struct perf_env *perf_env__with_cmdline(struct perf_env *env)
{
	return env->nr_cmdline ? env : &perf_invocation;
}

#endif /* __PERF_FIXES_CMDLINE_H */
