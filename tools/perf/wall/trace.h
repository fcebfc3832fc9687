/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes each span to a timeline. No viewer opens the millions of spans of a busy service, so
 * short ones that follow each other may become one.
 */
#ifndef __PERF_WALL_TRACE_H
#define __PERF_WALL_TRACE_H

#include <stdio.h>
#include "wall/selection.h"

/* Reads the file, and returns 0; or non-zero, after a message. */
int wall__write_trace(struct wall_selection *selection, FILE *out);

#endif /* __PERF_WALL_TRACE_H */
