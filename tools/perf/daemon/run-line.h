/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The value of a session's 'run =', as a list of words. Quoting is a shell's, with no
 * expansion. From perf's config syntax come comments after ';', the blanks \t and \n,
 * and double quotes around the whole value or its first options.
 */
#ifndef __PERF_DAEMON_RUN_LINE_H
#define __PERF_DAEMON_RUN_LINE_H

#include <stdbool.h>
#include <stdio.h>

/*
 * The value starts at @text, and ends at the first newline that is not escaped, or
 * at the NUL. Returns its words, with a NULL after the last, in one block for free();
 * *@end is then at that newline or NUL. Otherwise returns NULL with a *@problem.
 */
char **run_line__split(const char *text, const char **end, const char **problem);

/* Whether a word starts with @name. */
bool run_line__has_option(char **words, const char *name);
/* False if either is NULL. */
bool run_line__equal(char **a, char **b);
/* For people to read: quotes the words that have blanks, and puts '?' for what is unprintable. */
void run_line__print(char **words, FILE *out);

/* The length of the blanks at @text. No-break spaces count: text from a web page has them. */
size_t run_line__blanks(const char *text);

/* Whether the '#' or ';' at @at is between two characters of a word, as in run#1.data. */
bool run_line__cuts_word(const char *at, bool in_word);

#define RUN_LINE_CUT_WORD \
	"a '#' or ';' inside a word would cut the line short; quote the word, or put a space before a comment"

#endif /* __PERF_DAEMON_RUN_LINE_H */
