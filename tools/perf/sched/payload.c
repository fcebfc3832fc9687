// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "sched/payload.h"

#define FIELD(name, member) \
	{ name, offsetof(struct task_switch, member), sizeof(((struct task_switch *)0)->member) }

static const struct {
	const char	*name;
	size_t		offset, size;
} fields[PAYLOAD_FIELDS] = {
	FIELD("common_pid", prev_pid),	FIELD("prev_state", prev_state),
	FIELD("prev_comm", prev_comm),	FIELD("next_comm", next_comm),
	FIELD("prev_pid", prev_pid),	FIELD("next_pid", next_pid),
	FIELD("prev_prio", prev_prio),	FIELD("next_prio", next_prio),
};

bool payload_format__init(struct payload_format *format, u16 id,
			  struct payload_field (*find)(void *ctx, const char *name), void *ctx)
{
	size_t end = 0;

	format->id = id;
	for (int i = 0; i < PAYLOAD_FIELDS; i++) {
		struct payload_field field = find(ctx, fields[i].name);

		/* prev_state is a long, so a number may be wider than ours. */
		if (field.size != fields[i].size && (field.size != 8 || fields[i].size != 4))
			return false;
		format->offsets[i] = field.offset;
		if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
			format->offsets[i] += field.size - fields[i].size;
		end = max_t(size_t, end, field.offset + field.size);
	}
	/* In a sample it follows its 32-bit length, and the two must end on a 64-bit word. */
	format->size = round_up(end + sizeof(u32), sizeof(u64)) - sizeof(u32);
	return end <= PAYLOAD_MAX;
}

void payload__parse(const struct payload_format *format, const void *payload,
		    struct task_switch *change)
{
	for (int i = 0; i < PAYLOAD_FIELDS; i++)
		memcpy((char *)change + fields[i].offset, payload + format->offsets[i],
		       fields[i].size);
}

void payload__make(const struct payload_format *format, const struct task_switch *change,
		   void *payload)
{
	memset(payload, 0, format->size);
	memcpy(payload, &format->id, sizeof(format->id));
	for (int i = 0; i < PAYLOAD_FIELDS; i++) {
		const char *value = (const char *)change + fields[i].offset;
		/* After a comm's NUL may come the rest of an older name, which must not leak. */
		size_t size = fields[i].size == SWITCH_COMM_LEN ? strnlen(value, SWITCH_COMM_LEN) :
								  fields[i].size;

		memcpy(payload + format->offsets[i], value, size);
	}
}
