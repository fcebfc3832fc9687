// SPDX-License-Identifier: GPL-2.0
//
// For a command, perf stat prints 0 for duration_time, and "nan" for the metrics that use it.

// in builtin-stat.c
@stat_times_include@
@@
  #include "builtin.h"
+ #include "fixes/stat-times.h"

// in builtin-stat.c
@stat_times_enable@
statement S;
@@
+ evlist__enable_tools_for_exec(evsel_list);
  if (!target__enable_on_exec(&target)) S
