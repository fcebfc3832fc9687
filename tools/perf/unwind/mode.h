/* SPDX-License-Identifier: GPL-2.0 */
/* For a command whose stacks are unwound deep within perf, where no argument can reach. */
#ifndef __PERF_UNWIND_MODE_H
#define __PERF_UNWIND_MODE_H

#include <stdbool.h>

/* Lets the walk go on through generated code, where perf's own unwinder stops. */
extern bool unwind_follows_jit;
/* Whether the last walk ended short of the outermost frame. */
extern __thread bool unwind_was_cut;

#endif /* __PERF_UNWIND_MODE_H */
