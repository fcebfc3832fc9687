// SPDX-License-Identifier: GPL-2.0
//
// perf stat --batch and perf batch.

// It serves the later commands too.
// in perf.c
@commands_include@
@@
  #include "builtin.h"
+ #include "commands.h"

// in perf.c
@batch_command@
@@
  struct cmd_struct commands[] = { ...,
	{ "stat", cmd_stat, 0 },
+	{ "batch", cmd_batch, 0 },
	...
  };

// in builtin-stat.c
@batch_include@
@@
  #include "builtin.h"
+ #include "stat/batch/record/hooks.h"

// in builtin-stat.c
@batch_state@
@@
  static bool append_file;
+ static struct batch_stat batches;

// in builtin-stat.c
@batch_options@
@@
  struct option stat_options[] = { ...,
	OPT_BOOLEAN(0, "summary", ...),
+	OPT_BATCH(&batches.opts),
	...
  };

// Before -o is opened.
// in builtin-stat.c
@batch_check@
@@
+ if (batch_opts__check(&batches.opts, &stat_config, &target, &output_name, argc > 0, STAT_RECORD))
+	goto out;
  timeout = stat_config.timeout;

// in builtin-stat.c
@batch_create@
@@
  if (evlist__initialize_ctlfd(...)
+     || batch_stat__prepare(&batches, evsel_list, &stat_config, &target, argv[0])
     ) goto out;

// in builtin-stat.c
@batch_share@
@@
+ batch_stat__share(&batches);
  if (evlist__prepare_workload(...) < 0) { ... }

// A run of batches starts where perf would enable its counters.
// in builtin-stat.c
@batch_start@
@@
  if (target.initial_delay
+     && !batches.opts.enabled
     ) { pr_info(...); } else {
-	err = enable_counters();
+	err = batches.opts.enabled ? batch_stat__start(&batches, &stat_control) : enable_counters();
	...
  }

// in builtin-stat.c
@batch_no_total@
@@
  if (quiet
+     || batches.opts.enabled
     ) return;
  evlist__print_counters(...);

// in builtin-stat.c
@batch_exit@
@@
+ batch_stat__exit(&batches);
  perf_stat__exit_aggr_mode();

// in util/stat.h
@batch_group_reads_config@
@@
  struct perf_stat_config {
	...
	bool no_inherit;
+	bool group_reads;
	...
  };
