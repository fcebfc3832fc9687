// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../export.cocci that differ by base.

// in builtin-help.c
@export_help@
type T;
@@
  T common_cmds[] = { ...,
	{ "evlist", ... },
+	{ "export", "Write a recording as folded stacks, pprof or a timeline" },
	...
  };
