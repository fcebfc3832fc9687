// SPDX-License-Identifier: GPL-2.0
//
// perf stat --leader-sampling.

// in builtin-stat.c
@leader_include@
@@
  #include "builtin.h"
+ #include "stat/leader/hooks.h"

// in builtin-stat.c
@leader_state@
@@
  static bool sync_run = ...;
+ static struct leader_stat leader_stat;
+ static struct leader_output leader_report;

// in builtin-stat.c
@leader_options@
@@
  struct option stat_options[] = { ...,
-	OPT_UINTEGER('I', ...),
+	OPT_LEADER_INTERVAL(&leader_stat.opts, &stat_config.interval),
+	OPT_LEADER_SAMPLING(&leader_stat.opts),
	...
  };

// in builtin-stat.c
@leader_check@
@@
+ if (leader_opts__check(&leader_stat.opts, &stat_config, &target, argc > 0))
+	goto out;
  timeout = stat_config.timeout;

// in builtin-stat.c
@leader_start@
@@
+ err = leader_stat__start(&leader_stat, evsel_list, &stat_config, &target, &stat_control,
+			   perf_stat.session, &perf_stat.bytes_written);
+ if (err)
+	goto err_out;
  if (...) { pr_info(EVLIST_DISABLED_MSG); } else { ... }

// in builtin-stat.c
@leader_elapsed@
@@
  t1 = rdclock();
+ t1 = t0 + leader_stat__elapsed(&leader_stat, t1 - t0);

// in builtin-stat.c
@leader_exit@
@@
+ status = leader_stat__exit(&leader_stat, status);
  evlist__finalize_ctlfd(...);

// A report has no other use for this field, so it holds the cell's mark until the round.
// in util/stat.c
@leader_report_mark@
@@
  count.run = st->run;
+ count.lost = st->header.misc;

// in builtin-stat.c
@leader_report_round@
@@
  process_stat_round_event(...)
  {
	...
+	if (stat_round->header.misc)
+		return leader_report__round(&leader_report, evsel_list, &stat_config, &target, stat_round);
	process_counters();
	...
  }

// in builtin-stat.c
@leader_report_end@
@@
  ret = perf_session__process_events(...);
+ ret = leader_report__exit(&leader_report, ret);
