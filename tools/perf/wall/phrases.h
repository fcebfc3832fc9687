/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the parts of perf wall report's sentences to stdout. */
#ifndef __PERF_WALL_PHRASES_H
#define __PERF_WALL_PHRASES_H

#include "wall/rows.h"

/* Its name, with its id or with how many it stands for. */
void wall__say_thread(const struct wall_thread *thread);
/* What a thread was doing, where, and because of whom. It names the row's leaf and its caller. */
void wall__say_cause(const struct wall_row *row);
/* The same with several callers, for the thread at the end of a path. */
void wall__say_path(const struct wall_row *row);
/* A line with the callers beyond those of wall__say_cause(), if it has any to add. */
void wall__say_callers(const struct wall_row *row, int indent);
/* A line for each frame, from the leaf. */
void wall__say_frames(const struct wall_stack *stack, int indent);

#endif /* __PERF_WALL_PHRASES_H */
