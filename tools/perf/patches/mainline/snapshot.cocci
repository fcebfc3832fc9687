// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../snapshot.cocci that differ by base.

// in builtin-help.c
@snapshot_help@
type T;
@@
  T common_cmds[] = { ...,
	{ "script", ... },
+	{ "snapshot", "Take and write the snapshots of a running perf record" },
	...
  };

// in builtin-record.c
@snapshot_user@
statement S;
@@
+ if (rec->snapshots && target__expand_user(&rec->opts.target, &rec->uid_str))
+	goto out;
  if (rec->opts.target.tid && !rec->opts.no_inherit_set) S
