/* SPDX-License-Identifier: GPL-2.0 */
/* A resolved stack. Each stack and each name is kept once, so they compare as pointers. */
#ifndef __PERF_WALL_STACK_H
#define __PERF_WALL_STACK_H

#include <stdbool.h>
#include <stddef.h>

struct wall_call {
	const char	*name;
	/* The shared library that it is in, or NULL. */
	const void	*library;
};

struct wall_stack {
	/* As a folded stack: from the root, with ';' between the frames. */
	const char		*frames;
	/*
	 * The frames that tell a reader where the thread is, from the root: the named ones in user
	 * space, or failing those, the kernel's. There is at least one.
	 */
	struct wall_call	*calls;
	int			nr_calls;
	/* The place among them of the thread's own first function, or -1 if that is not known. */
	int			entry;
	/* Stacks with the same calls have the same number. */
	size_t			place;
	/* By its names, it waits for a lock; it has the function of --symbol. */
	bool			is_lock, has_symbol;
};

/* The place of the call that led to call @at, or into its library; or -1. */
static inline int wall_stack__caller(const struct wall_stack *stack, int at)
{
	const void *library = stack->calls[at--].library;

	while (library && at >= 0 && stack->calls[at].library == library)
		at--;
	return at;
}

/* The name of the call at a place, which may be -1. */
static inline const char *wall_stack__name(const struct wall_stack *stack, int at)
{
	return at < 0 ? NULL : stack->calls[at].name;
}

#endif /* __PERF_WALL_STACK_H */
