// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../wall.cocci that differ by base.

// After -a has become the target of a command line that names none.
// in builtin-record.c
@wall_prepare@
statement S;
@@
+ if (wall__prepare_record(WALL_HOST(rec, &rec->opts.target.uid_str)))
+	return -1;
  if (nr_cgroups && !rec->opts.target.system_wide) S
