/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiles a simple metric's expression, so that each row need not parse it again. It knows
 * numbers, names, + - * /, parentheses, and "A if #literal else B". That covers the rates of the
 * default events. Anything else is left to util/expr.c.
 */
#ifndef __PERF_STAT_FORMULA_H
#define __PERF_STAT_FORMULA_H

#include <stdbool.h>

#define FORMULA_MAX_STEPS	32
#define FORMULA_NAMES_SIZE	512

/* Gives the value of an event, a metric or a literal, or NAN. */
typedef double formula_value_fn(void *ctx, const char *name);

/* Applies @op to the two values on top of the stack, or else pushes a name's value or @number. */
struct formula_step {
	char		op;
	const char	*name;
	double		number;
};

/* It points into itself, so it must not be copied. */
struct formula {
	struct formula_step	steps[FORMULA_MAX_STEPS];
	int			nr_steps;
	char			names[FORMULA_NAMES_SIZE];
};

/* Returns false if @text is not that simple. Literals are looked up only here. */
bool formula__compile(struct formula *formula, const char *text, formula_value_fn *literal,
		      void *ctx);
/* As in perf's metrics, a division by 0 gives NAN. */
double formula__evaluate(const struct formula *formula, formula_value_fn *value, void *ctx);

#endif /* __PERF_STAT_FORMULA_H */
