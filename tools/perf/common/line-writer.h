/* SPDX-License-Identifier: GPL-2.0 */
/* A line of JSON or CSV, made of named fields. */
#ifndef __PERF_COMMON_LINE_WRITER_H
#define __PERF_COMMON_LINE_WRITER_H

#include <stdbool.h>
#include "util/strbuf.h"

struct line_writer {
	/* NULL for JSON. */
	const char	*separator;
	struct strbuf	line, names;
	bool		has_printed;
};

void line_writer__text(struct line_writer *writer, const char *name, const char *text);
/* NULL is no value. */
void line_writer__number(struct line_writer *writer, const char *name, const char *number);
/* Prints the line to stdout; in CSV, the first comes after one of the names. */
void line_writer__end(struct line_writer *writer);
void line_writer__exit(struct line_writer *writer);

#endif /* __PERF_COMMON_LINE_WRITER_H */
