// SPDX-License-Identifier: GPL-2.0
/* What people type: durations, sizes, labels and control commands. */
#include <errno.h>
#include <linux/kernel.h>
#include <stdio.h>
#include "common/label.h"
#include "common/units.h"
#include "control/line.h"
#include "tests/unit/unit.h"

static long long parsed(int (*parse)(const char *, u64 *), const char *text)
{
	u64 value;

	return parse(text, &value) ?: (long long)value;
}

UNIT_TEST(durations)
{
	static const char *const bad[] = { "", "10", "s", "-1s", "1,5s", "1.s", "10sX", "1s 2s" };

	CHECK_EQ(parsed(units__parse_duration, "250us"), 250000);
	CHECK_EQ(parsed(units__parse_duration, "1.5s"), 1500000000);
	CHECK_EQ(parsed(units__parse_duration, " 20 MS\r\n"), 20000000);
	CHECK_EQ(parsed(units__parse_duration, "2m"), 120000000000);
	CHECK_EQ(parsed(units__parse_duration, "99999999999999999999m"), -ERANGE);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK_EQ(parsed(units__parse_duration, bad[i]), -EINVAL);
	CHECK_STR(units__duration(4999999999).s, "4.9s");
	CHECK_STR(units__duration(250000000).s, "250ms");
}

UNIT_TEST(sizes)
{
	CHECK_EQ(parsed(units__parse_size, "64M"), 64 << 20);
	CHECK_EQ(parsed(units__parse_size, "64 mb"), 64 << 20);
	CHECK_EQ(parsed(units__parse_size, ".5GiB"), 512 << 20);
	CHECK_EQ(parsed(units__parse_size, " '64M' "), 64 << 20);
	CHECK_EQ(parsed(units__parse_size, "6G"), 6LL << 30);
	CHECK_EQ(parsed(units__parse_size, "64"), -EINVAL);
	CHECK_STR(units__size(1536).s, "1.5K");
	CHECK_STR(units__size(32 << 20).s, "32M");
}

UNIT_TEST(labels)
{
	static const char *const bad[] = {
		"a\nb", "\033[2J", "\x7f", "\xff", "\xc3", "\xc0\xaf", "\xc2\x9b", "\xed\xa0\x80",
	};
	char label[LABEL_MAX + 1], name[LABEL_MAX + 1], longest[LABEL_MAX + 2] = {};

	CHECK(!label__parse("  \"slow frame\" \r\n", label));
	CHECK_STR(label, "slow frame");
	CHECK(!label__parse("'a' and 'b'", label));
	CHECK_STR(label, "'a' and 'b'");
	CHECK(!label__parse("../voil\xc3\xa0 $(x)", label));
	label__to_file_name(label, name);
	CHECK_STR(name, ".._voil\xc3\xa0___x_");
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(label__parse(bad[i], label));

	memset(longest, 'x', LABEL_MAX);
	CHECK(!label__parse(longest, label));
	longest[LABEL_MAX] = 'x';
	CHECK(label__parse(longest, label));
}

static char heard[256];

static void hear(const char *what, const char *arg)
{
	size_t len = strlen(heard);

	snprintf(heard + len, sizeof(heard) - len, "%s(%s)", what, arg);
}

static void on_enable(void *ctx __maybe_unused, char *arg)
{
	hear("enable", arg);
}

static void on_stop(void *ctx __maybe_unused, char *arg)
{
	hear("stop", arg);
}

static void on_end(void *ctx __maybe_unused, char *arg)
{
	hear("end", arg);
}

static void on_reject(void *ctx __maybe_unused, const char *reason __maybe_unused)
{
	hear("error", "");
}

/* '|' stands for a pause between two writes, and '@' for a NUL. */
static const char *commands_in(const char *input)
{
	static const struct control_command commands[] = {
		{ "enable", on_enable }, { "stop", on_stop }, { "batch end", on_end },
		{ NULL, NULL },
	};
	struct control_reader reader = { .commands = commands, .reject = on_reject };

	*heard = '\0';
	for (; *input; input++) {
		if (*input == '|')
			control_reader__pause(&reader);
		else
			control_reader__feed(&reader, *input == '@' ? "" : input, 1);
	}
	return heard;
}

UNIT_TEST(control_lines)
{
	char overlong[CONTROL_LINE_MAX + 32] = {};

	CHECK_STR(commands_in("enable\r\n ENABLE  a b \t\nstop\n@"), "enable()enable(a b)stop()");
	CHECK_STR(commands_in("ena|ble\n"), "enable()");
	CHECK_STR(commands_in("stop|\n"), "stop()");
	CHECK_STR(commands_in("batch| e|nd\nBatch \t END 3|batch ending\nbatch\n"),
		  "end()end(3)error()error()");
	CHECK_STR(commands_in("stopwatch|foo\n\n"), "error()error()");

	memset(overlong, 'x', CONTROL_LINE_MAX);
	snprintf(overlong + CONTROL_LINE_MAX, 32, "x|enable\nstop\n");
	CHECK_STR(commands_in(overlong), "error()stop()");
}
