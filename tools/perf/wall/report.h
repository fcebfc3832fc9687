/* SPDX-License-Identifier: GPL-2.0 */
/* perf wall report, once its options are parsed, and the sums that an export needs too. */
#ifndef __PERF_WALL_REPORT_H
#define __PERF_WALL_REPORT_H

#include "wall/input.h"
#include "wall/sums.h"

/* Prints at most @most rows. The two are in text.c and json.c. */
typedef void wall_print_fn(const struct wall_sums *sums, size_t most);
wall_print_fn wall__print_text, wall__print_json;

/* These read the file, and return 0; or non-zero, after a message. */
int wall__report(struct wall_selection *selection, struct wall_question question,
		 wall_print_fn *print, size_t most);
/* @reader and @sums start as all zeroes. Exit the sums and then the reader, whatever it returns. */
int wall__sum_up(struct wall_reader *reader, struct wall_sums *sums,
		 struct wall_selection *selection, struct wall_question question);

struct json;

/* Adds the fields KIND_comm and KIND_tid. */
void wall__add_json_other(struct json *json, const char *kind, const struct wall_thread *other);

#endif /* __PERF_WALL_REPORT_H */
