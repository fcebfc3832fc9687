/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses the two kinds of file in which runtimes name the code that they generate: perf maps and
 * jitdump files. It takes a file piece by piece, trusts nothing in it, and makes no system calls.
 */
#ifndef __PERF_SNAPSHOT_JIT_PARSER_H
#define __PERF_SNAPSHOT_JIT_PARSER_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

/* With its NUL. A longer name is cut. */
#define JIT_NAME_SIZE	1024
/* The parser always gets on with a piece of this size. */
#define JIT_PIECE_MIN	(2UL * JIT_NAME_SIZE)

/* What one line or record says. */
struct jit_code {
	u64		start, end;
	/* Printable and not empty. NULL for code that has moved here from the address @from. */
	const char	*name;
	u64		from;
	/* By CLOCK_MONOTONIC, or 0 if the file does not tell. */
	u64		time;
	/* The line is in the form of Java's, which lists its code only when it is asked to. */
	bool		is_listed;
};

/* For the start of a file, set the first two fields and zero the rest. */
struct jit_parser {
	void	(*found)(struct jit_parser *parser, const struct jit_code *code);
	bool	is_jitdump;

	/* Lines and records that made no sense. After some, the rest of a jitdump is unreadable. */
	u64	nr_bad;
	bool	is_broken;

	/* The rest is private. */
	bool	has_header, has_times, in_line;
	u32	to_skip;
};

/* Returns the bytes that it has used. The next piece must start with the others. */
size_t jit_parser__feed(struct jit_parser *parser, const char *data, size_t size);
/* Whether the bytes that were left over at a perf map's end already tell a line's addresses. */
bool jit_parser__half_line(const char *data, size_t size, struct jit_code *code);

#endif /* __PERF_SNAPSHOT_JIT_PARSER_H */
