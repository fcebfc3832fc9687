// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <linux/string.h>
#include <stdlib.h>
#include "common/text.h"
#include "daemon/run-line.h"

#define NO_BREAK_SPACE "\xc2\xa0"

struct splitter {
	const char	*in;
	/* The quote that closes the whole value, if there is one. */
	const char	*wrapped_to;
	/* Where the next word's pointer goes, and where its next character does. */
	char		**word, *out;
	bool		in_word;
};

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool ends_line(char c)
{
	return !c || c == '\n';
}

size_t run_line__blanks(const char *text)
{
	for (size_t len = 0;; len += strlen(NO_BREAK_SPACE)) {
		len += strspn(text + len, " \t\r\v\f");
		if (!strstarts(text + len, NO_BREAK_SPACE))
			return len;
	}
}

bool run_line__cuts_word(const char *at, bool in_word)
{
	return in_word && !ends_line(at[1]) && !run_line__blanks(at + 1);
}

static void start_word(struct splitter *s)
{
	if (!s->in_word)
		*s->word++ = s->out;
	s->in_word = true;
}

static void put(struct splitter *s, char c)
{
	start_word(s);
	*s->out++ = c;
}

static void end_word(struct splitter *s)
{
	if (s->in_word)
		*s->out++ = '\0';
	s->in_word = false;
}

/* Whether @at, within @quote, is a backslash that escapes the next character. */
static bool is_escape(const struct splitter *s, const char *at, char quote)
{
	if (*at != '\\')
		return false;
	if (quote == '"')
		return is_one_of(at[1], "\n\"\\$`");
	return is_one_of(at[1], s->wrapped_to ? "\n\"\\" : "\n");
}

static const char *find_closing(const struct splitter *s, const char *opening)
{
	for (const char *at = opening + 1; !ends_line(*at) && at != s->wrapped_to; at++) {
		if (*at == *opening)
			return at;
		at += is_escape(s, at, *opening);
	}
	return NULL;
}

/* The read_ functions return NULL, or what is wrong. */
static const char *read_quoted(struct splitter *s)
{
	const char *closing = find_closing(s, s->in);
	char quote = *s->in;

	if (!closing) {
		if (quote == '"')
			return "a double quote is not closed";
		if (!s->in_word || !isalnum((unsigned char)s->in[-1]))
			return "a single quote is not closed";
		/* After a letter or digit it is an apostrophe, as in don't. */
		put(s, *s->in++);
		return NULL;
	}

	start_word(s);
	for (s->in++; s->in < closing; s->in++) {
		s->in += is_escape(s, s->in, quote);
		if (*s->in != '\n')
			put(s, *s->in);
	}
	s->in++;
	return NULL;
}

static const char *read_escape(struct splitter *s)
{
	char c = *++s->in;

	if (!c)
		return NULL;
	/* Blanks after the backslash cannot be seen, and the next line would be lost. */
	if (c != '\n' && ends_line(s->in[run_line__blanks(s->in)]))
		return "there are blanks after the backslash that ends the line";
	s->in++;
	if (c == 't' || c == 'n')
		end_word(s);
	else if (c != '\n')
		put(s, c);
	return NULL;
}

static const char *read_words(struct splitter *s)
{
	const char *problem = NULL;

	while (!problem && !ends_line(*s->in) && s->in != s->wrapped_to) {
		if (is_one_of(*s->in, "#;") && !s->wrapped_to)
			return run_line__cuts_word(s->in, s->in_word) ? RUN_LINE_CUT_WORD : NULL;

		if (is_one_of(*s->in, "'\"")) {
			problem = read_quoted(s);
		} else if (*s->in == '\\') {
			problem = read_escape(s);
		} else if (run_line__blanks(s->in)) {
			end_word(s);
			s->in += run_line__blanks(s->in);
		} else {
			put(s, *s->in++);
		}
	}
	return problem;
}

/* Passes the opening double quote, if it is around the whole value or its first options. */
static void unwrap(struct splitter *s)
{
	const char *closing = *s->in == '"' ? find_closing(s, s->in) : NULL;
	const char *rest = closing ? closing + 1 + run_line__blanks(closing + 1) : NULL;

	if (rest && (s->in[1] == '-' || ends_line(*rest) || is_one_of(*rest, "#;"))) {
		s->wrapped_to = closing;
		s->in++;
	}
}

/* No less than the value's length. */
static size_t max_length(const char *text)
{
	size_t len = 0;

	while (text[len] && (text[len] != '\n' || (len && text[len - 1] == '\\')))
		len++;
	return len;
}

char **run_line__split(const char *text, const char **end, const char **problem)
{
	size_t len = max_length(text), max_words = len / 2 + 2;
	char **words = calloc(1, max_words * sizeof(*words) + len + 1);
	struct splitter s = { .in = text + run_line__blanks(text), .word = words };

	if (!words) {
		*end = text + len;
		*problem = "out of memory";
		return NULL;
	}
	s.out = (char *)(words + max_words);
	unwrap(&s);
	*problem = read_words(&s);
	if (!*problem && s.in == s.wrapped_to) {
		s.in++;
		s.wrapped_to = NULL;
		*problem = read_words(&s);
	}
	*end = s.in + strcspn(s.in, "\n");
	if (!*problem)
		return words;
	free(words);
	return NULL;
}

bool run_line__has_option(char **words, const char *name)
{
	while (*words && !strstarts(*words, name))
		words++;
	return *words;
}

bool run_line__equal(char **a, char **b)
{
	if (!a || !b)
		return false;
	for (; *a && *b && !strcmp(*a, *b); a++)
		b++;
	return !*a && !*b;
}

void run_line__print(char **words, FILE *out)
{
	for (char **word = words; *word; word++) {
		bool quote = !**word || strpbrk(*word, " \t");

		fprintf(out, "%s%s", word == words ? "" : " ", quote ? "'" : "");
		for (const char *at = *word; *at;) {
			size_t len = text__printable_length(at);

			if (quote && *at == '\'')
				fputs("'\\''", out);
			else
				fwrite(len ? at : "?", len ?: 1, 1, out);
			at += len ?: 1;
		}
		fputs(quote ? "'" : "", out);
	}
}
