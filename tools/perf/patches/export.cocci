// SPDX-License-Identifier: GPL-2.0
//
// perf export.

// in perf.c
@export_command@
@@
  struct cmd_struct commands[] = { ...,
	{ "evlist", cmd_evlist, 0 },
+	{ "export", cmd_export, 0 },
	...
  };
