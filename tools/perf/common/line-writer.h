/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a table for programs on stdout, as JSON Lines or as CSV, a named field at a time. */
#ifndef __PERF_COMMON_LINE_WRITER_H
#define __PERF_COMMON_LINE_WRITER_H

#include <stdbool.h>
#include "common/json.h"

struct line_writer {
	/* NULL for JSON. */
	const char	*separator;
	struct json	json;
	/* For CSV: the line, and the heading that goes before the first one. */
	struct strbuf	line, names;
	bool		has_printed;
};

void line_writer__text(struct line_writer *writer, const char *name, const char *text);
/* @number is formatted already. NULL is no value. */
void line_writer__number(struct line_writer *writer, const char *name, const char *number);
void line_writer__end(struct line_writer *writer);
void line_writer__exit(struct line_writer *writer);

#endif /* __PERF_COMMON_LINE_WRITER_H */
