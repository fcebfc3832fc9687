// SPDX-License-Identifier: GPL-2.0
/* However the bytes from a control fd are cut into pieces, they give the same commands. */
#include <linux/kernel.h>
#include <zlib.h>
#include "control/line.h"
#include "fuzz.h"

static void note(void *sum, const char *text)
{
	*(uLong *)sum = crc32(*(uLong *)sum, (const u8 *)text, strlen(text) + 1);
}

static void run(void *sum, char *arg)
{
	size_t len = strlen(arg);

	CHECK(len < CONTROL_LINE_MAX && !strchr(arg, '\n'));
	CHECK(!len || (!strchr(" \t\r", *arg) && !strchr(" \t\r", arg[len - 1])));
	note(sum, arg);
}

static uLong feed(const u8 *data, size_t size, size_t piece, bool pauses)
{
	static const struct control_command commands[] = {
		{ "enable", run }, { "batch begin", run }, { "batch end", run }, { "stop", run }, {}
	};
	uLong sum = 0;
	struct control_reader reader = { .commands = commands, .reject = note, .ctx = &sum };

	for (size_t at = 0; at < size; at += piece) {
		control_reader__feed(&reader, (const char *)data + at, min(piece, size - at));
		if (pauses)
			control_reader__pause(&reader);
	}
	control_reader__end_line(&reader);
	return sum;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	CHECK(feed(data, size, size, false) == feed(data, size, 1 + size % 7, false));
	feed(data, size, 1 + size % 7, true);
	return 0;
}
