// SPDX-License-Identifier: GPL-2.0
//
// Has our tracker feed mainline's own latency columns and --parallelism.

// in builtin-record.c
@record_option@
@@
  struct option __record_options[] = { ...,
-	OPT_BOOLEAN(0, "latency", ...)
+	OPT_LATENCY_RECORD(&record.latency_opts)
	, ...
  };

// in builtin-record.c
@record_state@
@@
  struct record {
	...
-	bool latency;
+	struct latency_opts latency_opts;
	...
  };

// in builtin-record.c
@user_include@
@@
  #include "builtin.h"
+ #include "common/user-target.h"

// in builtin-record.c
@latency_user@
statement S;
@@
+ if (rec->latency_opts.latency && target__expand_user(&rec->opts.target, &rec->uid_str))
+	goto out;
  if (rec->opts.target.tid && !rec->opts.no_inherit_set) S

// The method depends on the events, so it is chosen once those are known.
// in builtin-record.c
@record_prepare exists@
@@
- if (record.latency) { ... }
  ... when any
- err = auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);
+ err = latency__prepare_record(&rec->latency_opts, &rec->opts, rec->evlist) ?: auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);

// in builtin-report.c
@report_help@
expression help;
@@
  OPT_BOOLEAN(0, "latency", &symbol_conf.prefer_latency,
- help
+ "Weigh samples by wall time rather than by CPU time"
  )

// A file without switch records may do, and latency_report__conclude() says why if it does not.
// in builtin-report.c
@any_file@
@@
- symbol_conf.enable_latency = true;
- if (report.disable_order || !perf_session__has_switch_events(session)) { ... }
+ symbol_conf.enable_latency = latency_weights.are_wanted || (!report.disable_order && perf_session__has_switch_events(session));

// Before the filters, which must not change what it sees.
// in builtin-report.c
@weigh@
@@
+ if (!latency_report__weigh(&rep->latency, sample->evsel, sample)) return 0;
  if (perf_time__ranges_skip_sample(...)) { ... }

// in builtin-report.c
@repeat@
@@
  evswitch__discard(...)
+ || repeats__add(&iter, sample->evsel, machine, rep->cpu_list, rep)

// in builtin-report.c
@wanted_column@
@@
- !symbol_conf.prefer_latency
+ !latency_weights.are_wanted

// The idle task has a parallelism of 0.
// in builtin-report.c
@idle_is_not_parallel@
@@
- al.parallelism == 1
+ al.parallelism <= 1

// in util/event.c
@filter@
@@
  test_bit(
- al->parallelism
+ addr_location__parallelism(al)
  , ...)
