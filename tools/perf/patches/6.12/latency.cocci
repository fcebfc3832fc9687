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
- err = auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);
+ err = latency__prepare_record(&rec->latency_opts, &rec->opts, rec->evlist) ?: auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);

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
+	struct latency_report latency;
	...
  };

// in builtin-report.c
@latency_report_options@
@@
  const struct option options[] = { ...,
	OPT_BOOLEAN(0, "disable-order", ...),
+	OPT_LATENCY_REPORT(&report.latency.opts),
	...
  };

// in builtin-report.c
@latency_create@
@@
+ ret = latency_report__init(&report.latency, session, &report.tool, !report.disable_order);
+ if (ret)
+	goto error;
  if (report.stats_mode && report.tasks_mode) { ... }

// Before the filters, which must not change what it sees.
// in builtin-report.c
@latency_weigh@
@@
+ if (!latency_report__weigh(&rep->latency, evsel, sample))
+	return 0;
  if (perf_time__ranges_skip_sample(...)) { ... }

// in builtin-report.c
@latency_admit@
@@
+ if (!latency_report__admit(&rep->latency, evsel, sample))
+	goto out_put;
  if (al.map != NULL) dso__set_hit(...);

// in builtin-report.c
@latency_conclude@
@@
+ if (latency_report__conclude(&rep->latency))
+	return -1;
  report__warn_kptr_restrict(rep);

// in builtin-report.c
@latency_header@
@@
  evlist__tty_browse_hists(...)
  {
	...
	if (!quiet) { ... }
+	latency_report__print_header(&rep->latency);
	... when any
  }

// in builtin-report.c
@latency_delete@
@@
+ latency_report__exit(&report.latency);
  zstd_fini(...);

// in builtin-report.c
@latency_no_ipc@
@@
  sort_order && strstr(sort_order, "symbol")
+ && !latency_report__hides_ipc()
