// SPDX-License-Identifier: GPL-2.0
//
// The snapshot queue reads the control fd in its own loop.

// in builtin-record.c
@queue_has_control@
@@
+ err = 0;
+ if (rec->snapshots == NULL)
  err = record_control__start(...);
