// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../batch.cocci that differ by base.

// in util/stat.c
@batch_group_reads@
@@
- leader->core.nr_members > 1
+ leader->core.nr_members > 1 || (config->group_reads && !evsel__is_tool(evsel))

// Here an error of dispatch_events() is in the status.
// in builtin-stat.c
@batch_finish@
@@
  disable_counters();
+ if (batches.opts.enabled)
+	return batch_stat__finish(&batches, status, 0);
