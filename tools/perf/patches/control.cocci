// SPDX-License-Identifier: GPL-2.0
//
// perf record and perf stat leave their control fd to control/record.c and control/stat.c.
// The latter also takes the place of perf stat's loop.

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

// in builtin-stat.c
@control_stat_loop@
statement S1, S2;
@@
  dispatch_events(...)
  {
	...
+	if (stat_control__is_needed(&stat_control, evsel_list))
+		return stat_control__run(&stat_control, &(struct stat_run){
+			.evlist = evsel_list, .config = &stat_config, .target = &target,
+			.child_pid = &child_pid, .done = &done, .forks = forks, .times = times,
+			.is_alive = is_target_alive, .print_interval = process_interval, });
	if (interval) S1 else S2
	...
  }

// in builtin-stat.c
@control_stat_loop_wanted@
@@
- interval || timeout || evlist__ctlfd_initialized(evsel_list)
+ interval || timeout || stat_control__is_needed(&stat_control, evsel_list)

// in builtin-stat.c
@control_stat_rates@
@@
+ stat_control__time_interval(&stat_control, &rs);
  print_counters(&rs, ...);

// in builtin-stat.c
@control_stat_last_run@
@@
+ if (stat_control__ends_repeats(&stat_control, &stat_config, run_idx))
+	break;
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
+ stat_control__signalled(signo);

// in builtin-stat.c
@control_stat_stored_rates@
statement S;
@@
+ if (evlist__ctlfd_initialized(evsel_list))
+	stat_record__mark_real_lengths(event);
  if (perf_data__write(&perf_stat.data, event, ...) < 0) S
