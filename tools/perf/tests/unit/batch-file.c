// SPDX-License-Identifier: GPL-2.0
/* Random batches through the file's writer and reader, and on into a report's dataset. */
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>
#include "stat/batch/file/reader.h"
#include "stat/batch/file/writer.h"
#include "stat/batch/report/dataset.h"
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

	CHECK(!batch_writer__init(&writer, fd, "perf x", columns, 2, &(struct batch_origin){}));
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

/* Holds one label's group against a plain scan of the batches that were written. */
static void check_group(const struct batch_dataset *dataset, const struct batch_group *group)
{
	size_t nr = batch_dataset__values(dataset, group, 2, PER_ITEM | PER_PROBE_NS), at = 0;
	u64 nr_complete = 0, nr_incomplete = 0, nr_slower = 0;
	const struct batch *last_kept = &group->slowest[group->nr_slowest - 1]->batch;

	for (int i = 0; i < NR_ROWS; i++) {
		const struct batch *batch = &batches[i];

		if (strcmp(batch->label, group->label))
			continue;
		nr_incomplete += batch->kind == BATCH__INCOMPLETE;
		if (batch->kind != BATCH__COMPLETE)
			continue;
		nr_complete++;
		nr_slower += batch->duration > last_kept->duration;
		if (values[i][1].share && batch->items && batch->probe_ns)
			CHECK(at < nr && dataset->scratch[at++] ==
					 (double)values[i][1].count / (double)batch->items);
	}
	CHECK_EQ(at, nr);
	CHECK_EQ(group->nr, nr_complete);
	CHECK_EQ(group->nr_incomplete, nr_incomplete);
	CHECK_EQ(group->nr_slowest, min_t(u64, nr_complete, dataset->max_slowest));
	CHECK(nr_slower < group->nr_slowest);
	for (unsigned int i = 1; i < group->nr_slowest; i++)
		CHECK(group->slowest[i - 1]->batch.duration >= group->slowest[i]->batch.duration);
}

UNIT_TEST(batch_dataset_has_each_labels_values_and_slowest)
{
	FILE *file = fmemopen(bytes, write_rows(NR_ROWS), "r");
	struct batch_dataset dataset = { .max_slowest = 3 };
	struct batch_reader reader;
	u64 nr_batches = 0;

	CHECK(batch_reader__init(&reader, file) && batch_dataset__load(&dataset, &reader));
	for (size_t i = 0; i < dataset.nr_groups; i++) {
		const struct batch_group *group = dataset.groups[i];

		nr_batches += group->nr + group->nr_incomplete;
		CHECK(group->nr_slowest && group->nr <= dataset.largest);
		if (i % 8 == 0)
			check_group(&dataset, group);
	}
	CHECK_EQ(nr_batches, NR_ROWS);
	batch_dataset__exit(&dataset);
	batch_reader__exit(&reader);
	fclose(file);
}
