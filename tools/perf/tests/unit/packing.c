// SPDX-License-Identifier: GPL-2.0
/* Packed records come back as they were, and make the window longer. */
#include <linux/kernel.h>
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

#define MAX_WORDS (PACKING_MAX_RECORD / sizeof(u64))

static u64 random_word(void)
{
	u64 word = 0;

	for (int i = 0; i < 4; i++)
		word = word << 16 | unit__random(1 << 16);
	return word;
}

/* Each word stays with a chance that differs by record, or is a copy, a neighbour or noise. */
static void change_record(const struct record_layout *layout, u64 *words)
{
	struct perf_event_header *header = (void *)words;
	u32 calm = unit__random(4) ? 4 << unit__random(8) : 1;

	for (u32 i = 1; i < MAX_WORDS; i++) {
		u32 dice = unit__random(calm);

		if (dice == 0)
			words[i] = random_word();
		else if (dice == 1)
			words[i] = words[i - unit__random(2)] ^ random_word() >> unit__random(64);
		else if (dice == 2)
			words[i] = words[unit__random(i)];
	}
	do {
		*header = (struct perf_event_header){
			.type = unit__random(2) ? PERF_RECORD_SAMPLE : unit__random(30),
			.misc = unit__random(3),
			.size = unit__random(unit__random(2) ? 16 : MAX_WORDS + 1) * sizeof(u64),
		};
	} while (!packing__accepts(layout, header));
}

static void random_layout(struct record_layout *layout)
{
	layout__init(layout, random_word() | PERF_SAMPLE_TID | PERF_SAMPLE_TIME);
}

UNIT_TEST(packing_loses_nothing)
{
	for (int round = 0; round < 20; round++) {
		struct packing_model packer = {}, unpacker = {};
		u64 words[MAX_WORDS] = {}, copy[MAX_WORDS];
		const struct perf_event_header *header = (const void *)words;
		struct record_layout layout;

		random_layout(&layout);
		for (int i = 0; i < 500; i++) {
			u8 *start, *end;

			change_record(&layout, words);
			start = malloc(PACKING_ROOM(header->size));
			end = packing__pack(&packer, &layout, (const void *)words, start);
			CHECK(end + sizeof(u64) <= start + PACKING_ROOM(header->size));
			CHECK(packing__unpack(&unpacker, &layout, start, end, copy) == end);
			CHECK(!memcmp(copy, words, header->size));
			free(start);
		}
	}
}

UNIT_TEST(packing_refuses_a_record_that_is_cut_off)
{
	u64 words[MAX_WORDS] = {}, copy[MAX_WORDS];
	u8 packed[PACKING_ROOM(PACKING_MAX_RECORD)];
	struct record_layout layout;

	for (int i = 0; i < 500; i++) {
		struct packing_model packer = {}, unpacker = {};
		u32 size;

		random_layout(&layout);
		change_record(&layout, words);
		size = packing__pack(&packer, &layout, (const void *)words, packed) - packed;
		CHECK(!packing__unpack(&unpacker, &layout, packed, packed + unit__random(size),
				       copy));
	}
}

#define FRAMES 12

struct chain_sample {
	struct rig_sample	sample;
	u64			nr, frames[FRAMES];
};

/* The @n-th sample of 16 tasks, which run anywhere in a call tree of 256 leaves. */
static struct chain_sample nth_sample(u64 n)
{
	u64 noise = (n + 1) * 0x2545f4914f6cdd1dULL;
	u32 task = 1 + (noise >> 60), leaf = noise >> 52 & 255;
	struct chain_sample made = {
		.sample.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(made) },
		.sample.ip = 0x55aa00000000 + leaf * 4096ULL + (noise >> 40 & 255),
		.sample.from = { task, task, 1000 * SEC + n * 250000 + (noise >> 30 & 1023) },
		.sample.cpu = n % 4, .sample.truth = MS, .nr = FRAMES,
	};

	made.frames[0] = PERF_CONTEXT_USER;
	made.frames[1] = made.sample.ip;
	for (int i = 2; i < FRAMES; i++)
		made.frames[i] = 0x55aa00000000 + i * 0x100000ULL + (leaf >> (i - 2)) * 1000ULL;
	return made;
}

/* Overfills the cap, and returns how many samples a snapshot then has. */
static u64 samples_held(bool packs)
{
	const u64 total = 100000;
	const union perf_event *event;
	struct record_counts counts;
	struct view_cursor cursor;
	struct snapshot *snap;
	struct rig rig;
	u64 n;

	rig__init(&rig, 2 << 20, 1000 * SEC, 8, QUEUE_FULL__DUMP);
	rig.store.history.packs = packs;
	for (n = 0; n < total; n++) {
		struct chain_sample made = nth_sample(n);

		rig.now = made.sample.from.time;
		memory_store__add(&rig.store, (const void *)&made);
		CHECK(budget__used(&rig.store.budget) <= rig.store.budget.cap);
	}
	snap = rig__take(&rig);
	counts = snapshot__counts(snap, &rig.store.history);
	CHECK_EQ(counts.bytes, counts.samples * sizeof(struct chain_sample));
	CHECK_EQ(rig.store.history.cut_bytes + counts.bytes, total * sizeof(struct chain_sample));

	cursor = VIEW_CURSOR(&snap->view);
	for (n = total - counts.samples; (event = view_cursor__next(&cursor)); n++) {
		struct chain_sample made = nth_sample(n);

		CHECK(!memcmp(event, &made, sizeof(made)));
	}
	CHECK_EQ(n, total);
	CHECK_EQ(cursor.bytes, view__bytes(&snap->view));
	rig__exit(&rig);
	return counts.samples;
}

UNIT_TEST(packing_makes_the_window_three_times_as_long)
{
	CHECK(samples_held(true) > 3 * samples_held(false));
}
