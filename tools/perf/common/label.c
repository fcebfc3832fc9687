// SPDX-License-Identifier: GPL-2.0
/* A label is checked once, on its way in, and is then safe in JSON and on terminals. */
#include <linux/ctype.h>
#include <linux/stringify.h>
#include <stdbool.h>
#include <string.h>
#include "common/label.h"
#include "common/text.h"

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
		step = text__printable_length(label + at);
		if (!step)
			return "a label is UTF-8 text without control characters";
	}
	return NULL;
}

/* For a sender that cannot be told what is wrong. */
void label__mend(const char *text, char *label)
{
	*label = '\0';
	if (label__parse(text, label))
		text__tame(label);
}

/* What a shell, a path or a FAT file system would make something of becomes '_'. */
void label__to_file_name(const char *label, char *name)
{
	for (; *label; label++)
		*name++ = (*label & 0x80) || isalnum(*label) || strchr("-+.,=@", *label) ?
			  *label : '_';
	*name = '\0';
}
