// SPDX-License-Identifier: GPL-2.0
//
// Lets stat/rows.c put its own columns where an interval's time is, and marks on a line.

// in util/stat.h
@row_config@
@@
  struct perf_stat_config {
	...
	const char *csv_sep;
+	const struct stat_row_style *row_style;
	...
  };

// in util/stat-display.c
@row_include@
@@
  #include "stat.h"
+ #include "stat/csv.h"
+ #include "stat/display.h"

// in util/stat-display.c, 4 times
@row_heading@
@@
  fprintf(output, ...,
-	INTERVAL_LEN - 1, "time"
+	INTERVAL_LEN - 1, stat_row__heading(config)
	, ...)

// in util/stat-display.c
@row_csv_heading@
@@
  fprintf(config->output,
-	"time%s"
+	"%s%s", stat_row__heading(config)
	, ...)

// in util/stat-display.c
@row_csv_count@
@@
+ if (ok && stat_csv__count(config, evsel, avg))
+	return;
  if (ok) fprintf(output, fmt, avg, sep); else fprintf(...);

// in util/stat-display.c, 2 times
@row_precision@
@@
+ fmt = stat_row__count_format(config, evsel, fmt);
  if (ok) fprintf(output, fmt, ...); else fprintf(...);

// in util/stat-display.c
@row_count@
statement S1, S2;
@@
  printout(...)
  {
	...
+	stat_row__begin_count(config, counter, aggr_idx);
	if (config->csv_output) S1 else S2
	...
  }

// in util/stat-display.c
@row_end@
@@
  printout(config, os, uval, run, ena, avg, aggr_idx);
+ stat_row__end_count(config);

// In JSON the marks go before the brace, and the second call finds none left.
// in util/stat-display.c, 2 times
@row_metrics_end@
@@
  print_metric_end(...)
  {
	<...
+	stat_row__end_line(config);
	fputc(..., output);
	...>
  }

// in util/stat-display.c
@row_csv_running@
statement S;
@@
  print_running_csv(...)
  {
	...
+	if (stat_csv__running(config, run, ena))
+		return;
	if (run != ena) S
	...
  }

// in util/stat-display.c
@row_csv_metric@
statement S;
@@
  print_metric_csv(...)
  {
	...
+	if (stat_csv__metric(config, fmt, unit, val))
+		return;
	if (unit == NULL || ...) S
	...
  }

// in util/stat-display.c
@row_idle_line@
@@
  printout(...)
  {
	<...
	if (
-	    run == 0 || ena == 0
+	    ((run == 0 || ena == 0) && !stat_row__is_idle_line(config, counter, aggr_idx))
	    || ...) { ... }
	...>
  }

// in util/stat.c
@row_idle_include@
@@
  #include "stat.h"
+ #include "stat/display.h"

// in util/stat.c
@row_idle_cpu@
@@
  evsel__count_has_error(...)
  {
	...
	if (config->aggr_mode == AGGR_GLOBAL
+	    || stat_row__is_idle(config, count->ena)
	   ) return false;
	...
  }
