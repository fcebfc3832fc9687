// SPDX-License-Identifier: GPL-2.0
//
// perf stat record crashes on duration_time, and no perf reads its file of a tracepoint.
// perf stat report prints running totals for intervals, and nothing of a file that is cut short.

// in builtin-stat.c
@stat_record_include@
@@
  #include "builtin.h"
+ #include "fixes/stat-record.h"

// in builtin-stat.c
@stat_record_tool_ids@
@@
- evsel__store_ids(counter, evsel_list)
+ stat_record__store_ids(counter, evsel_list, STAT_RECORD)

// in builtin-stat.c
@stat_record_header@
@@
- perf_session__write_header(perf_stat.session, evsel_list, fd, false)
+ stat_record__write_header(perf_stat.session, fd, interval)

// in builtin-stat.c, 2 times
@stat_subcommand_options@
@@
  argc =
-	parse_options(
+	stat_subcommand__parse(&stat_config,
	...);

// in builtin-stat.c
@stat_report_options@
@@
  struct option options[] = {
	OPT_STRING('i', ...),
+	OPT_STAT_REPORT(&stat_config),
	...
  };

// in builtin-stat.c
@stat_report_start@
statement S1, S2;
@@
  process_stat_config_event(...)
  {
	...
+	if (stat_report__start(session, &stat_config, event))
+		return -ENOMEM;
	if (perf_stat.data.is_pipe) S1 else S2
	...
  }

// in builtin-stat.c
@stat_report_round@
@@
  process_stat_round_event(...)
  {
	...
+	stat_report__begin_round(evsel_list, &stat_config, stat_round);
	process_counters();
	...
  }

// in builtin-stat.c
@stat_report_may_salvage@
@@
  perf_stat.data.mode = PERF_DATA_MODE_READ;
+ perf_stat.data.may_salvage = true;

// in builtin-stat.c
@stat_report_finish@
@@
  __cmd_report(...)
  {
	<...
+	ret = stat_report__finish(&perf_stat.data, ret);
	if (ret) return ret;
	...>
  }

// in util/data.h
@stat_file_flags@
@@
  struct perf_data {
	...
	bool in_place_update;
+	bool may_salvage;
+	bool is_salvaged;
	...
  };

// in util/header.c
@stat_file_include@
@@
  #include "evsel.h"
+ #include "fixes/stat-record-salvage.h"

// in util/header.c
@stat_file_salvage@
statement S;
@@
+ stat_file__salvage(session, &f_header);
  if (header->needs_swap && data->in_place_update) S

// in util/header.c
@stat_file_without_formats@
statement S;
@@
  if (evlist__prepare_tracepoint_events(session->evlist, ...)
+     && stat_file__needs_formats(session)
     ) S
