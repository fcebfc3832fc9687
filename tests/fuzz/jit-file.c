// SPDX-License-Identifier: GPL-2.0
/*
 * A perf map or a jitdump file gives tame names, and the same ones however it is cut into pieces.
 * The input's first byte has the kind of file in its top bit, and the pieces' size in the others.
 */
#include <linux/kernel.h>
#include <zlib.h>
#include "fuzz.h"
#include "snapshot/jit/parser.h"

/* Longer inputs than libFuzzer makes: each of these bytes stands for a name's length of them. */
#define STRETCHED '~'

static unsigned long sum;

static void found(struct jit_parser *parser, const struct jit_code *code)
{
	const u64 numbers[] = { code->start, code->end, code->from, code->time, code->is_listed };

	CHECK(code->start < code->end && (code->name || parser->is_jitdump));
	sum = crc32(sum, (const u8 *)numbers, sizeof(numbers));
	if (!code->name)
		return;
	CHECK(*code->name && strlen(code->name) < JIT_NAME_SIZE && is_printable(code->name));
	sum = crc32(sum, (const u8 *)code->name, strlen(code->name));
}

static unsigned long parse(bool is_jitdump, const char *file, size_t size, size_t step)
{
	struct jit_parser parser = { .found = found, .is_jitdump = is_jitdump };
	size_t used = 0, written = 0;
	struct jit_code code;

	sum = 0;
	while (written < size) {
		written = min(written + step, size);
		used += jit_parser__feed(&parser, file + used, written - used);
		CHECK(used <= written && (written - used < JIT_PIECE_MIN || parser.is_broken));
	}
	if (jit_parser__half_line(file + used, size - used, &code))
		CHECK(code.start < code.end);
	return sum + parser.nr_bad;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	size_t len = 0;
	char *file = NULL;

	for (size_t i = 1; i < size; i++)
		len += data[i] == STRETCHED ? JIT_NAME_SIZE : 1;
	if (!len || len > 8 * JIT_PIECE_MIN)
		return 0;
	file = malloc(len);
	for (size_t i = 1, at = 0; i < size; i++) {
		size_t nr = data[i] == STRETCHED ? JIT_NAME_SIZE : 1;

		memset(file + at, data[i], nr);
		at += nr;
	}
	CHECK(parse(*data >> 7, file, len, len) == parse(*data >> 7, file, len, (*data & 127) + 1));
	free(file);
	return 0;
}
