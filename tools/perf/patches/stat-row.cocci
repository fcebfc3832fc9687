// SPDX-License-Identifier: GPL-2.0
//
// Lets stat-row/ put its own columns where an interval's time is.

// in util/stat.h
@row_config@
@@
  struct perf_stat_config {
	...
	const char *csv_sep;
+	const char *row_prefix;
+	const char *row_heading;
	...
  };

// in util/stat-display.c
@row_include@
@@
  #include "stat.h"
+ #include "stat-row/display.h"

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
+ if (stat_row__is_fine(config, evsel))
+	fmt = "%.6f%s";
  if (ok) fprintf(output, fmt, avg, sep); else fprintf(...);
