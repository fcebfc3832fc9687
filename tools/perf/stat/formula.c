// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "stat/formula.h"

#define DIGITS		"0123456789"
#define WORD_CHARS	DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.:@"

struct parser {
	struct formula		*formula;
	const char		*text;
	size_t			names_len;
	int			depth;
	formula_value_fn	*literal;
	void			*ctx;
};

/* Skips @token if it comes next. A keyword must not be the start of a longer name. */
static bool take(struct parser *parser, const char *token)
{
	const char *text = parser->text + strspn(parser->text, " ");
	size_t len = strlen(token);

	parser->text = text;
	if (strncmp(text, token, len) ||
	    (strspn(token, WORD_CHARS) && strspn(text + len, WORD_CHARS "\\?")))
		return false;
	parser->text += len;
	return true;
}

/* Returns the next name without its backslashes and after @prefix, or NULL. */
static const char *take_name(struct parser *parser, const char *prefix)
{
	char *name = parser->formula->names + parser->names_len, *end = name;
	const char *text = parser->text;

	if (strlen(prefix) + strspn(text, WORD_CHARS "\\-,=") >=
	    FORMULA_NAMES_SIZE - parser->names_len)
		return NULL;
	for (end = stpcpy(end, prefix); *text; *end++ = *text++) {
		if (*text == '\\' && text[1] && strchr("-,=", text[1]))
			text++;
		else if (!strchr(WORD_CHARS, *text))
			break;
	}
	*end++ = '\0';
	if (text == parser->text)
		return NULL;
	parser->text = text;
	parser->names_len += end - name;
	return name;
}

static bool add_step(struct parser *parser, struct formula_step step)
{
	struct formula *formula = parser->formula;

	if (formula->nr_steps == FORMULA_MAX_STEPS)
		return false;
	formula->steps[formula->nr_steps++] = step;
	return true;
}

static bool parse_number(struct parser *parser)
{
	const char *start = parser->text;
	char *end;
	double number = strtod(start, &end);

	parser->text = end;
	/* strtod() knows more forms than perf does, and a name may start with a digit. */
	return end > start && strspn(start, DIGITS ".e-") >= (size_t)(end - start) &&
	       !strspn(end, WORD_CHARS) &&
	       add_step(parser, (struct formula_step){ .number = number });
}

/* NOLINTBEGIN(misc-no-recursion): parse_choice() limits the depth */
static bool parse_choice(struct parser *parser);

static bool parse_operand(struct parser *parser)
{
	const char *name;

	if (take(parser, "("))
		return parse_choice(parser) && take(parser, ")");
	if (strspn(parser->text, DIGITS "."))
		return parse_number(parser);
	name = take_name(parser, "");
	return name && add_step(parser, (struct formula_step){ .name = name });
}

/* @ops has the operators in pairs, from the loosest to the tightest. */
static bool parse_terms(struct parser *parser, const char *ops)
{
	if (!*ops)
		return parse_operand(parser);
	if (!parse_terms(parser, ops + 2))
		return false;
	while (take(parser, (char[]){ ops[0], 0 }) || take(parser, (char[]){ ops[1], 0 })) {
		struct formula_step step = { .op = parser->text[-1] };

		if (!parse_terms(parser, ops + 2) || !add_step(parser, step))
			return false;
	}
	return true;
}

/* A literal does not change, so only the steps of the branch that it picks are kept. */
static bool parse_branches(struct parser *parser)
{
	struct formula *formula = parser->formula;
	int start = formula->nr_steps, end;
	const char *name;
	bool is_first;

	if (!parse_terms(parser, "+-*/"))
		return false;
	if (!take(parser, "if"))
		return true;
	name = take(parser, "#") ? take_name(parser, "#") : NULL;
	if (!name || !take(parser, "else"))
		return false;
	is_first = fpclassify(parser->literal(parser->ctx, name)) != FP_ZERO;
	end = is_first ? formula->nr_steps : start;
	formula->nr_steps = end;
	if (!parse_choice(parser))
		return false;
	if (is_first)
		formula->nr_steps = end;
	return true;
}

static bool parse_choice(struct parser *parser)
{
	bool ok = ++parser->depth <= FORMULA_MAX_STEPS && parse_branches(parser);

	parser->depth--;
	return ok;
}

/* NOLINTEND(misc-no-recursion) */

bool formula__compile(struct formula *formula, const char *text, formula_value_fn *literal,
		      void *ctx)
{
	struct parser parser = { .formula = formula, .text = text, .literal = literal, .ctx = ctx };

	formula->nr_steps = 0;
	return parse_choice(&parser) && !*parser.text;
}

static double apply(char op, double left, double right)
{
	switch (op) {
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '*':
		return left * right;
	default:
		return fpclassify(right) == FP_ZERO ? NAN : left / right;
	}
}

double formula__evaluate(const struct formula *formula, formula_value_fn *value, void *ctx)
{
	double stack[FORMULA_MAX_STEPS] = {};
	int nr = 0;

	for (int i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		if (!step->op) {
			stack[nr++] = step->name ? value(ctx, step->name) : step->number;
		} else if (nr > 1) {
			nr--;
			stack[nr - 1] = apply(step->op, stack[nr - 1], stack[nr]);
		}
	}
	return stack[0];
}
