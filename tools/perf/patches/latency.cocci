// SPDX-License-Identifier: GPL-2.0
//
// perf record --latency, and how perf report learns each sample's parallelism.

// in builtin-record.c
@latency_record_include@
@@
  #include "builtin.h"
+ #include "latency/hooks.h"

// in builtin-record.c
@latency_record_state@
@@
  struct record {
	...
	bool timestamp_boundary;
+	struct latency_opts latency_opts;
	...
  };

// in builtin-record.c
@latency_record_option@
@@
  struct option __record_options[] = { ...,
	OPT_BOOLEAN(0, "off-cpu", ...),
+	OPT_LATENCY_RECORD(&record.latency_opts),
	...
  };

// in builtin-record.c
@latency_record_prepare@
@@
+ err = latency__prepare_record(&rec->latency_opts, &rec->opts, rec->evlist);
+ if (err)
+	goto out;
  err = target__parse_uid(...);

// in builtin-report.c
@latency_report_include@
@@
  #include "builtin.h"
+ #include "latency/hooks.h"

// in builtin-report.c
@latency_report_state@
@@
  struct report {
	...
	bool disable_order;
+	struct latency_opts latency_opts;
+	struct latency_report *latency;
	...
  };

// in builtin-report.c
@latency_report_options@
@@
  const struct option options[] = { ...,
	OPT_BOOLEAN(0, "disable-order", ...),
+	OPT_LATENCY_REPORT(&report.latency_opts),
	...
  };

// in builtin-report.c
@latency_create@
@@
+ ret = latency_report__new(&report.latency, &report.latency_opts, session, &report.tool, !report.disable_order);
+ if (ret)
+	goto error;
  if (report.stats_mode && report.tasks_mode) { ... }

// Before the filters, which must not change what it sees.
// in builtin-report.c
@latency_weigh@
@@
+ if (!latency_report__weigh(rep->latency, evsel, sample))
+	return 0;
  if (perf_time__ranges_skip_sample(...)) { ... }

// in builtin-report.c
@latency_admit@
@@
+ if (!latency_report__admit(rep->latency, evsel, sample))
+	goto out_put;
  if (al.map != NULL) dso__set_hit(...);

// in builtin-report.c
@latency_conclude@
@@
+ if (!rep->stats_mode && !rep->tasks_mode && latency_report__conclude(rep->latency))
+	return -1;
  evlist__check_mem_load_aux(...);

// in builtin-report.c
@latency_header@
@@
  evlist__tty_browse_hists(...)
  {
	...
	if (!quiet) { ... }
+	latency_report__print_header(rep->latency);
	... when any
  }

// in builtin-report.c
@latency_delete@
@@
+ latency_report__delete(&report.latency);
  zstd_fini(...);

// In a hierarchy, that empty column would be a level under each symbol.
// in builtin-report.c
@latency_no_ipc@
@@
  sort_order && strstr(sort_order, "symbol")
+ && !(symbol_conf.report_hierarchy && sort__mode == SORT_MODE__NORMAL && latency_columns.are_wanted)
