// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include "unwind/expression.h"
#include "unwind/rule.h"

/* CFA is DWARF's canonical frame address: the stack pointer before the call. */
enum source_kind {
	SOURCE_NONE,
	SOURCE_STORED_AT_CFA,
	SOURCE_CFA,
	SOURCE_REGISTER,
	SOURCE_EXPRESSION,
};

/* Where the value of @reg comes from. All kinds but an expression add @offset to their base. */
struct source {
	u8 reg;
	u8 kind;
	u8 base_reg;
	u32 nr_ops;
	union {
		u64 offset;
		Dwarf_Op *ops;
	};
};

struct rule {
	/* A bit for each register that has the same value in the caller. */
	u32 unchanged;
	u8 return_reg;
	u8 nr_sources;
	bool is_signal_return;
	struct source cfa;
	struct source sources[];
};

static struct source source__compile(unsigned int reg, const Dwarf_Op *ops, size_t nr_ops)
{
	struct source source = { .reg = reg };
	bool is_value = ops[nr_ops - 1].atom == DW_OP_stack_value;
	size_t length = nr_ops - is_value;

	if (nr_ops == 1 && ops->atom == DW_OP_bregx && ops->number < FRAME_REGS) {
		source.kind = SOURCE_REGISTER;
		source.base_reg = ops->number;
		source.offset = ops->number2;
	} else if (ops->atom == DW_OP_call_frame_cfa &&
		   (length == 1 || (length == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		source.kind = is_value ? SOURCE_CFA : SOURCE_STORED_AT_CFA;
		source.offset = length == 2 ? ops[1].number : 0;
	} else {
		source.ops = memdup(ops, nr_ops * sizeof(*ops));
		source.nr_ops = nr_ops;
		source.kind = source.ops ? SOURCE_EXPRESSION : SOURCE_NONE;
	}
	return source;
}

static void source__exit(struct source *source)
{
	if (source->kind == SOURCE_EXPRESSION)
		free(source->ops);
}

static inline bool source__value(const struct source *source, const struct frame *frame,
				 const u64 *cfa, const struct task_memory *memory, u64 *value)
{
	switch (source->kind) {
	case SOURCE_STORED_AT_CFA:
		return cfa && task_memory__read(memory, *cfa + source->offset, value);
	case SOURCE_CFA:
		if (!cfa)
			return false;
		*value = *cfa + source->offset;
		return true;
	case SOURCE_REGISTER:
		if (!frame__get(frame, source->base_reg, value))
			return false;
		*value += source->offset;
		return true;
	case SOURCE_EXPRESSION:
		return expression__evaluate(source->ops, source->nr_ops, frame, cfa, memory, value);
	default:
		return false;
	}
}

static void rule__compile(struct rule *rule, Dwarf_Frame *row)
{
	int return_reg = dwarf_frame_info(row, NULL, NULL, &rule->is_signal_return);
	Dwarf_Op room[3], *ops;
	size_t nr_ops;

	rule->return_reg = return_reg >= 0 && return_reg < FRAME_REGS ? return_reg : FRAME_REGS;
	if (!dwarf_frame_cfa(row, &ops, &nr_ops) && nr_ops)
		rule->cfa = source__compile(0, ops, nr_ops);

	for (unsigned int reg = 0; reg < FRAME_REGS; reg++) {
		if (dwarf_frame_register(row, reg, room, &ops, &nr_ops))
			continue;
		if (nr_ops)
			rule->sources[rule->nr_sources++] = source__compile(reg, ops, nr_ops);
		else if (!ops)
			rule->unchanged |= 1U << reg;
	}
}

struct rule *rule__new(Dwarf_CFI *table, u64 address)
{
	struct rule *rule, *trimmed;
	Dwarf_Frame *row;

	if (!table || dwarf_cfi_addrframe(table, address, &row))
		return NULL;
	rule = malloc(sizeof(*rule) + FRAME_REGS * sizeof(struct source));
	if (rule) {
		memset(rule, 0, sizeof(*rule));
		rule__compile(rule, row);
		trimmed = realloc(rule, sizeof(*rule) + rule->nr_sources * sizeof(struct source));
		rule = trimmed ?: rule;
	}
	free(row);
	return rule;
}

void rule__delete(struct rule *rule)
{
	if (!rule)
		return;
	source__exit(&rule->cfa);
	for (unsigned int i = 0; i < rule->nr_sources; i++)
		source__exit(&rule->sources[i]);
	free(rule);
}

bool rule__is_signal_return(const struct rule *rule)
{
	return rule->is_signal_return;
}

bool rule__apply(const struct rule *rule, const struct frame *frame,
		 const struct task_memory *memory, struct frame *caller)
{
	u64 address, value;
	const u64 *cfa = source__value(&rule->cfa, frame, NULL, memory, &address) ? &address : NULL;

	caller->known = 0;
	for (u32 left = frame->known & rule->unchanged; left; left &= left - 1)
		frame__set(caller, __builtin_ctz(left), frame->regs[__builtin_ctz(left)]);

	for (unsigned int i = 0; i < rule->nr_sources; i++) {
		if (source__value(&rule->sources[i], frame, cfa, memory, &value))
			frame__set(caller, rule->sources[i].reg, task_memory__wrap(memory, value));
	}
	return frame__get(caller, rule->return_reg, &caller->pc) && caller->pc;
}
