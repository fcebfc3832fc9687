// SPDX-License-Identifier: GPL-2.0
/* A label is checked once, on its way in, and is then safe in JSON and on terminals. */
#include <linux/ctype.h>
#include <linux/stringify.h>
#include <stdbool.h>
#include <string.h>
#include "snapshot/label.h"

/* The length of the printable UTF-8 character at @s, or 0. The recorder's locale is no guide. */
static size_t printable_length(const unsigned char *s)
{
	static const unsigned int shortest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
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

static bool is_quoted(const char *text, size_t len)
{
	return len >= 2 && (*text == '"' || *text == '\'') &&
	       memchr(text + 1, *text, len - 1) == text + len - 1;
}

const char *label__parse(const char *text, char *label)
{
	size_t len = strlen(text);

	/* Not isspace(): perf's takes a byte of some UTF-8 characters for a space. */
	while (len && strchr(" \t\r\n", text[len - 1]))
		len--;
	for (; len && strchr(" \t\r\n", *text); len--)
		text++;
	if (is_quoted(text, len)) {
		text++;
		len -= 2;
	}

	if (len > LABEL_MAX)
		return "a label has at most " __stringify(LABEL_MAX) " bytes";
	memcpy(label, text, len);
	label[len] = '\0';

	for (size_t at = 0, step; at < len; at += step) {
		step = printable_length((const unsigned char *)label + at);
		if (!step)
			return "a label is UTF-8 text without control characters";
	}
	return NULL;
}

/* What a shell, a path or a FAT file system would make something of becomes '_'. */
void label__to_file_name(const char *label, char *name)
{
	for (; *label; label++)
		*name++ = (*label & 0x80) || isalnum(*label) || strchr("-+.,=@", *label) ?
			  *label : '_';
	*name = '\0';
}
