// SPDX-License-Identifier: GPL-2.0
/* The DWARF expressions of unwinding tables, against the same arithmetic in C. */
#include <dwarf.h>
#include <linux/kernel.h>
#include "tests/unit/unit.h"
#include "unwind/expression.h"

#define UNREADABLE 0xdead0000

struct program {
	Dwarf_Op ops[512];
	size_t count;
};

/* Each address holds its own complement. */
static bool read_word(const struct task_memory *self __maybe_unused, u64 address, u64 *word)
{
	*word = ~address;
	return address != UNREADABLE;
}

static const struct task_memory memory = { .word_size = 8, .read_word = read_word };
static const struct frame frame = { .known = 0xf, .regs = { 7, -3, 1ULL << 40, UNREADABLE } };

/* Every operation takes three bytes here, as a branch does. */
static void emit(struct program *program, u8 atom, u64 number)
{
	Dwarf_Op op = { .atom = atom, .number = number, .offset = 3 * program->count };

	program->ops[program->count++] = op;
}

static bool evaluate(const struct program *program, const u64 *cfa, u64 *result)
{
	return expression__evaluate(program->ops, program->count, &frame, cfa, &memory, result);
}

static u64 emit_leaf(struct program *program)
{
	u64 number = (s64)unit__random(200) - 100;
	u32 reg = unit__random(4);

	emit(program, reg == 3 ? DW_OP_consts : DW_OP_breg0 + reg, number);
	return number + (reg == 3 ? 0 : frame.regs[reg]);
}

static const u8 atoms[] = {
	DW_OP_plus, DW_OP_minus, DW_OP_mul, DW_OP_and, DW_OP_or, DW_OP_xor,
	DW_OP_lt, DW_OP_le, DW_OP_gt, DW_OP_ge, DW_OP_eq, DW_OP_ne,
};

static u64 in_c(u32 choice, u64 a, u64 b)
{
	const u64 results[] = {
		a + b, a - b, a * b, a & b, a | b, a ^ b,
		(s64)a < (s64)b, (s64)a <= (s64)b, (s64)a > (s64)b, (s64)a >= (s64)b,
		a == b, a != b,
	};

	return results[choice];
}

/* Emits a random expression, and returns its value. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static u64 emit_tree(struct program *program, int depth)
{
	u32 choice = unit__random(ARRAY_SIZE(atoms));
	u64 a, b;

	if (!depth)
		return emit_leaf(program);
	a = emit_tree(program, unit__random(depth));
	b = emit_tree(program, depth - 1);
	if (unit__random(2)) {
		u64 first = a;

		emit(program, DW_OP_swap, 0);
		a = b;
		b = first;
	}
	if (!unit__random(4)) {
		emit(program, DW_OP_deref, 0);
		b = ~b;
	}
	emit(program, atoms[choice], 0);
	return in_c(choice, a, b);
}

UNIT_TEST(unwind_expression_computes_as_c_does)
{
	for (int i = 0; i < 5000; i++) {
		struct program program = {};
		u64 want = emit_tree(&program, unit__random(6)), got;

		CHECK(evaluate(&program, NULL, &got));
		CHECK_EQ(got, want);
	}
}

UNIT_TEST(unwind_expression_loops)
{
	struct program program = {};
	u64 got;

	/* Doubles 1 ten times, with the counter on top. */
	emit(&program, DW_OP_lit1, 0);
	emit(&program, DW_OP_lit10, 0);
	emit(&program, DW_OP_lit1, 0);
	emit(&program, DW_OP_minus, 0);
	emit(&program, DW_OP_over, 0);
	emit(&program, DW_OP_lit1, 0);
	emit(&program, DW_OP_shl, 0);
	emit(&program, DW_OP_rot, 0);
	emit(&program, DW_OP_swap, 0);
	emit(&program, DW_OP_drop, 0);
	emit(&program, DW_OP_dup, 0);
	emit(&program, DW_OP_bra, -3LL * 10);
	emit(&program, DW_OP_drop, 0);
	CHECK(evaluate(&program, NULL, &got));
	CHECK_EQ(got, 1024);

	emit(&program, DW_OP_skip, -3);
	CHECK(!evaluate(&program, NULL, &got));
}

UNIT_TEST(unwind_expression_reads_a_location_but_not_a_value)
{
	struct program program = {};
	u64 cfa = 4096, got;

	emit(&program, DW_OP_call_frame_cfa, 0);
	emit(&program, DW_OP_plus_uconst, 8);
	CHECK(evaluate(&program, &cfa, &got));
	CHECK_EQ(got, ~4104ULL);
	CHECK(!evaluate(&program, NULL, &got));
	CHECK(!evaluate(&program, &(u64){ UNREADABLE - 8 }, &got));

	emit(&program, DW_OP_stack_value, 0);
	CHECK(evaluate(&program, &cfa, &got));
	CHECK_EQ(got, 4104);

	/* The frame lacks this register. */
	emit(&program, DW_OP_breg4, 0);
	CHECK(!evaluate(&program, &cfa, &got));
}

/* The sanitized build shows that none of these does harm. */
UNIT_TEST(unwind_expression_survives_nonsense)
{
	int nr_accepted = 0;

	for (int i = 0; i < 20000; i++) {
		struct program program = {};
		u64 got;

		for (u32 nr = unit__random(4); nr--;)
			emit_leaf(&program);
		for (u32 nr = unit__random(4); nr--;)
			emit(&program, unit__random(i % 2 ? 256 : 48), (s64)unit__random(80) - 12);
		nr_accepted += evaluate(&program, NULL, &got);
	}
	CHECK(nr_accepted > 2000 && nr_accepted < 18000);
}
