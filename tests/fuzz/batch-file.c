// SPDX-License-Identifier: GPL-2.0
/* The blocks of a batch file, as they come and with checksums that fit. */
#include <zlib.h>
#include "stat/batch/file/reader.h"
#include "fuzz.h"

static void read_all(u8 *bytes, size_t size)
{
	FILE *file = fmemopen(bytes, size, "r");
	struct batch_reader reader;
	bool opened = batch_reader__init(&reader, file);

	CHECK(opened || reader.problem);
	for (size_t i = 0; opened && i < reader.nr_columns; i++)
		CHECK(is_printable(reader.columns[i].name) && is_printable(reader.columns[i].unit));
	reader.wants_regions = true;
	while (opened && batch_reader__next(&reader)) {
		CHECK(is_printable(reader.batch.label) && reader.batch.kind < NR_BATCH_KINDS);
		CHECK(reader.batch.depth <= REGION_DEPTH_MAX &&
		      !reader.batch.depth == (reader.batch.kind != BATCH__REGION));
		for (size_t i = 0; i < reader.nr_columns; i++)
			CHECK(reader.values[i].share <= FULL_SHARE);
	}
	CHECK(is_printable(reader.losses.reason));
	batch_reader__exit(&reader);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	size_t total = sizeof(BATCH_MAGIC) + size;
	u8 *bytes = malloc(total);
	u32 header[2];

	memcpy(bytes, BATCH_MAGIC, sizeof(BATCH_MAGIC));
	bytes[sizeof(BATCH_MAGIC) - 1] = BATCH_VERSION;
	memcpy(bytes + sizeof(BATCH_MAGIC), data, size);
	read_all(bytes, total);

	for (size_t at = sizeof(BATCH_MAGIC); at + BLOCK_HEADER_SIZE <= total;
	     at += BLOCK_HEADER_SIZE + header[0]) {
		header[0] = bytes[at + 1] % (total - at - BLOCK_HEADER_SIZE + 1);
		header[1] = crc32(bytes[at], bytes + at + BLOCK_HEADER_SIZE, header[0]);
		memcpy(bytes + at + 1, header, sizeof(header));
	}
	read_all(bytes, total);
	free(bytes);
	return 0;
}
