// SPDX-License-Identifier: GPL-2.0
//
// Lets perf stat report tell the tool events in a file from either base.

// in builtin-stat.c
@stat_report_tools_include@
@@
  #include "builtin.h"
+ #include "compat/stat-report.h"

// in builtin-stat.c
@stat_report_tools@
@@
  perf_event__read_stat_config(...);
+ stat_report__find_tool_events(evsel_list);
