// SPDX-License-Identifier: GPL-2.0
/* Compiled metrics, against the values of the random trees that their texts are printed from. */
#include <linux/kernel.h>
#include <math.h>
#include <stdio.h>
#include "stat/formula.h"
#include "tests/unit/unit.h"

/* How tightly a text holds together. */
enum binding { CHOICE, SUM, PRODUCT, OPERAND };

static const struct {
	const char	*text, *name;
	double		value;
} leaves[] = {
	{ "iffy", "iffy", 3 }, { "elsewhere", "elsewhere", 0 }, { "unknown", NULL, NAN },
	{ "sw@task\\-clock\\,name\\=c@", "sw@task-clock,name=c@", 7.5 },
	{ "1e9", NULL, 1e9 }, { "2.5e-1", NULL, 0.25 }, { ".5", NULL, 0.5 },
};

static double value_of(void *ctx __maybe_unused, const char *name)
{
	if (*name == '#')
		return !strcmp(name, "#on");
	for (size_t i = 0; i < ARRAY_SIZE(leaves); i++) {
		if (leaves[i].name && !strcmp(leaves[i].name, name))
			return leaves[i].value;
	}
	return NAN;
}

/* Appends a random expression at *@end, in parentheses if it is looser than @least. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static double grow(char **end, int depth, enum binding least)
{
	enum binding binding = depth ? unit__random(OPERAND + 1) : OPERAND;
	u32 leaf = unit__random(ARRAY_SIZE(leaves)), which = unit__random(2);
	static const char * const ops[][2] = {
		{ " if #off else ", " if #on else " }, { "+", " - " }, { " * ", "/" },
	};
	double left, right;

	if (binding == OPERAND) {
		*end = stpcpy(*end, leaves[leaf].text);
		return leaves[leaf].value;
	}
	*end = stpcpy(*end, binding < least ? "(" : "");
	left = grow(end, depth - 1, binding == CHOICE ? SUM : binding);
	*end = stpcpy(*end, ops[binding][which]);
	right = grow(end, depth - 1, binding == CHOICE ? CHOICE : binding + 1);
	*end = stpcpy(*end, binding < least ? ")" : "");
	if (binding == CHOICE)
		return which ? left : right;
	if (binding == SUM)
		return which ? left - right : left + right;
	return !which ? left * right : right == 0 ? NAN : left / right;
}

UNIT_TEST(formulas_match_their_trees)
{
	for (int round = 0; round < 20000; round++) {
		char text[1024], *end = text;
		double want = grow(&end, 4, CHOICE), got;
		struct formula formula;

		CHECK(formula__compile(&formula, text, value_of, NULL));
		got = formula__evaluate(&formula, value_of, NULL);
		CHECK(isnan(want) ? isnan(got) : got == want);
	}
}

UNIT_TEST(formulas_leave_the_rest_to_perf)
{
	static const char * const texts[] = {
		"", "a +", "(a", "a)", "-a", "a % b", "a < b", "max(a, b)", "has_event(a)",
		"a@b=?@", "#on * a", "a if b else c", "a if #on", "a if #on + 1 else b", "0x10",
		"1e+3", "4k", "a\\", "a b",
	};
	struct formula formula;
	char text[2 * FORMULA_NAMES_SIZE] = "";

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		CHECK(!formula__compile(&formula, texts[i], value_of, NULL));
	/* Too long a name, too deep, and too many steps. */
	for (const char *fill = "aa((+1"; *fill; fill += 2) {
		for (size_t i = 0; i < sizeof(text) - 1; i++)
			text[i] = fill[!(i % 2)];
		CHECK(!formula__compile(&formula, text, value_of, NULL));
	}
}
