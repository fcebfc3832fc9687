// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "common/text.h"
#include "snapshot/jit/parser.h"
#include "util/jitdump.h"

/* No function is larger. */
#define MAX_CODE_SIZE	(1U << 30)
/* HotSpot writes each number with "0x" and all of a word's digits. */
#define HOTSPOT_WIDTH(width) ((width) == 2 + 16 || (width) == 2 + 8)

static bool set_range(struct jit_code *code, u64 start, u64 size)
{
	code->start = start;
	code->end = start + size;
	return size <= MAX_CODE_SIZE && code->end >= start;
}

static void report(struct jit_parser *parser, struct jit_code code, const char *text, size_t len)
{
	char name[JIT_NAME_SIZE];

	len = strnlen(text, min(len, sizeof(name) - 1));
	if (!len) {
		text = "?";
		len = 1;
	}
	memcpy(name, text, len);
	name[len] = '\0';
	text__tame(name);
	code.name = name;
	if (code.start < code.end)
		parser->found(parser, &code);
}

static bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static int hex_digit(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

/* Reads a number and the blanks after it, of which there must be one. Returns its width, or 0. */
static size_t read_number(const char **text, const char *end, u64 *value)
{
	const char *c = *text, *digits;
	size_t width;

	if (end - c > 2 && c[0] == '0' && (c[1] == 'x' || c[1] == 'X'))
		c += 2;
	*value = 0;
	for (digits = c; c < end && hex_digit(*c) >= 0 && !(*value >> 60); c++)
		*value = *value << 4 | hex_digit(*c);
	if (c == digits || c == end || !is_blank(*c))
		return 0;
	width = c - *text;
	while (c < end && is_blank(*c))
		c++;
	*text = c;
	return width;
}

/* Returns where the name starts, or NULL. */
static const char *read_range(const char *line, const char *end, struct jit_code *code)
{
	size_t width, second_width;
	u64 start, size;

	while (line < end && is_blank(*line))
		line++;
	width = read_number(&line, end, &start);
	second_width = width ? read_number(&line, end, &size) : 0;
	*code = (struct jit_code){ .is_listed = HOTSPOT_WIDTH(width) && second_width == width };
	return second_width && set_range(code, start, size) ? line : NULL;
}

bool jit_parser__half_line(const char *data, size_t size, struct jit_code *code)
{
	return read_range(data, data + size, code) && code->start < code->end;
}

static void parse_line(struct jit_parser *parser, const char *line, const char *end)
{
	struct jit_code code;
	const char *name = read_range(line, end, &code);

	while (end > (name ?: line) && is_blank(end[-1]))
		end--;
	if (name)
		report(parser, code, name, end - name);
	else if (end > line)
		parser->nr_bad++;
}

/* These return the bytes that they have used, or 0 if they need more. */
static size_t next_line(struct jit_parser *parser, const char *data, size_t size)
{
	const char *newline;
	size_t len = 0;

	/* A file that is truncated under its writer gets a hole. */
	while (len < size && !data[len])
		len++;
	if (len)
		return len;

	len = min_t(size_t, size, JIT_PIECE_MIN);
	newline = memchr(data, '\n', len);
	if (!newline && len < JIT_PIECE_MIN && !parser->in_line)
		return 0;
	if (!parser->in_line)
		parse_line(parser, data, newline ?: data + len);
	parser->in_line = !newline;
	return newline ? (size_t)(newline + 1 - data) : len;
}

static size_t give_up(struct jit_parser *parser)
{
	parser->nr_bad++;
	parser->is_broken = true;
	return 0;
}

static size_t read_header(struct jit_parser *parser, const char *data, size_t size)
{
	struct jitheader header;

	if (size < sizeof(header))
		return 0;
	memcpy(&header, data, sizeof(header));
	if (header.magic != JITHEADER_MAGIC || header.total_size < sizeof(header))
		return give_up(parser);
	parser->has_header = true;
	parser->has_times = !(header.flags & JITDUMP_FLAGS_ARCH_TIMESTAMP);
	parser->to_skip = header.total_size - sizeof(header);
	return sizeof(header);
}

/* @size bytes of the record are at @data: all of it, or enough for the longest name. */
static bool parse_record(struct jit_parser *parser, const char *data, size_t size)
{
	struct jit_code code = {};
	union jr_entry record = {};

	memcpy(&record, data, min(size, sizeof(record)));
	code.time = parser->has_times ? record.prefix.timestamp : 0;
	if (record.prefix.id == JIT_CODE_LOAD) {
		if (size <= sizeof(record.load) ||
		    !set_range(&code, record.load.code_addr, record.load.code_size))
			return false;
		report(parser, code, data + sizeof(record.load), size - sizeof(record.load));
	} else if (record.prefix.id == JIT_CODE_MOVE) {
		if (size < sizeof(record.move) ||
		    !set_range(&code, record.move.new_code_addr, record.move.code_size))
			return false;
		code.from = record.move.old_code_addr;
		if (code.start < code.end)
			parser->found(parser, &code);
	}
	return true;
}

static size_t next_record(struct jit_parser *parser, const char *data, size_t size)
{
	struct jr_prefix prefix;
	size_t len = min_t(size_t, size, parser->to_skip);

	parser->to_skip -= len;
	if (len)
		return len;
	if (!parser->has_header)
		return read_header(parser, data, size);
	if (size < sizeof(prefix))
		return 0;
	memcpy(&prefix, data, sizeof(prefix));
	if (prefix.total_size < sizeof(prefix))
		return give_up(parser);

	len = min_t(size_t, prefix.total_size, sizeof(struct jr_code_load) + JIT_NAME_SIZE);
	if (size < len)
		return 0;
	/* What it was to replace is unknown, so no name would be certain from here on. */
	if (!parse_record(parser, data, len))
		return give_up(parser);
	parser->to_skip = prefix.total_size - len;
	return len;
}

size_t jit_parser__feed(struct jit_parser *parser, const char *data, size_t size)
{
	size_t used = 0, step = 1;

	while (step && used < size && !parser->is_broken) {
		step = (parser->is_jitdump ? next_record : next_line)(parser, data + used,
								      size - used);
		used += step;
	}
	return used;
}
