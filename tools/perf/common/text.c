// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <string.h>
#include "common/text.h"
#include "util/strbuf.h"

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

int text__width(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void text__add_json(struct strbuf *out, const char *text)
{
	strbuf_addch(out, '"');
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			strbuf_addch(out, '\\');
		strbuf_addch(out, *text);
	}
	strbuf_addch(out, '"');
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
