/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps each zstd block smaller than a record, so that every compressed record completes one.
 * An unpatched perf gives up on a file in which one does not. See patches/zstd-blocks.cocci.
 */
#ifndef __PERF_FIXES_ZSTD_BLOCKS_H
#define __PERF_FIXES_ZSTD_BLOCKS_H

#include <linux/kernel.h>
#include <zstd.h>

/* Data that does not compress at all still fits into a record, with zstd's headers. */
#define ZSTD_INPUT_PER_BLOCK (63 * 1024)

/* Stands in for ZSTD_compressStream(). */
static inline size_t zstd__compress_small_blocks(ZSTD_CStream *stream, ZSTD_outBuffer *output,
						 ZSTD_inBuffer *input)
{
	size_t ret = 0;

	while (input->pos < input->size && !ZSTD_isError(ret)) {
		ZSTD_inBuffer block = *input;

		/* It ends the previous block, and returns 0 unless the record is full. */
		ret = ZSTD_flushStream(stream, output);
		if (ret)
			break;
		block.size = min(input->size, input->pos + ZSTD_INPUT_PER_BLOCK);
		ret = ZSTD_compressStream(stream, output, &block);
		input->pos = block.pos;
	}
	return ret;
}

#endif /* __PERF_FIXES_ZSTD_BLOCKS_H */
