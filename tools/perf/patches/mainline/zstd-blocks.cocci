// SPDX-License-Identifier: GPL-2.0
//
// See ../zstd-blocks.cocci.

// in util/zstd.c, 4 times
@decompression_errors@
@@
  zstd_decompress_stream(...)
  {
	<...
-	return 0;
+	return SIZE_MAX;
	...>
  }
