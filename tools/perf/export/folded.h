/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folded stacks, which flame graph tools read. Each line has a stack's frames from the root,
 * with ';' between them, and then a space and a weight. Names must have no control characters.
 */
#ifndef __PERF_EXPORT_FOLDED_H
#define __PERF_EXPORT_FOLDED_H

#include <linux/types.h>
#include <stdio.h>
#include "util/strbuf.h"

/*
 * Appends the frame at @depth to @stack, where 0 starts a new stack. A ';' in @name becomes ':'.
 * Returns 0 or a negative errno.
 */
int folded__add_frame(struct strbuf *stack, int depth, const char *name);
/* Writes a line of the stack @root and then of @callees, unless NULL; nothing for a weight of 0. */
void folded__write(FILE *out, const char *root, const char *callees, u64 weight);

#endif /* __PERF_EXPORT_FOLDED_H */
