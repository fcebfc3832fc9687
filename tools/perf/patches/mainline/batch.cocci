// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../batch.cocci that differ by base.

// in builtin-stat.c
@batch_group_reads@
@@
- leader->core.nr_members > 1
+ leader->core.nr_members > 1 || (config->group_reads && !evsel__is_tool(evsel))

// in builtin-stat.c
@batch_before_open@
@@
  if (evsel__is_bperf(counter)) continue;
+ batch_stat__before_open(&batches, counter);

// in builtin-help.c
@batch_help@
type T;
@@
  T common_cmds[] = { ...,
	{ "archive", ... },
+	{ "batch", "Store, report and compare the counts of batches of work" },
	...
  };

// in builtin-stat.c
@batch_finish@
@@
  disable_counters();
+ if (batches.opts.enabled)
+	return batch_stat__finish(&batches, status, err);
