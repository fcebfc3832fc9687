// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include "common/line-writer.h"
#include "common/text.h"

static void start_field(struct line_writer *writer, const char *name)
{
	if (!writer->separator) {
		strbuf_addstr(&writer->line, writer->line.len ? ", " : "{");
		text__add_json(&writer->line, name);
		strbuf_addstr(&writer->line, " : ");
		return;
	}
	if (writer->names.len) {
		strbuf_addstr(&writer->line, writer->separator);
		strbuf_addstr(&writer->names, writer->separator);
	}
	text__add_csv(&writer->names, name, writer->separator);
}

void line_writer__text(struct line_writer *writer, const char *name, const char *text)
{
	start_field(writer, name);
	if (writer->separator)
		text__add_csv(&writer->line, text, writer->separator);
	else
		text__add_json(&writer->line, text);
}

void line_writer__number(struct line_writer *writer, const char *name, const char *number)
{
	start_field(writer, name);
	strbuf_addstr(&writer->line, number ?: writer->separator ? "" : "null");
}

void line_writer__end(struct line_writer *writer)
{
	if (writer->separator && !writer->has_printed)
		puts(writer->names.buf);
	printf("%s%s\n", writer->line.buf, writer->separator ? "" : "}");
	writer->has_printed = true;
	writer->line.len = 0;
	writer->names.len = 0;
}

void line_writer__exit(struct line_writer *writer)
{
	strbuf_release(&writer->line);
	strbuf_release(&writer->names);
}
