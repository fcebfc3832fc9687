// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include "sched/payload.h"
#include "util/evsel.h"
#ifdef HAVE_LIBTRACEEVENT
#include <traceevent/event-parse.h>
#endif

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

bool payload_format__init(struct payload_format *format, struct evsel *evsel)
{
	size_t end = 0;

	*format = (struct payload_format){ .id = evsel->core.attr.config };
#ifdef HAVE_LIBTRACEEVENT
	for (int i = 0; i < PAYLOAD_FIELDS; i++) {
		const struct tep_format_field *field;
		size_t size;

		field = tep_find_any_field(evsel->tp_format, fields[i].name);
		if (!field)
			return false;
		size = field->size;
		/* The state is a long. */
		if (size != fields[i].size && (size != 8 || fields[i].size != 4))
			return false;
		format->fields[i].offset = field->offset;
		format->fields[i].size = size;
		end = max(end, field->offset + size);
	}
#endif
	/* With its 32-bit length before it, it ends on a word. */
	format->size = round_up(end + sizeof(u32), sizeof(u64)) - sizeof(u32);
	return end && end <= PAYLOAD_MAX;
}

/* Where in a wider field its value is. */
static size_t place_of(const struct payload_format *format, int i)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	return format->fields[i].offset + format->fields[i].size - fields[i].size;
#else
	return format->fields[i].offset;
#endif
}

void payload__parse(const struct payload_format *format, const void *payload,
		    struct task_switch *change)
{
	for (int i = 0; i < PAYLOAD_FIELDS; i++)
		memcpy((char *)change + fields[i].offset, payload + place_of(format, i),
		       fields[i].size);
}

void payload__make(const struct payload_format *format, const struct task_switch *change,
		   void *payload)
{
	memset(payload, 0, format->size);
	memcpy(payload, &format->id, sizeof(format->id));
	for (int i = 0; i < PAYLOAD_FIELDS; i++) {
		const char *value = (const char *)change + fields[i].offset;
		/* What follows a name's end may be an earlier name. */
		size_t size = fields[i].size == SWITCH_COMM_LEN ? strnlen(value, SWITCH_COMM_LEN) :
								  fields[i].size;

		memcpy(payload + place_of(format, i), value, size);
	}
}
