/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints a call chain in perf script's default form, byte for byte as perf does. perf makes
 * eight calls of fprintf() for each frame, which take longer than unwinding it.
 */
#ifndef __PERF_UNWIND_PRINT_H
#define __PERF_UNWIND_PRINT_H

#include <stdbool.h>
#include <stdio.h>

struct callchain_cursor;
struct strlist;

/* Whether these arguments of sample__fprintf_callchain() ask for that form. */
bool callchain__is_plain(int left_alignment, unsigned int print_opts, struct strlist *stop_list);
/* Returns the number of bytes. */
int callchain__print_plain(struct callchain_cursor *cursor, unsigned int print_opts, FILE *fp);

#endif /* __PERF_UNWIND_PRINT_H */
