/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts the value of a 'run =' line into words. Needs only libc. */
#ifndef __PERF_DAEMON_RUN_LINE_H
#define __PERF_DAEMON_RUN_LINE_H

#include <stdbool.h>
#include <stddef.h>

/*
 * The value starts at @text, and ends at the first newline that is not escaped, or
 * at the NUL. Returns its words, with a NULL after the last, in one block for free();
 * *@end is then at that newline or NUL. Otherwise returns NULL with a *@problem.
 */
char **run_line__split(const char *text, const char **end, const char **problem);

/* The bytes of blanks at @text. Text pasted from a web page has no-break spaces. */
size_t run_line__blanks(const char *text);

/* Whether the '#' or ';' at @at is between two characters of a word, as in run#1.data. */
bool run_line__cuts_word(const char *at, bool in_word);

#define RUN_LINE_CUT_WORD \
	"a '#' or ';' inside a word would cut the line short; quote the word, or put a space before a comment"

#endif /* __PERF_DAEMON_RUN_LINE_H */
