// SPDX-License-Identifier: GPL-2.0
/* The line in which a snapshot's header says what took it. */
#include <linux/kernel.h>
#include "common/snapshot-header.h"
#include "common/text.h"
#include "tests/unit/unit.h"

#define NUMBERS "id = 12, time = 5107.004431, "

static const char line[] = NUMBERS
	"trigger = event, cause = a:b if x, y, not recorded = CPU 1, label = \xc3\xa9, cause = z";

UNIT_TEST(snapshot_header_gives_each_field)
{
	struct snapshot_header header;

	CHECK(snapshot_header__parse(&header, line));
	CHECK_EQ(header.id, 12);
	CHECK_EQ(header.time, 5107004431000);
	CHECK_STR(header.trigger, "event");
	CHECK_STR(header.cause, "a:b if x, y");
	CHECK_STR(header.not_recorded, "CPU 1");
	CHECK_STR(header.label, "\xc3\xa9, cause = z");

	CHECK(snapshot_header__parse(&header, "id = 1, time = 0.000001, trigger = signal"));
	CHECK(!*header.cause && !*header.not_recorded && !*header.label);
	CHECK(!snapshot_header__parse(&header, "id = 1, time = soon, trigger = signal"));
	CHECK(!snapshot_header__parse(&header, ""));
}

UNIT_TEST(snapshot_header_is_printable_whatever_the_damage)
{
	for (int i = 0; i < 20000; i++) {
		struct snapshot_header header;
		const char *const texts[] = {
			header.trigger, header.cause, header.not_recorded, header.label,
		};
		char damaged[sizeof(line) + 400] = {};

		memcpy(damaged, line, sizeof(line));
		memset(damaged + unit__random(sizeof(line)), unit__random(256), unit__random(400));
		damaged[unit__random(sizeof(line))] = unit__random(256);
		snapshot_header__parse(&header, damaged);
		for (size_t j = 0; j < ARRAY_SIZE(texts); j++) {
			for (const char *at = texts[j]; *at; at += text__printable_length(at))
				CHECK(text__printable_length(at));
		}
	}
}
