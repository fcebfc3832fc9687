/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts the bytes from a control fd into commands, and runs them. Makes no system calls. */
#ifndef __PERF_CONTROL_LINE_H
#define __PERF_CONTROL_LINE_H

#include <stdbool.h>
#include <stddef.h>

#define CONTROL_LINE_MAX 255

struct control_command {
	const char	*name;
	/* @arg is trimmed, and empty if there is none. */
	void		(*run)(void *ctx, char *arg);
};

struct control_reader {
	/* Ends with a NULL name. */
	const struct control_command	*commands;
	/* Called for a line that is no command. */
	void				(*reject)(void *ctx, const char *reason);
	void				*ctx;
	char				line[CONTROL_LINE_MAX + 1];
	size_t				len;
	bool				too_long;
};

/* A command ends at a newline or a NUL. */
void control_reader__feed(struct control_reader *reader, const char *data, size_t size);
/*
 * There is no more to read for now. Clients such as upstream's perf daemon send no newline,
 * so what is there is run, unless it is only the beginning of a command's name.
 */
void control_reader__pause(struct control_reader *reader);
/* Runs what is there in any case, as at the end of the input. */
void control_reader__end_line(struct control_reader *reader);

#endif /* __PERF_CONTROL_LINE_H */
