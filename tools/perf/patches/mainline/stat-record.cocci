// SPDX-License-Identifier: GPL-2.0
//
// perf stat report refuses the files of perf stat record, and expects the CPUs of its own machine.

// in builtin-stat.c
@stat_report_pmus_include@
@@
  #include "builtin.h"
+ #include "fixes/stat-record-pmus.h"

// in builtin-stat.c
@stat_report_pmus@
@@
+ stat_report__set_pmus(evsel_list, st->cpus);
  perf_evlist__set_maps(..., st->cpus, st->threads);

// perf stat record writes this feature with all its fields 0.
// in util/header.c
@stat_file_not_compressed@
statement S;
@@
+ if (!env->comp_type && !env->comp_mmap_len)
+	return 0;
  if (env->comp_mmap_len < 4096 || ...) S

// Without this file, the feature's writer complains in the midst of the rows, and gives up.
// in builtin-stat.c
@stat_record_no_domains@
@@
  perf_header__clear_feat(..., HEADER_AUXTRACE);
+ if (access("/proc/schedstat", R_OK))
+	perf_header__clear_feat(&session->header, HEADER_CPU_DOMAIN_INFO);

// Stock gives the records of tool events the id 0, which a reader takes for the first event's.
// in util/session.c
@stat_ids_include@
@@
  #include "evsel.h"
+ #include "fixes/stat-record-ids.h"

// in util/session.c
@stat_ids@
@@
  perf_session__process_event(...)
  {
	<...
+	if (stat_ids__take(session, event, &ret))
+		return ret;
	events_stats__inc(...);
	...>
  }
