/* SPDX-License-Identifier: GPL-2.0 */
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

/* Cuts the bytes from a control fd into commands. */
struct control_reader {
	/* Ends with a NULL name. */
	const struct control_command	*commands;
	void				(*reject)(void *ctx, const char *reason);
	void				*ctx;
	char				line[CONTROL_LINE_MAX + 1];
	size_t				len;
	bool				too_long;
};

void control_reader__feed(struct control_reader *reader, const char *data, size_t size);
void control_reader__pause(struct control_reader *reader);
void control_reader__end_line(struct control_reader *reader);

#endif /* __PERF_CONTROL_LINE_H */
