// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../wall.cocci that differ by base.

// in builtin-help.c
@wall_help@
type T;
@@
  T common_cmds[] = { ...,
	{ "top", ... },
+	{ "wall", "Show where an application's wall time went" },
	...
  };
