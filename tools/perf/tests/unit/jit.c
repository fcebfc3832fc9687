// SPDX-License-Identifier: GPL-2.0
/* The names of generated code, against a simulated runtime that frees, reuses and moves it. */
#include <linux/kernel.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include "snapshot/jit/log-writer.h"
#include "snapshot/jit/names.h"
#include "snapshot/jit/parser.h"
#include "unit.h"

#define NR_ADDRESSES	200
#define NR_STEPS	4000
#define MAX_SIZE	4

/* The number of the function at each address after each step, or 0. Time counts steps. */
static u16 truth[NR_STEPS][NR_ADDRESSES];
static char file[1 << 20] __aligned(8);
static size_t file_size;

static void free_function(u16 *now, u16 function)
{
	for (int i = 0; i < NR_ADDRESSES; i++)
		now[i] = now[i] == function ? 0 : now[i];
}

static void place(u16 *now, const struct jit_record *record, u16 function)
{
	for (u64 i = record->start; i < record->end; i++)
		free_function(now, now[i]);
	for (u64 i = record->start; i < record->end; i++)
		now[i] = function;
}

/* The log learns of each step only at the next multiple of @period, or exactly if that is 0. */
static void step(struct jit_log_writer *writer, u64 time, u64 period)
{
	u16 *now = memcpy(truth[time], truth[time - 1], sizeof(*truth));
	u64 start = unit__random(NR_ADDRESSES - MAX_SIZE);
	u64 from = unit__random(NR_ADDRESSES - 1) + 1;
	struct jit_record record = {
		.type = JIT_RECORD__NAME, .start = start, .end = start + 1 + unit__random(MAX_SIZE),
		.after = period ? time / period * period : time,
		.by = period ? (time / period + 1) * period : time,
	};
	u16 function = time;
	char name[16];

	if (!period && now[from] && now[from - 1] != now[from]) {
		function = now[from];
		free_function(now, function);
		record.type = JIT_RECORD__MOVE;
		jit_log_writer__add(writer, &record, &from, sizeof(from));
	} else {
		jit_log_writer__add(writer, &record, name, sprintf(name, "%u", function) + 1);
	}
	place(now, &record, function);
}

static void copy_file(void *ctx __maybe_unused, int fd)
{
	file_size = pread(fd, file, sizeof(file), 0);
}

/* Samples are held for @window. Returns the most memory that the log took. */
static u64 simulate(u64 period, u64 memory, u64 window)
{
	struct jit_log_writer writer;
	u64 peak = 0;

	page_size = 4096;
	jit_logs__init(1);
	jit_logs__allow(memory);
	jit_log_writer__init(&writer, 1, 0, 0);
	CHECK(jit_log_writer__open(&writer));
	for (u64 time = 1; time < NR_STEPS; time++) {
		step(&writer, time, period);
		writer.floor = time - min(time, window);
		writer.header.checked = time;
		jit_log_writer__commit(&writer);
		peak = max(peak, jit_logs__allow(memory));
	}
	jit_log_writer__lend(&writer, copy_file, NULL);
	jit_log_writer__exit(&writer);
	CHECK_EQ(jit_logs__allow(memory), 0);
	return peak;
}

/* Checks that no name is wrong, and returns the percentage of code that has one, rounded down. */
static u64 judge(u64 since)
{
	u64 all[NR_ADDRESSES / 2], nr = 0, nr_named = 0;
	const struct jit_addresses addresses = { all, ARRAY_SIZE(all) };
	struct jit_names names;
	struct jit_log log;

	for (size_t i = 0; i < addresses.nr; i++)
		all[i] = 2 * i;
	CHECK(jit_log__read(&log, file, file_size));
	CHECK_EQ(jit_names__init(&names, &log, &addresses, since), 0);
	for (u64 i = since * addresses.nr; i < NR_STEPS * addresses.nr; i++) {
		/* Samples come slightly out of order. */
		u64 time = max(since + 2, i / addresses.nr) - unit__random(3);
		u16 function = truth[time][all[i % addresses.nr]];
		const struct jit_function *found;
		bool doubt = false;

		if (!function)
			continue;
		found = jit_names__find(&names, i % addresses.nr, time, &doubt);
		if (found)
			CHECK_EQ(strtol(found->name, NULL, 10), function);
		nr++;
		nr_named += !!found;
	}
	jit_names__exit(&names);
	return nr ? 100 * nr_named / nr : 0;
}

UNIT_TEST(exact_times_name_all_generated_code)
{
	simulate(0, 1 << 30, NR_STEPS);
	CHECK_EQ(judge(0), 100);
}

UNIT_TEST(rough_times_give_no_wrong_name)
{
	simulate(10, 1 << 30, NR_STEPS);
	CHECK(judge(0) >= 75 && judge(0) < 100);
}

UNIT_TEST(a_log_sheds_what_no_sample_needs)
{
	CHECK(simulate(0, 64 << 10, 100) <= 32 << 10);
	CHECK_EQ(jit_logs__nr_dropped(), 0);
	CHECK_EQ(judge(NR_STEPS - 100), 100);
}

UNIT_TEST(a_full_log_drops_names_and_gives_no_wrong_one)
{
	CHECK(simulate(10, 32 << 10, 1000) <= 16 << 10);
	CHECK(jit_logs__nr_dropped() > 0);
	CHECK(judge(NR_STEPS - 1000) > 5 && judge(NR_STEPS - 1000) < 50);
}

UNIT_TEST(a_damaged_log_gives_no_wrong_name)
{
	simulate(10, 1 << 30, NR_STEPS);
	for (int quarters = 3; quarters; quarters--) {
		file[file_size / 4 * quarters + unit__random(64)] ^= 1 << unit__random(8);
		CHECK(abs((int)judge(0) - 22 * quarters) <= 8);
	}
}

static char said[256];

static void say(struct jit_parser *parser __maybe_unused, const struct jit_code *code)
{
	size_t len = strlen(said);

	snprintf(said + len, sizeof(said) - len, "%llx-%llx%s %.12s|", (long long)code->start,
		 (long long)code->end, code->is_listed ? "L" : "", code->name);
}

UNIT_TEST(lines_of_a_perf_map)
{
	static const char map[] = "a0 10 f g\r\n\n\0\0\0 0xB0\t0X1 \t\nzz 1 h\nc0 0 empty\n"
		"ffffffffffffffff 2 wraps\n10000000000000000 1 long\n"
		"0x00000000000000d0 0x0000000000000008 j\ne0 1";
	struct jit_parser parser = { .found = say };
	struct jit_code code;

	CHECK_EQ(jit_parser__feed(&parser, map, sizeof(map) - 1), sizeof(map) - sizeof("e0 1"));
	CHECK_STR(said, "a0-b0 f g|b0-b1 ?|d0-d8L j|");
	CHECK_EQ(parser.nr_bad, 3);
	CHECK(!jit_parser__half_line("e0 1", 4, &code));
	CHECK(jit_parser__half_line("e0 10 ", 6, &code) && code.end == 0xf0);
}
