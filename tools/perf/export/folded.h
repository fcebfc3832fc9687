/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Folded stacks, which flame graph tools read. Each line has a stack's frames from the root,
 * with ';' between them, and then a space and a weight. Names must have no control characters.
 */
#ifndef __PERF_EXPORT_FOLDED_H
#define __PERF_EXPORT_FOLDED_H

#include <stdio.h>
#include "export/profile.h"
#include "util/strbuf.h"

/* All of these return 0 or a negative errno. */

/* Appends the frame at @depth to @text, where 0 starts a new stack. A ';' in @name becomes ':'. */
int folded__add_frame(struct strbuf *text, int depth, const char *name);
/* Makes @text the whole of @stack. */
int folded__set_stack(struct strbuf *text, const struct profile *profile,
		      struct profile_stack stack);
/* Times are in microseconds. A stack whose weight is rounded to 0 gets no line. */
int folded__write(FILE *out, const struct profile *profile);

#endif /* __PERF_EXPORT_FOLDED_H */
