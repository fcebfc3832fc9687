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
+ static struct leader_opts leader_opts;
+ static struct leader_stat *leader_stat;
+ static struct leader_report *leader_report;

// in builtin-stat.c
@leader_options@
@@
  struct option stat_options[] = { ...,
-	OPT_UINTEGER('I', ...),
+	OPT_LEADER_INTERVAL(&leader_opts, &stat_config.interval),
+	OPT_LEADER_SAMPLING(&leader_opts),
	...
  };

// in builtin-stat.c
@leader_check@
@@
+ if (leader_opts__check(&leader_opts, &stat_config, &target, argc > 0))
+	goto out;
  timeout = stat_config.timeout;

// in builtin-stat.c
@leader_start@
@@
+ if (leader_opts.event) {
+	struct leader_setting setting = {
+		.evlist = evsel_list, .config = &stat_config, .target = &target,
+		.control = &stat_control, .bytes_written = &perf_stat.bytes_written,
+		.session = perf_stat.session, };
+
+	err = leader_stat__new(&leader_stat, &leader_opts, &setting);
+	if (err)
+		goto err_out;
+ }
  if (...) { pr_info(EVLIST_DISABLED_MSG); } else { ... }

// in builtin-stat.c
@leader_elapsed@
@@
  t1 = rdclock();
+ if (leader_stat)
+	t1 = t0 + leader_stat__elapsed(leader_stat);

// in builtin-stat.c
@leader_delete@
@@
+ status = leader_stat__delete(leader_stat, status);
  evlist__finalize_ctlfd(...);

// in builtin-stat.c
@leader_report_counts@
@@
  perf_stat.tool.stat =
-	perf_event__process_stat_event
+	leader_report__stat
  ;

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
+ ret = leader_report__delete(leader_report, ret);
