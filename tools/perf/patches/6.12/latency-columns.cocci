// SPDX-License-Identifier: GPL-2.0
//
// Adds latency and parallelism to 6.12's histograms: their options, sums, sort keys and columns.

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
@latency_record_prepare@
@@
- err = auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);
+ err = latency__prepare_record(&rec->latency_opts, &rec->opts, rec->evlist) ?: auxtrace_record__options(rec->itr, rec->evlist, &rec->opts);

// in builtin-record.c
@latency_record_option@
@@
  struct option __record_options[] = { ...,
	OPT_BOOLEAN(0, "off-cpu", ...),
+	OPT_LATENCY_RECORD(&record.latency_opts),
	...
  };

// in builtin-report.c
@report_include@
@@
  #include "util/evswitch.h"
+ #include "compat/latency/hooks.h"

// in builtin-report.c
@options@
@@
  const struct option options[] = { ...,
	OPT_BOOLEAN(0, "skip-empty", ...),
+	OPT_LATENCY_COLUMNS,
	...
  };

// in builtin-report.c
@choose@
@@
+ latency_columns__init(&report.latency, session);
  if (strcmp(input_name, "-") != 0) setup_browser(true); else use_browser = 0;

// Before the filters, which must not change what it sees.
// in builtin-report.c
@latency_weigh@
@@
+ if (!latency_report__weigh(&rep->latency, evsel, sample)) return 0;
  if (perf_time__ranges_skip_sample(...)) { ... }

// in builtin-report.c
@repeat@
@@
  evswitch__discard(...)
+ || repeats__add(&iter, evsel, machine, rep->cpu_list, rep)

// in builtin-report.c
@latency_admit@
@@
+ if (symbol_conf.parallelism_list_str && parallelism_filter__skip(evsel, sample))
+	goto out_put;
  if (al.map != NULL) dso__set_hit(...);

// in builtin-report.c
@hide@
@@
  evlist__check_mem_load_aux(...);
+ latency_columns__conclude(&rep->latency);

// in builtin-report.c
@latency_no_ipc@
@@
  sort_order && strstr(sort_order, "symbol")
+ && !latency_columns__hide_ipc()

// in util/events_stats.h
@skipped@
@@
  struct hists_stats {
	...
	u32 nr_samples;
+	u64 skipped_period;
+	double skipped_latency;
	...
  };

// in util/hist.h
@width_index@
@@
  enum hist_column { ...,
	HISTC_TYPE_CACHELINE,
+	HISTC_PARALLELISM,
	...
  };

// in util/hist.h
@format_index@
@@
  enum { ...,
	PERF_HPP__WEIGHT3,
+	PERF_HPP__LATENCY,
+	PERF_HPP__LATENCY_ACC,
	...
  };

// in util/hist.h
@format_type@
@@
  enum perf_hpp_fmt_type { ...,
	PERF_HPP_FMT_TYPE__AVERAGE,
+	PERF_HPP_FMT_TYPE__LATENCY,
	...
  };

// in util/hist.c
@columns_include@
@@
  #include "session.h"
+ #include "compat/latency/columns.h"

// in util/hist.c
@sum@
@@
  dest->period += src->period;
+ dest->latency += src->latency;

// in util/hist.c
@children_sum@
@@
  if (symbol_conf.cumulate_callchain) he_stat__add_period(...);
+ hist_entry__add_child_latency(he, entry);

// in util/hist.c, 2 times
@reset_total@
@@
- hists->stats.total_period = 0;
+ hists__reset_totals(hists);

// in util/hist.c, 2 times
@reset_filtered@
@@
  hists->stats.total_non_filtered_period = 0;
+ hists->stats.total_non_filtered_latency = 0;

// in util/hist.c
@flat_total@
@@
  hists->stats.total_period += h->stat.period;
+ hists->stats.total_latency += h->stat.latency;

// in util/hist.c
@flat_filtered@
@@
  hists->stats.total_non_filtered_period += h->stat.period;
+ hists->stats.total_non_filtered_latency += h->stat.latency;

// in util/hist.c
@hierarchy_total@
@@
  hists->stats.total_period += he->stat.period;
+ hists__add_latency(hists, he);

// in ui/hist.c
@formats_include@
@@
  #include "../util/util.h"
