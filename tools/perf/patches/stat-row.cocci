// SPDX-License-Identifier: GPL-2.0
//
// Lets stat-row/ put its own columns where an interval's time is, and marks on a line.

// in util/stat.h
@row_config@
@@
  struct perf_stat_config {
	...
	const char *csv_sep;
+	const char *row_prefix;
+	const char *row_heading;
+	bool row_idle_is_zero;
+	void (*row_count)(struct perf_stat_config *config, struct evsel *evsel, int aggr_idx);
+	void (*row_end)(struct perf_stat_config *config);
	...
  };

// in util/stat-display.c
@row_include@
@@
  #include "stat.h"
+ #include "stat/csv.h"
+ #include "stat/display.h"

// in util/stat-display.c
@row_prefix@
@@
+ if (config->row_prefix)
+	os.prefix = config->row_prefix;
  print_header(config, ...);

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
@row_precision@
@@
+ if (stat_row__is_fine(config, evsel))
+	fmt = "%*.6f ";
  if (ok) fprintf(output, fmt, COUNTS_LEN, avg); else fprintf(...);

// in util/stat-display.c
@row_csv_precision@
@@
+ if (ok && stat_csv__count(config, evsel, avg))
+	return;
+ if (stat_row__is_fine(config, evsel))
+	fmt = "%.6f%s";
  if (ok) fprintf(output, fmt, avg, sep); else fprintf(...);

// in util/stat-display.c
@row_count@
statement S1, S2;
@@
  printout(...)
  {
	...
+	if (config->row_count)
+		config->row_count(config, counter, aggr_idx);
	if (config->csv_output) S1 else S2
	...
  }

// in util/stat-display.c
@row_end@
@@
  printout(config, os, uval, run, ena, avg, aggr_idx);
+ if (!metric_only && config->row_end != NULL)
+	config->row_end(config);

// in util/stat-display.c
@row_metrics_end@
@@
  print_metric_end(...)
  {
	...
	if (config->json_output) {
		if (os->first) fputs(...);
+		if (config->row_end)
+			config->row_end(config);
		...
	}
+	if (config->row_end != NULL && !config->json_output)
+		config->row_end(config);
	...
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
+	    ((run == 0 || ena == 0) && !stat_row__is_idle(config, counter, aggr_idx))
	    || ...) { ... }
	...>
  }

// in util/stat.c
@row_idle_cpu@
@@
  evsel__count_has_error(...)
  {
	...
+	if (config->row_idle_is_zero && !count->ena)
+		return false;
	if (config->aggr_mode == AGGR_GLOBAL) return false;
	...
  }
