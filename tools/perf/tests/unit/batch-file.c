// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include "stat/batch/file/reader.h"
#include "stat/batch/file/writer.h"
#include "tests/unit/unit.h"

#define NR_ROWS 20000

static struct batch batches[NR_ROWS];
static struct batch_value values[NR_ROWS][2];
static u8 bytes[2 << 20];

static u64 any_number(void)
{
	return ((u64)unit__random(UINT32_MAX) << 32 | unit__random(UINT32_MAX)) >> unit__random(64);
}

static size_t write_rows(int nr)
{
	const struct batch_column columns[] = {
		{ "clock", "ms", .scale = 0.5 }, { "faults", "", .scale = 1 },
	};
	const struct batch_losses losses = { .nr[BATCH_LOSS__FULL] = 7, .reason = "why" };
	struct batch_writer writer;
	int fd = memfd_create("file", 0);

	CHECK(!batch_writer__init(&writer, fd, "perf x", columns, 2));
	for (int i = 0; i < nr; i++) {
		batches[i] = (struct batch){
			.kind = unit__random(2), .tid = unit__random(3),
			.probe_ns = unit__random(2),
			.start = any_number(), .duration = any_number(), .items = any_number(),
		};
		snprintf(batches[i].label, LABEL_MAX + 1, "%.*u", unit__random(2) * 64,
			 unit__random(400));
		values[i][0] = (struct batch_value){ any_number(), FULL_SHARE };
		values[i][1] = (struct batch_value){ any_number(), 5000 * unit__random(3) };
		CHECK(!batch_writer__add(&writer, &batches[i], values[i]));
	}
	CHECK(!batch_writer__flush(&writer, &losses) && !batch_writer__finish(&writer));
	batch_writer__exit(&writer);
	return pread(fd, bytes, sizeof(bytes), 0);
}

/* Returns how many rows it gave, all of them right; negative if it also saw a problem. */
static int read_rows(size_t size, bool compare)
{
	FILE *file = fmemopen(bytes, size, "r");
	struct batch_reader reader;
	bool opened = batch_reader__init(&reader, file);
	int nr = 0;

	for (; opened && batch_reader__next(&reader); nr++) {
		const struct batch *got = &reader.batch, *want = &batches[nr];

		if (!compare)
			continue;
		CHECK(got->kind == want->kind && got->tid == want->tid &&
		      got->probe_ns == want->probe_ns);
		CHECK(got->start == want->start && got->items == want->items);
		CHECK(reader.values[0].count == want->duration && got->number == nr + 1ULL);
		CHECK_STR(got->label, want->label);
		for (int i = 0; i < 2; i++)
			CHECK(reader.values[i + 1].count == values[nr][i].count &&
			      reader.values[i + 1].share == values[nr][i].share);
	}
	CHECK(reader.problem || !compare || reader.losses.nr[BATCH_LOSS__FULL] == 7);
	batch_reader__exit(&reader);
	fclose(file);
	return reader.problem ? -nr - 1 : nr;
}

UNIT_TEST(batch_file_round_trip)
{
	size_t size = write_rows(NR_ROWS);

	CHECK_EQ(read_rows(size, true), NR_ROWS);
	CHECK(read_rows(size / 2, true) < -NR_ROWS / 3);
}

UNIT_TEST(batch_file_damage_is_noticed)
{
	size_t size = write_rows(5);

	for (size_t i = 0; i < size; i++) {
		CHECK(!i || read_rows(i, true) < 0);
		bytes[i] ^= 1 << i % 8;
		CHECK(read_rows(size, true) < 0);
		bytes[i] ^= 1 << i % 8;
	}
}

/* With checksums that fit, so that the parser itself meets the damage. */
UNIT_TEST(batch_file_forged)
{
	size_t size = write_rows(5);
	u8 good[1024];
	int nr_refused = 0;

	memcpy(good, bytes, size);
	for (int round = 0; round < 1000; round++) {
		u32 header[2];

		memcpy(bytes, good, size);
		for (u8 *block = bytes + sizeof(BATCH_MAGIC); block < bytes + size;
		     block += BLOCK_HEADER_SIZE + header[0]) {
			memcpy(header, block + 1, sizeof(header));
			if (header[0] && unit__random(2))
				block[BLOCK_HEADER_SIZE + unit__random(header[0])] =
					unit__random(256);
			header[1] = crc32(*block, block + BLOCK_HEADER_SIZE, header[0]);
			memcpy(block + 1, header, sizeof(header));
		}
		nr_refused += read_rows(size, false) < 0;
	}
	CHECK(nr_refused > 100);
}

/* Made from Documentation/batch-file.md, not by the writer. Every release must read it. */
UNIT_TEST(batch_file_version_1)
{
	static const char stored[] =
		"\x50\x45\x52\x46\x42\x41\x54\x43\x48\x0a\x01"
		"\x43\x10\x00\x00\x00\x41\x36\xfe\x3a\x01\x70\x01\x02\x63\x73\x00\x80\x80"
		"\x80\x80\x80\x80\x80\xf0\x3f"
		"\x52\x12\x00\x00\x00\xa3\x5a\xb1\x35\x5c\x05\x02\x72\x78\x2a\x09\x64\xac"
		"\x02\x07\x03\x21\x03\x01\x00\x04\x64"
		"\x4c\x0a\x00\x00\x00\x4b\x59\x73\x41\x01\x02\x03\x04\x05\x06\x07\x08\x09\x00"
		"\x45\x00\x00\x00\x00\x45\x00\x00\x00";
	FILE *file = fmemopen((void *)stored, sizeof(stored) - 1, "r");
	struct batch_reader reader;
	const struct batch *batch = &reader.batch;

	CHECK(batch_reader__init(&reader, file));
	CHECK_STR(reader.columns[1].name, "cs");
	CHECK(reader.nr_columns == 2 && reader.columns[1].scale == 0.5);

	CHECK(batch_reader__next(&reader));
	CHECK_STR(batch->label, "rx");
	CHECK(batch->kind == BATCH__COMPLETE && batch->tid == 42 && batch->probe_ns == 9);
	CHECK(batch->start == 50 && batch->duration == 300 && batch->items == 7);
	CHECK(reader.values[1].count == 3 && reader.values[1].share == FULL_SHARE);

	CHECK(batch_reader__next(&reader));
	CHECK_STR(batch->label, "rx");
	CHECK(batch->kind == BATCH__INCOMPLETE && batch->tid == 42 && batch->start == 48);
	CHECK(reader.values[1].count == 4 && reader.values[1].share == 9900);

	CHECK(!batch_reader__next(&reader) && !reader.problem);
	CHECK(reader.losses.nr[BATCH_LOSS__FULL] == 1);
	CHECK(reader.losses.nr[BATCH_LOSS__OTHER_VERSION] == 8);
	batch_reader__exit(&reader);
	fclose(file);
}
