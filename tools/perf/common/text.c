// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>
#include "common/text.h"
#include "util/strbuf.h"

size_t text__unwrap(const char **text)
{
	/* Not isspace(): perf's takes a byte of some UTF-8 characters for a space. */
	const char *start = *text + strspn(*text, BLANKS);
	size_t len = strlen(start);
	bool quoted;

	while (len && strchr(BLANKS, start[len - 1]))
		len--;
	quoted = len >= 2 && strchr("\"'", *start) && strchr(start + 1, *start) == start + len - 1;
	*text = start + quoted;
	return quoted ? len - 2 : len;
}

int text__word(const char *text, char *word, size_t size)
{
	size_t len = text__unwrap(&text);

	if (!len || len >= size)
		return -EINVAL;
	*(char *)mempcpy(word, text, len) = '\0';
	return 0;
}

int text__choice(const char *text, const char *const *names, int nr_names)
{
	char word[WORD_SIZE];

	if (text__word(text, word, sizeof(word)))
		return -EINVAL;
	for (int i = 0; i < nr_names; i++) {
		if (!strcasecmp(word, names[i]))
			return i;
	}
	return -EINVAL;
}

size_t text__printable_length(const char *text)
{
	static const unsigned int shortest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	const unsigned char *s = (const unsigned char *)text;
	size_t len = *s >= 0xf0 ? 4 : *s >= 0xe0 ? 3 : 2;
	unsigned int code = *s & (0x7f >> len);

	if (*s < 0xc0 || *s > 0xf4)
		return *s >= ' ' && *s <= '~';

	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s[i] & 0x3f);
	}
	if (code < shortest[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return len;
}

void text__tame(char *text)
{
	while (*text) {
		size_t len = text__printable_length(text);

		if (!len)
			*text = '?';
		text += len ?: 1;
	}
}

char *text__mask_numbers(const char *name, char *masked)
{
	char *end = masked;

	for (; *name; name++) {
		if (!isdigit(*name))
			*end++ = *name;
		else if (!isdigit(name[1]))
			*end++ = '*';
	}
	*end = '\0';
	return masked;
}

int text__width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void text__add_csv(struct strbuf *out, const char *text, const char *separator)
{
	bool quoted = strchr(text, '"') || strpbrk(text, separator);

	if (quoted)
		strbuf_addch(out, '"');
	if (*text && strchr(CSV_FORMULA_START, *text))
		strbuf_addch(out, '\'');
	for (; *text; text++) {
		if (*text == '"')
			strbuf_addch(out, '"');
		strbuf_addch(out, *text);
	}
	if (quoted)
		strbuf_addch(out, '"');
}
