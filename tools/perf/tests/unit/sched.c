// SPDX-License-Identifier: GPL-2.0
/* The gap rule, and the payloads of sched_switch. */
#include <linux/kernel.h>
#include <stdlib.h>
#include "sched/gaps.h"
#include "sched/payload.h"
#include "tests/unit/unit.h"

#define PERIOD 1000

/* A ring gets a record about every period, and drops a run of them. */
UNIT_TEST(sched_gap_is_where_the_records_were_dropped)
{
	for (int i = 0; i < 2000; i++) {
		struct ring_times times = {};
		u64 time = PERIOD, last_kept, lost_at;
		struct gap gap;

		for (u32 nr = 2 + unit__random(4); nr--;) {
			time += PERIOD - 100 + unit__random(200);
			ring_times__add(&times, time);
		}
		last_kept = time;
		time += (2ULL + unit__random(50)) * PERIOD;
		/* LOST is sorted either before the record that fitted again, or just after it. */
		lost_at = time + (i % 2 ? unit__random(20) : 0);
		if (i % 2)
			ring_times__add(&times, time);

		gap = ring_times__gap(times, lost_at, PERIOD);
		CHECK_EQ(gap.start, last_kept);
		CHECK_EQ(gap.end, time);

		/* With no period to go by, it may take in one more interval, but never less. */
		gap = ring_times__gap(times, lost_at, 0);
		CHECK(gap.start <= last_kept && gap.start + 2ULL * PERIOD > last_kept);
		CHECK_EQ(gap.end, lost_at);
	}
}

UNIT_TEST(sched_gaps_give_the_first_missing_time)
{
	enum { CPUS = 4, LENGTH = 3000 };

	for (int nr_gaps = 0; nr_gaps < 60; nr_gaps += 3) {
		u8 missing[LENGTH] = {};
		struct gaps gaps = {};

		for (int i = 0; i < nr_gaps; i++) {
			struct gap gap = { .start = unit__random(LENGTH - 500) };

			gap.end = gap.start + 1 + unit__random(i % 8 ? 30 : 499);
			gap.cpu = (int)unit__random(CPUS + 1) - 1;
			CHECK(gaps__add(&gaps, gap));
			for (u64 time = gap.start; time < gap.end; time++)
				missing[time] |= gap.cpu == ANY_CPU ? 0xff : 1 << gap.cpu;
		}
		gaps__sort(&gaps);
		for (int i = 0; i < 500; i++) {
			u64 start = unit__random(LENGTH - 200), end = start + 1 + unit__random(199);
			int cpu = (int)unit__random(CPUS + 1) - 1;
			u64 want = start;

			while (want < end && !(missing[want] & (cpu == ANY_CPU ? 0xff : 1 << cpu)))
				want++;
			CHECK_EQ(gaps__first_missing(&gaps, start, end, cpu), want);
		}
		free(gaps.all);
	}
}

/* sched_switch as kernels lay it out: with a long of either size, and more common fields. */
#define KERNEL_SWITCH(name, state_type, nr_extra)		\
	struct name {						\
		u16		common_type;			\
		u8		common_flags, preempt_count;	\
		s32		common_pid;			\
		u32		extra[nr_extra];		\
		char		prev_comm[16];			\
		s32		prev_pid, prev_prio;		\
		state_type	prev_state;			\
		char		next_comm[16];			\
		s32		next_pid, next_prio;		\
	}

KERNEL_SWITCH(switch_64, s64, 0);
KERNEL_SWITCH(switch_32, s32, 0);
KERNEL_SWITCH(switch_realtime, s64, 1);
KERNEL_SWITCH(switch_short_state, s16, 0);
KERNEL_SWITCH(switch_too_long, s64, 60);

struct named_field {
	const char		*name;
	struct payload_field	place;
};

#define FIELD(type, name) { #name, { offsetof(type, name), sizeof(((type *)0)->name) } }
#define FIELDS(type) ((struct named_field[]){						\
	FIELD(type, common_pid), FIELD(type, prev_comm), FIELD(type, prev_pid),		\
	FIELD(type, prev_prio), FIELD(type, prev_state), FIELD(type, next_comm),	\
	FIELD(type, next_pid), FIELD(type, next_prio), {} })

static struct payload_field find_field(void *fields, const char *name)
{
	const struct named_field *field = fields;

	while (field->name && strcmp(field->name, name))
		field++;
	return field->place;
}

static const struct task_switch example = {
	"old\0stale", "fifteen-letters", 11, 120, 22, -1, 256, 0,
};

static void check_layout(struct named_field *fields, const void *kernels, size_t size)
{
	struct task_switch parsed = {}, want = example;
	struct payload_format format;
	char made[PAYLOAD_MAX];

	CHECK(payload_format__init(&format, 321, find_field, fields));
	CHECK(format.size >= size && format.size < size + 8 && format.size % 8 == 4);
	memset(made, 0xff, sizeof(made));
	payload__make(&format, &example, made);
	CHECK(!memcmp(made, kernels, size));

	payload__parse(&format, kernels, &parsed);
	memset(want.prev_comm + 3, 0, SWITCH_COMM_LEN - 3);
	CHECK(!memcmp(&parsed, &want, sizeof(want)));
}

#define EXAMPLE {									\
	.common_type = 321, .common_pid = 11, .prev_comm = "old", .prev_pid = 11,	\
	.prev_prio = 120, .prev_state = 256, .next_comm = "fifteen-letters",		\
	.next_pid = 22, .next_prio = -1 }

UNIT_TEST(sched_payloads_are_as_each_kernel_has_them)
{
	static const struct switch_64 wide = EXAMPLE;
	static const struct switch_32 narrow = EXAMPLE;
	static const struct switch_realtime realtime = EXAMPLE;

	check_layout(FIELDS(struct switch_64), &wide, sizeof(wide));
	check_layout(FIELDS(struct switch_32), &narrow, sizeof(narrow));
	check_layout(FIELDS(struct switch_realtime), &realtime, sizeof(realtime));
}

UNIT_TEST(sched_unknown_payloads_are_refused)
{
	struct payload_format format;

	CHECK(!payload_format__init(&format, 1, find_field, FIELDS(struct switch_short_state)));
	CHECK(!payload_format__init(&format, 1, find_field, FIELDS(struct switch_too_long)));
	/* Without its first field. */
	CHECK(!payload_format__init(&format, 1, find_field, &FIELDS(struct switch_64)[1]));
}
