// SPDX-License-Identifier: GPL-2.0
#include <linux/ctype.h>
#include <linux/stringify.h>
#include <string.h>
#include "common/label.h"
#include "common/text.h"

const char *label__parse(const char *text, char *label)
{
	size_t len = text__unwrap(&text);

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

void label__mend(const char *text, char *label)
{
	*label = '\0';
	if (label__parse(text, label))
		text__tame(label);
}

void label__to_file_name(const char *label, char *name)
{
	for (; *label; label++)
		*name++ = (*label & 0x80) || isalnum(*label) || strchr("-+.,=@", *label) ?
			  *label : '_';
	*name = '\0';
}
