// SPDX-License-Identifier: GPL-2.0
//
// perf record --latency, and how perf report learns each sample's parallelism.

// in builtin-record.c
@latency_record_include@
@@
  #include "builtin.h"
+ #include "latency/hooks.h"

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

// in builtin-report.c
@latency_locate@
@@
+ addr_location__weigh(&al);
  if (rep->stitch_lbr) thread__set_lbr_stitch_enable(...);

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

// Or, when sorting by parallelism, a recursive function would count once for each of its frames.
// in util/hist.c
@same_entry@
@@
+ he_tmp.parallelism = al->parallelism;
  callchain_cursor_snapshot(...);
