/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Builds JSON text, a member at a time. Each function takes the member's name, or NULL for
 * an element of an array and for the outermost value. Strings must have been through
 * text__tame(), so that they are UTF-8 with no control characters.
 */
#ifndef __PERF_COMMON_JSON_H
#define __PERF_COMMON_JSON_H

#include <linux/types.h>
#include <stdbool.h>
#include "util/strbuf.h"

/* All zeroes is an empty text. Free it with json__exit(). */
struct json {
	struct strbuf	text;
	/* Puts spaces around ':' and after ',', as perf stat -j does. */
	bool		is_spaced;
	bool		needs_comma;
};

void json__begin_object(struct json *json, const char *name);
void json__end_object(struct json *json);

/* For these two, a NULL value is null. A literal is a formatted number, true or false. */
void json__string(struct json *json, const char *name, const char *value);
void json__literal(struct json *json, const char *name, const char *value);
void json__u64(struct json *json, const char *name, u64 value);
void json__int(struct json *json, const char *name, int value);
/* Writes the comma now, for text whose next member somebody else prints. */
void json__comma(struct json *json);

/* Returns the text, which lasts until the next call, and starts a new one. */
const char *json__take(struct json *json);
/* Ends the outermost object, prints it as a line on stdout, and starts a new text. */
void json__print_line(struct json *json);

static inline void json__exit(struct json *json)
{
	strbuf_release(&json->text);
}

#endif /* __PERF_COMMON_JSON_H */
