/* SPDX-License-Identifier: GPL-2.0 */
/* perf wall report and perf wall export, once their options are parsed. They print to stdout. */
#ifndef __PERF_WALL_REPORT_H
#define __PERF_WALL_REPORT_H

#include "wall/input.h"
#include "wall/sums.h"

/* Prints at most @most rows. The three are in text.c, json.c and folded.c. */
typedef void wall_print_fn(const struct wall_sums *sums, size_t most);
wall_print_fn wall__print_text, wall__print_json;
/* Takes VIEW__STACK. */
wall_print_fn wall__print_folded;

/* These read the file, and return 0; or non-zero, after a message. */
int wall__report(struct wall_selection *selection, struct wall_question question,
		 wall_print_fn *print, size_t most);
int wall__print_trace(struct wall_selection *selection);

#endif /* __PERF_WALL_REPORT_H */
