// SPDX-License-Identifier: GPL-2.0
//
// perf stat record compresses nothing, but writes that feature with a buffer size of 0. For that,
// perf 7.3 refuses the whole file.

// in builtin-stat.c
@stat_record_not_compressed@
@@
  perf_header__clear_feat(&session->header, HEADER_DIR_FORMAT);
+ perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
