// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../stat-row.cocci that differ by base.

// in util/stat-display.c, 4 times
@row_prefix@
statement S;
@@
  if (
-     config->interval
+     !stat_row__begin_line(config, os->timestamp) && config->interval
     )
(
	fputs(os->timestamp, ...);
|
	json_out(os, "%s", os->timestamp);
|
	{ if (config->json_output) json_out(os, "%s", os->timestamp); else fprintf(...); }
)
  else S

// in util/stat-display.c
@row_no_summary@
@@
- !config->no_csv_summary
+ !config->no_csv_summary && !config->row_style

// in util/stat-shadow.c
@row_metric_include@
@@
  #include "stat.h"
+ #include "stat/display.h"

// in util/stat-shadow.c
@row_idle_metric@
@@
- aggr->counts.run == 0
+ aggr->counts.run == 0 && !stat_row__is_idle_aggr(config, aggr)

// in util/stat-shadow.c
@row_metric@
@@
- expr__parse(&ratio, pctx, metric_expr)
+ stat_row__evaluate(config, &ratio, pctx, metric_expr)

// in util/stat-display.c
@row_names@
@@
+ if (!stat_row__has_names(config))
  evlist__uniquify_evsel_names(...);
