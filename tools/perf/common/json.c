// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include "common/json.h"

static void add_string(struct strbuf *text, const char *string)
{
	strbuf_addch(text, '"');
	for (;; string++) {
		size_t len = strcspn(string, "\"\\");

		strbuf_add(text, string, len);
		string += len;
		if (!*string)
			break;
		strbuf_addf(text, "\\%c", *string);
	}
	strbuf_addch(text, '"');
}

void json__comma(struct json *json)
{
	if (json->needs_comma)
		strbuf_addstr(&json->text, json->is_spaced ? ", " : ",");
	json->needs_comma = false;
}

static void begin_member(struct json *json, const char *name)
{
	json__comma(json);
	json->needs_comma = true;
	if (!name)
		return;
	add_string(&json->text, name);
	strbuf_addstr(&json->text, json->is_spaced ? " : " : ":");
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
	json__literal(json, name, value ? "" : NULL);
	if (value)
		add_string(&json->text, value);
}

void json__literal(struct json *json, const char *name, const char *value)
{
	begin_member(json, name);
	strbuf_addstr(&json->text, value ?: "null");
}

void json__u64(struct json *json, const char *name, u64 value)
{
	begin_member(json, name);
	strbuf_addf(&json->text, "%" PRIu64, value);
}

void json__int(struct json *json, const char *name, int value)
{
	begin_member(json, name);
	strbuf_addf(&json->text, "%d", value);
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
