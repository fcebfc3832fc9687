/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fast path for whole rows of CSV. Most of a line is the same in every row, so perf's own code
 * prints some made-up rows, from which this learns the lines and their fixed text. It is used
 * only if it then prints those rows exactly as perf did: not with metrics, other than the rates
 * over a clock that some versions of perf add by themselves.
 */
#ifndef __PERF_STAT_LEADER_CSV_LINES_H
#define __PERF_STAT_LEADER_CSV_LINES_H

#include "stat/rows.h"

struct csv_lines;

/* A row must be loaded, and is overwritten. Returns NULL if the rows are left to perf's code. */
struct csv_lines *csv_lines__new(struct stat_rows *rows);
void csv_lines__delete(struct csv_lines *csv);
/* The text of the events' lines, until the next call; NULL if a number is too large. */
const char *csv_lines__format(struct csv_lines *csv, u64 time, size_t *len);

#endif /* __PERF_STAT_LEADER_CSV_LINES_H */
