// SPDX-License-Identifier: GPL-2.0
//
// perf stat record crashes on duration_time, and no perf reads its file of a tracepoint.

// in builtin-stat.c
@stat_record_include@
@@
  #include "builtin.h"
+ #include "fixes/stat-record.h"

// in builtin-stat.c
@stat_record_tool_ids@
statement S;
@@
+ if (STAT_RECORD && evsel__is_tool(counter)) {
+	err = evsel__store_tool_ids(counter, evsel_list);
+	if (err)
+		goto err_out;
+	continue;
+ }
  if (evsel__should_store_id(counter) && ...) S

// in builtin-stat.c
@stat_record_formats@
@@
+ stat_record__keep_formats(perf_stat.session);
  err = perf_session__write_header(...);