+ #include "compat/latency/formats.h"

// in ui/hist.c
@percent@
@@
+ if (fmtype == PERF_HPP_FMT_TYPE__LATENCY)
+	return hpp__call_print_fn(hpp, print_fn, fmt, len, hists__latency_percent(hists, val));
  if (fmtype == PERF_HPP_FMT_TYPE__AVERAGE) { ... }

// in ui/hist.c
@percent_width@
@@
  if (fmtype == PERF_HPP_FMT_TYPE__PERCENT
+	|| fmtype == PERF_HPP_FMT_TYPE__LATENCY
     ) len -= 2; else len -= 1;

// in ui/hist.c
@formats@
@@
  struct perf_hpp_fmt perf_hpp__format[] = { ...,
	HPP__PRINT_FNS("Weight3", ...),
+	HPP__COLOR_PRINT_FNS("Latency", latency, LATENCY),
+	HPP__COLOR_PRINT_FNS("Lat.Children", latency, LATENCY_ACC),
	...
  };

// in ui/hist.c
@own_column@
@@
- hpp_dimension__add_output(PERF_HPP__OVERHEAD);
+ latency_columns__add_pair(PERF_HPP__OVERHEAD);

// in ui/hist.c
@children_column@
@@
- hpp_dimension__add_output(PERF_HPP__OVERHEAD_ACC);
+ latency_columns__add_pair(PERF_HPP__OVERHEAD_ACC);

// in ui/hist.c
@cancel_children@
@@
+ latency_columns__cancel_children();
  ovh = &perf_hpp__format[PERF_HPP__OVERHEAD];

// in ui/hist.c
@column_width@
@@
  BUG_ON(fmt->idx >= PERF_HPP__MAX_INDEX);
+ latency_columns__reset_width(fmt);

// in util/sort.h
@key_index@
@@
  enum sort_type { ...,
	SORT_ANNOTATE_DATA_TYPE_CACHELINE,
+	SORT_PARALLELISM,
	...
  };

// in util/sort.c
@sort_include@
@@
  #include "sort.h"
+ #include "compat/latency/columns.h"

// in util/sort.c
@parallelism_key@
@@
  struct sort_dimension common_sort_dimensions[] = { ...,
	DIM(SORT_ANNOTATE_DATA_TYPE_CACHELINE, ...),
+	DIM(SORT_PARALLELISM, "parallelism", sort_parallelism),
	...
  };

// This table must have the order of perf_hpp__format[].
// in util/sort.c
@latency_keys@
@@
  struct hpp_dimension hpp_sort_dimensions[] = { ...,
	DIM(PERF_HPP__WEIGHT3, "weight3"),
+	DIM(PERF_HPP__LATENCY, "latency"),
+	DIM(PERF_HPP__LATENCY_ACC, "latency_children"),
	...
  };

// in util/sort.c
@foreign_sort_key@
@@
+ if (keys__is_foreign(tok) == true)
+	return -ESRCH;
  for (j = 0; j < ARRAY_SIZE(arch_specific_sort_keys); j++) { ... }

// in util/sort.c
@foreign_field@
@@
  output_field_add(...)
  {
	unsigned int i;
+	if (keys__is_foreign(tok))
+		return -ESRCH;
	... when any
  }

// in util/sort.c
@share_level@
@@
  __hpp_dimension__add(hd, list,
- level
+ keys__level(hd->fmt, level)
  )

// in util/sort.c
@share_keys@
@@
+ if (symbol_conf.enable_latency)
+	return keys__add_shares(keys);
  keys = prefix_if_not_in("overhead", keys);

// in util/hist.c
@new_entry@
@@
- hists__findnew_entry(hists, &entry, al, sample_self)
+ hists__findnew_entry(hists, hist_entry__weigh(&entry, al, sample), al, sample_self)

// This runs many times for each sample. Columns that are sums, such as Overhead, always compare
// as equal here, so skipping them only saves time.
// in util/hist.c
@skip_sums@
iterator name hists__for_each_sort_list;
@@
  hist_entry__cmp(...)
  {
	...
	hists__for_each_sort_list(hists, fmt) {
+		if (perf_hpp__is_sum(fmt))
+			continue;
		...
	}
	...
  }
