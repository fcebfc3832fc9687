// SPDX-License-Identifier: GPL-2.0
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "common/json.h"
#include "common/units.h"

/* Room for a comma, a colon, their spaces and four quotes. */
#define PUNCTUATION 9

static char *put_string(char *to, const char *string)
{
	*to++ = '"';
	for (; *string; string++) {
		if (*string == '"' || *string == '\\')
			*to++ = '\\';
		*to++ = *string;
	}
	*to++ = '"';
	return to;
}

/* All of a member at once: an exported timeline has millions. */
static void add(struct json *json, const char *name, const char *value, bool is_string)
{
	char *to;

	if (strbuf_grow(&json->text, 2 * (strlen(name ?: "") + strlen(value)) + PUNCTUATION))
		return;
	to = json->text.buf + json->text.len;
	if (json->needs_comma)
		to = json->is_spaced ? stpcpy(to, ", ") : stpcpy(to, ",");
	if (name) {
		to = put_string(to, name);
		to = json->is_spaced ? stpcpy(to, " : ") : stpcpy(to, ":");
	}
	to = is_string ? put_string(to, value) : stpcpy(to, value);
	*to = '\0';
	json->text.len = to - json->text.buf;
	json->needs_comma = true;
}

void json__comma(struct json *json)
{
	add(json, NULL, "", false);
	json->needs_comma = false;
}

void json__begin_object(struct json *json, const char *name)
{
	json__literal(json, name, "{");
	json->needs_comma = false;
}

void json__end_object(struct json *json)
{
	strbuf_addch(&json->text, '}');
	json->needs_comma = true;
}

void json__string(struct json *json, const char *name, const char *value)
{
	add(json, name, value ?: "null", value);
}

void json__literal(struct json *json, const char *name, const char *value)
{
	add(json, name, value ?: "null", false);
}

void json__u64(struct json *json, const char *name, u64 value)
{
	add(json, name, units__decimal(value, 0).s, false);
}

void json__int(struct json *json, const char *name, int value)
{
	char text[16] = "-";

	strlcpy(text + (value < 0), units__decimal(llabs(value), 0).s, sizeof(text) - 1);
	add(json, name, text, false);
}

const char *json__take(struct json *json)
{
	const char *text = json->text.len ? json->text.buf : "";

	json->text.len = 0;
	json->needs_comma = false;
	return text;
}

void json__print_line(struct json *json)
{
	json__end_object(json);
	puts(json__take(json));
}
