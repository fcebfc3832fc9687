// SPDX-License-Identifier: GPL-2.0
#include <linux/stringify.h>
#include <string.h>
#include <strings.h>
#include "control/line.h"

#define BLANK " \t\r"

static char *trimmed(struct control_reader *reader)
{
	size_t len = reader->len;

	while (len && strchr(BLANK, reader->line[len - 1]))
		len--;
	reader->line[len] = '\0';
	return reader->line + strspn(reader->line, BLANK);
}

static void run(struct control_reader *reader, char *line)
{
	size_t len = strcspn(line, BLANK);

	for (const struct control_command *cmd = reader->commands; cmd->name; cmd++) {
		if (strlen(cmd->name) == len && !strncasecmp(cmd->name, line, len)) {
			cmd->run(reader->ctx, line + len + strspn(line + len, BLANK));
			return;
		}
	}
	reader->reject(reader->ctx, "unknown command");
}

void control_reader__end_line(struct control_reader *reader)
{
	char *line = trimmed(reader);

	if (reader->too_long)
		reader->reject(reader->ctx,
			       "a command has at most " __stringify(CONTROL_LINE_MAX) " bytes");
	else if (*line)
		run(reader, line);
	reader->len = 0;
	reader->too_long = false;
}

void control_reader__feed(struct control_reader *reader, const char *data, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (data[i] == '\n' || data[i] == '\0')
			control_reader__end_line(reader);
		else if (reader->len < CONTROL_LINE_MAX)
			reader->line[reader->len++] = data[i];
		else
			reader->too_long = true;
	}
}

/*
 * There is no more to read for now. Clients such as perf daemon send no newline,
 * so what is there is a command, unless it is the beginning of a command's name.
 */
void control_reader__pause(struct control_reader *reader)
{
	const char *start;
	size_t len;

	reader->line[reader->len] = '\0';
	start = reader->line + strspn(reader->line, BLANK);
	len = strlen(start);
	for (const struct control_command *cmd = reader->commands; cmd->name; cmd++) {
		if (len < strlen(cmd->name) && !strncasecmp(cmd->name, start, len))
			return;
	}
	if (!reader->too_long)
		control_reader__end_line(reader);
}
