// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../stat-row.cocci that differ by base.

// in util/stat-display.c
@row_prefix@
@@
+ os.prefix = stat_row__prefix(config, os.prefix);
  print_header(config, ...);
