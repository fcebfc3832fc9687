// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include "common/line-writer.h"
#include "common/text.h"

static struct strbuf *begin_csv_field(struct line_writer *writer, const char *name)
{
	if (writer->names.len) {
		strbuf_addstr(&writer->line, writer->separator);
		strbuf_addstr(&writer->names, writer->separator);
	}
	text__add_csv(&writer->names, name, writer->separator);
	return &writer->line;
}

static struct json *open_object(struct line_writer *writer)
{
	writer->json.is_spaced = true;
	if (!writer->json.text.len)
		json__begin_object(&writer->json, NULL);
	return &writer->json;
}

void line_writer__text(struct line_writer *writer, const char *name, const char *text)
{
	if (writer->separator)
		text__add_csv(begin_csv_field(writer, name), text, writer->separator);
	else
		json__string(open_object(writer), name, text);
}

void line_writer__number(struct line_writer *writer, const char *name, const char *number)
{
	if (writer->separator)
		strbuf_addstr(begin_csv_field(writer, name), number ?: "");
	else
		json__literal(open_object(writer), name, number);
}

void line_writer__end(struct line_writer *writer)
{
	if (!writer->separator) {
		json__print_line(&writer->json);
		return;
	}
	if (!writer->has_printed)
		puts(writer->names.buf);
	puts(writer->line.buf);
	writer->has_printed = true;
	writer->line.len = 0;
	writer->names.len = 0;
}

void line_writer__exit(struct line_writer *writer)
{
	json__exit(&writer->json);
	strbuf_release(&writer->line);
	strbuf_release(&writer->names);
}
