// SPDX-License-Identifier: GPL-2.0
//
// Adds latency and parallelism to perf's histograms: their sums, sort keys and columns, and the
// weight of call graphs.

// in util/sample.h
@sample_field@
@@
  struct perf_sample {
	...
	u32 vcpu;
+	u32 parallelism;
	...
  };

// in util/events_stats.h
@totals@
@@
  struct hists_stats {
	...
	u64 total_non_filtered_period;
+	u64 total_latency;
+	u64 total_non_filtered_latency;
+	u64 skipped_period;
+	u64 skipped_latency;
	...
  };

// in util/hist.h
@stat_field@
@@
  struct he_stat {
	...
	u64 period;
+	u64 latency;
	...
  };

// in util/hist.h
@entry_field@
@@
  struct hist_entry {
	...
	s32 cpu;
+	u32 parallelism;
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

// An entry's weight is its period, or its latency under --latency.
// in util/hist.h
@weight_functions@
@@
  struct namespace_id { ... };
+ u64 hists__total_weight(struct hists *hists);
+ u64 he_stat__weight(const struct he_stat *stat);

// in util/hist.h
@limit_weight@
@@
- he->stat.period
+ he_stat__weight(&he->stat)

// in util/hist.h
@limit_children_weight@
@@
- he->stat_acc->period
+ he_stat__weight(he->stat_acc)

// in util/hist.h
@limit_total@
@@
- hists__total_period(he->hists)
+ hists__total_weight(he->hists)

// in util/hist.c
@hist_include@
@@
  #include "hist.h"
+ #include "latency/columns.h"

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
+ hists->stats.total_latency += he->stat.latency;

// in util/hist.c
@hierarchy_filtered@
@@
  hists->stats.total_non_filtered_period += he->stat.period;
+ hists->stats.total_non_filtered_latency += he->stat.latency;

// in util/hist.c, 2 times
@graph_total@
@@
  hist_entry__add_callchain_period(he,
- period
+ he_stat__weight(&entry->stat)
  )

// in util/hist.c
@graph_sample@
@@
  callchain_append(...,
- sample->period
+ sample__weight(sample)
  )

// in util/hist.c, 2 times
@graph_own@
@@
  u64 total =
- he->stat.period
+ he_stat__weight(&he->stat)
  ;

// in util/hist.c, 2 times
@graph_children@
@@
  total =
- he->stat_acc->period
+ he_stat__weight(he->stat_acc)
  ;

// in util/hist.c
@title@
statement S;
@@
+ printed = latency_columns__add_title(bf, size, printed);
  if (hists->uid_filter_str) S

// in util/callchain.c
@chain_include@
@@
  #include "callchain.h"
+ #include "latency/columns.h"

// in util/callchain.c
@chain_sample@
@@
  callchain_append(...,
- sample->period
+ sample__weight(sample)
  )

// in util/callchain.c, 2 times
@chain_value@
@@
  if (callchain_param.mode == CHAIN_FOLDED) { period = node->hit; ... }
+ period = callchain__shown_weight(period);

// in util/callchain.c
@folded_name@
@@
  callchain_list__sym_name(...)
  {
	<...
	return
-		bf
+		latency_columns__fold_name(bf)
	;
	...>
  }

// in ui/stdio/hist.c
@stdio_include@
@@
  #include "../../util/hist.h"
+ #include "latency/columns.h"

// in ui/stdio/hist.c
@stdio_weight@
@@
- he->stat.period
+ he_stat__weight(&he->stat)

// in ui/stdio/hist.c
@stdio_children_weight@
@@
- he->stat_acc->period
+ he_stat__weight(he->stat_acc)

// in ui/stdio/hist.c
@stdio_total@
@@
- hists__total_period
+ hists__total_weight
  (...)

// in ui/stdio/hist.c
@stdio_unfiltered@
@@
- hists->stats.total_period
+ hists__unfiltered_weight(hists)

// in ui/browsers/hists.c
@browser_weight@
@@
  total =
- he->stat.period
+ he_stat__weight(&he->stat)
  ;

// in ui/browsers/hists.c
@browser_children_weight@
@@
  total =
- he->stat_acc->period
+ he_stat__weight(he->stat_acc)
  ;

// in ui/browsers/hists.c, 2 times
@browser_total@
@@
- hists__total_period
+ hists__total_weight
  (...)

// in ui/browsers/hists.c
@browser_parent@
@@
- entry->stat.period
+ he_stat__weight(&entry->stat)

// in ui/browsers/hists.c
@browser_parent_children@
@@
- entry->stat_acc->period
+ he_stat__weight(entry->stat_acc)

// in ui/hist.c
@formats_include@
@@
  #include "../util/util.h"
+ #include "latency/formats.h"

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
+ #include "latency/columns.h"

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
+ if (latency_columns.are_shown)
+	return keys__add_shares(keys);
  keys = prefix_if_not_in("overhead", keys);

// in util/hist.c
@new_entry@
@@
- hists__findnew_entry(hists, &entry, al, sample_self)
+ hists__findnew_entry(hists, hist_entry__weigh(&entry, sample), al, sample_self)

// in util/hist.c
@same_entry@
@@
+ hist_entry__weigh(&he_tmp, sample);
  callchain_cursor_snapshot(...);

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
