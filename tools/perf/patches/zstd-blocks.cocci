// SPDX-License-Identifier: GPL-2.0
//
// A zstd block holds up to 128 KiB and a record 64 KiB, so a block can span records. perf takes a
// record that completes no block for damaged. Each base's file of this name makes
// zstd_decompress_stream() return SIZE_MAX for a real error.

// in util/tool.c
@no_output_is_no_error@
@@
- !decomp_size
+ decomp_size == SIZE_MAX

// Besides a full ring, a record can complete the two blocks that stock's compressor held back.
// in util/tool.c
@room_for_late_blocks@
@@
+ decomp_len += ZSTD_BLOCKSIZE_MAX * 2UL;
  if (decomp_last) { ... }

// in util/zstd.c
@small_blocks_include@
@@
  #include "util/debug.h"
+ #include "fixes/zstd-blocks.h"

// in util/zstd.c
@small_blocks@
@@
- ZSTD_compressStream
+ zstd__compress_small_blocks
  (...)
