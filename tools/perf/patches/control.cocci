// SPDX-License-Identifier: GPL-2.0
//
// perf record and perf stat read their control fd with control/line.c.

// in builtin-record.c
@control_record_include@
@@
  #include "builtin.h"
+ #include "control/record.h"

// in builtin-record.c
@control_record_state exists@
@@
  __cmd_record(...)
  {
	...
-	enum evlist_ctl_cmd cmd = ...;
+	struct record_control control = {
+		.rec = rec, .snapshot = hit_auxtrace_snapshot_trigger, .done = &done, };
	... when any
-	if (evlist__ctlfd_process(...) > 0) { ... }
	... when any
  }

// in builtin-record.c
@control_record_start@
@@
+ err = record_control__start(&control, rec->evlist, &thread->pollfd);
+ if (err < 0)
+	goto out_child;
  err = event_enable_timer__start(...);

// in builtin-record.c
@control_record_process@
statement S;
@@
+ record_control__process(&control);
  if (fdarray__filter(&thread->pollfd, ...) == 0) S

// in builtin-record.c
@control_record_exit@
@@
+ record_control__exit(&control);
  evlist__finalize_ctlfd(...);

// in builtin-stat.c
@control_stat_include@
@@
  #include "builtin.h"
+ #include "control/stat.h"

// in builtin-stat.c
@control_stat_state@
@@
  static bool interval_count;
+ static struct stat_control stat_control;
+ static volatile sig_atomic_t signr;

// in builtin-stat.c
@control_stat_loop@
statement S1, S2;
@@
  dispatch_events(...)
  {
	...
+	if (evlist__ctlfd_initialized(evsel_list) || stat_control.stopping) {
+		struct stat_run run = {
+			.evlist = evsel_list, .config = &stat_config, .target = &target,
+			.signr = &signr, .child_pid = &child_pid, .done = &done,
+			.forks = forks, .times = times,
+			.is_alive = is_target_alive, .print_interval = process_interval, };
+
+		return stat_control__run(&stat_control, &run);
+	}
	if (interval) S1 else S2
	...
  }

// in builtin-stat.c
@control_stat_loop_wanted@
@@
  interval || timeout || evlist__ctlfd_initialized(evsel_list)
+ || stat_control.stopping != NULL

// in builtin-stat.c
@control_stat_rates@
@@
+ stat_control__time_interval(&stat_control, &rs);
  print_counters(&rs, ...);

// in builtin-stat.c
@control_stat_last_run@
@@
+ if (stat_control.stopped) {
+	if (!forever)
+		stat_config.run_count = run_idx;
+	break;
+ }
  if (stat_config.run_count != 1 && ...) fprintf(...);

// in builtin-stat.c
@control_stat_exit@
@@
+ stat_control__exit(&stat_control);
  evlist__finalize_ctlfd(...);

// in builtin-stat.c
@control_stat_signal@
@@
  signr = signo;
+ stat_control__signalled();

// in builtin-stat.c
@control_stat_stored_rates@
statement S;
@@
+ if (evlist__ctlfd_initialized(evsel_list))
+	stat_record__mark_real_lengths(event);
  if (perf_data__write(&perf_stat.data, event, ...) < 0) S
