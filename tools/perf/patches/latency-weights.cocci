// SPDX-License-Identifier: GPL-2.0
//
// Lets call graphs and --percent-limit go by latency.

// An entry's weight is its period, or its latency under --latency.
// in util/hist.h
@include@
@@
  #include "callchain.h"
+ #include "latency/weights.h"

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

// in util/hist.c, 2 times
@graph_total@
@@
  hist_entry__add_callchain_period(he,
- period
+ he_stat__weight(&entry->stat)
  , ...)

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
+ printed = latency_weights__add_title(bf, size, printed);
  if (hists->uid_filter_str) S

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
+		latency_weights__fold_name(bf)
	;
	...>
  }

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
