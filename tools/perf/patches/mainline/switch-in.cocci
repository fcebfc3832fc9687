// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../switch-in.cocci that differ by base.

// in builtin-record.c
@switch_in_user@
statement S;
@@
+ if (switch_in_opts__are_given(&rec->switch_in_opts) &&
+     target__expand_user(&rec->opts.target, &rec->uid_str))
+	goto out;
  if (rec->opts.target.tid && !rec->opts.no_inherit_set) S
