// SPDX-License-Identifier: GPL-2.0
#include <linux/stringify.h>
#include <string.h>
#include <strings.h>
#include "common/text.h"
#include "control/line.h"

static char *trimmed(struct control_reader *reader)
{
	size_t len = reader->len;

	while (len && strchr(BLANKS, reader->line[len - 1]))
		len--;
	reader->line[len] = '\0';
	return reader->line + strspn(reader->line, BLANKS);
}

/*
 * A name may have several words. Returns the argument if @line is that command.
 * If not, *@unfinished says whether more text could still make it so.
 */
static char *match(const char *name, char *line, bool *unfinished)
{
	for (;;) {
		size_t len = strcspn(name, " "), got = strcspn(line, BLANKS);

		if (got > len || strncasecmp(name, line, got))
			return NULL;
		if (got < len) {
			*unfinished |= !line[got];
			return NULL;
		}
		line += got + strspn(line + got, BLANKS);
		if (!name[len])
			return line;
		name += len + 1;
	}
}

static void run(struct control_reader *reader, char *line)
{
	bool unfinished = false;

	for (const struct control_command *cmd = reader->commands; cmd->name; cmd++) {
		char *arg = match(cmd->name, line, &unfinished);

		if (arg) {
			cmd->run(reader->ctx, arg);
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

void control_reader__pause(struct control_reader *reader)
{
	bool unfinished = false;

	reader->line[reader->len] = '\0';
	for (const struct control_command *cmd = reader->commands; cmd->name; cmd++)
		match(cmd->name, reader->line + strspn(reader->line, BLANKS), &unfinished);
	if (!unfinished && !reader->too_long)
		control_reader__end_line(reader);
}
