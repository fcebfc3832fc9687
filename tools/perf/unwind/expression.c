// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include "unwind/expression.h"

#define MAX_DEPTH 64
/* An expression can branch backwards, and so loop for ever. */
#define MAX_STEPS 4096

struct evaluation {
	const struct frame *frame;
	const struct task_memory *memory;
	const u64 *cfa;
	bool names_memory;
	bool failed;
	unsigned int depth;
	u64 stack[MAX_DEPTH];
};

static void push(struct evaluation *e, u64 value)
{
	if (e->depth < MAX_DEPTH)
		e->stack[e->depth++] = value;
	else
		e->failed = true;
}

static u64 peek(struct evaluation *e, u64 below_top)
{
	if (below_top < e->depth)
		return e->stack[e->depth - 1 - below_top];
	e->failed = true;
	return 0;
}

static u64 pop(struct evaluation *e)
{
	u64 value = peek(e, 0);

	e->depth -= !!e->depth;
	return value;
}

static u64 register_value(struct evaluation *e, u64 reg)
{
	u64 value = 0;

	e->failed |= !frame__get(e->frame, reg, &value);
	return value;
}

static u64 load(struct evaluation *e, u64 address, u64 size)
{
	u64 word = 0;

	e->failed |= !task_memory__read(e->memory, address, &word);
	return size < sizeof(word) ? word & ((1ULL << size * 8) - 1) : word;
}

static u64 combine(struct evaluation *e, u8 atom, u64 a, u64 b)
{
	switch (atom) {
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (s64)a >> (b < 64 ? b : 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return (s64)a < (s64)b;
	case DW_OP_le:
		return (s64)a <= (s64)b;
	case DW_OP_gt:
		return (s64)a > (s64)b;
	case DW_OP_ge:
		return (s64)a >= (s64)b;
	case DW_OP_div:
		if (!b)
			break;
		return (s64)b == -1 ? -a : (u64)((s64)a / (s64)b);
	case DW_OP_mod:
		if (!b)
			break;
		return a % b;
	default:
		break;
	}
	e->failed = true;
	return 0;
}

/* Does all of an operation but the last push, and returns the value for that. */
static u64 compute(struct evaluation *e, const Dwarf_Op *op)
{
	u64 top;

	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return op->atom - DW_OP_lit0;
	case DW_OP_const1u ... DW_OP_consts:
		return op->number;
	case DW_OP_reg0 ... DW_OP_reg31:
		return register_value(e, op->atom - DW_OP_reg0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return register_value(e, op->atom - DW_OP_breg0) + op->number;
	case DW_OP_regx:
		return register_value(e, op->number);
	case DW_OP_bregx:
		return register_value(e, op->number) + op->number2;
	case DW_OP_call_frame_cfa:
		e->names_memory = true;
		e->failed |= !e->cfa;
		return e->cfa ? *e->cfa : 0;
	case DW_OP_dup:
		return peek(e, 0);
	case DW_OP_over:
		return peek(e, 1);
	case DW_OP_pick:
		return peek(e, op->number);
	default:
		break;
	}

	top = pop(e);
	switch (op->atom) {
	case DW_OP_deref:
		return load(e, top, sizeof(u64));
	case DW_OP_deref_size:
		return load(e, top, op->number);
	case DW_OP_plus_uconst:
		return top + op->number;
	case DW_OP_abs:
		return (s64)top < 0 ? -top : top;
	case DW_OP_neg:
		return -top;
	case DW_OP_not:
		return ~top;
	default:
		return combine(e, op->atom, pop(e), top);
	}
}

/* Moves the top of the stack below the @count entries under it. */
static void sink(struct evaluation *e, unsigned int count)
{
	u64 top = peek(e, 0);

	peek(e, count);
	if (e->failed)
		return;
	for (unsigned int i = 1; i <= count; i++)
		e->stack[e->depth - i] = e->stack[e->depth - i - 1];
	e->stack[e->depth - count - 1] = top;
}

/* Returns whether the operation branches. */
static bool execute(struct evaluation *e, const Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_skip:
		return true;
	case DW_OP_bra:
		return pop(e);
	case DW_OP_nop:
		break;
	case DW_OP_drop:
		pop(e);
		break;
	case DW_OP_swap:
		sink(e, 1);
		break;
	case DW_OP_rot:
		sink(e, 2);
		break;
	case DW_OP_stack_value:
		e->names_memory = false;
		break;
	default:
		push(e, compute(e, op));
	}
	return false;
}

/* A branch counts bytes from its own end. Returns @nr_ops if no operation starts there. */
static size_t branch_target(const Dwarf_Op *ops, size_t nr_ops, const Dwarf_Op *branch)
{
	u64 offset = branch->offset + 3 + (s16)branch->number;
	size_t i = 0;

	while (i < nr_ops && ops[i].offset != offset)
		i++;
	return i;
}

bool expression__evaluate(const Dwarf_Op ops[], size_t nr_ops, const struct frame *frame,
			  const u64 *cfa, const struct task_memory *memory, u64 *result)
{
	struct evaluation e = { .frame = frame, .memory = memory, .cfa = cfa };

	for (size_t i = 0, steps = 0; i < nr_ops && !e.failed; steps++) {
		i = execute(&e, &ops[i]) ? branch_target(ops, nr_ops, &ops[i]) : i + 1;
		e.failed |= steps == MAX_STEPS;
	}
	*result = pop(&e);
	return !e.failed && (!e.names_memory || task_memory__read(memory, *result, result));
}
