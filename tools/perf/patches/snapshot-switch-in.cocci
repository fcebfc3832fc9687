// SPDX-License-Identifier: GPL-2.0
//
// Where the snapshot queue and --switch-in meet.

// in builtin-record.c
@switch_in_to_queue@
@@
+ rec->switch_in_opts.in_memory = rec->snapshots != NULL;
  err = target__validate(&rec->opts.target);
