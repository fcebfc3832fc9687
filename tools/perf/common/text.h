/* SPDX-License-Identifier: GPL-2.0 */
/* Reads text as people type it, and makes text from outside safe for terminals, JSON and CSV. */
#ifndef __PERF_COMMON_TEXT_H
#define __PERF_COMMON_TEXT_H

#include <stddef.h>

/* What people leave around a value. */
#define BLANKS " \t\r\n"

#define WORD_SIZE 64

struct strbuf;

/* Skips the blanks and the pair of quotes around *@text. Returns the length of what is inside. */
size_t text__unwrap(const char **text);
/* Copies @text, unwrapped, to @word. Returns -EINVAL if it is empty or does not fit. */
int text__word(const char *text, char *word, size_t size);
/* The index of the unwrapped @text in @names, in any letter case, or -EINVAL. */
int text__choice(const char *text, const char *const *names, int nr_names);

/* The length of the printable UTF-8 character at @text, or 0. It ignores the locale. */
size_t text__printable_length(const char *text);
/* Puts '?' for each byte that is not part of such a character. */
void text__tame(char *text);
/* Writes @name with a '*' for each number, to @masked, which is as long. Returns that. */
char *text__mask_numbers(const char *name, char *masked);
/* The number of characters, for lining columns up. */
int text__width(const char *text);

/* Appends tamed text as one field. */
void text__add_csv(struct strbuf *out, const char *text, const char *separator);

/* What a spreadsheet would take for the start of a formula. */
#define CSV_FORMULA_START "=+-@"

#endif /* __PERF_COMMON_TEXT_H */
