// SPDX-License-Identifier: GPL-2.0
//
// Lets perf stat find the denominator of a built-in ratio once, and not for each line.

// in util/stat-shadow.c
@stat_ratios_include@
@@
  #include "evsel.h"
+ #include "compat/stat-ratios.h"

// in util/stat-shadow.c
@stat_ratios_search@
iterator name evlist__for_each_entry, stat_ratio__for_each_candidate;
@@
- evlist__for_each_entry(evsel->evlist, cur)
+ stat_ratio__for_each_candidate(evsel, type, cur)
  { ... }
