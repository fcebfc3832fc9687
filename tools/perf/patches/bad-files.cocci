// SPDX-License-Identifier: GPL-2.0
//
// A damaged perf.data gets an error and a non-zero exit, not a crash or a success.

// in util/session.h
@session_flags@
@@
  struct perf_session {
	...
	bool one_mmap;
+	bool filters_cpus;
+	bool is_cut_short;
	...
  };

// in util/session.c
@session_include@
@@
  #include "session.h"
+ #include "fixes/session.h"

// in util/session.c
@check_cpu@
@@
+ ret = perf_session__check_cpu(session, event, &sample, file_offset);
+ if (ret)
+	goto out;
  ret = auxtrace__process_event(...);

// in util/session.c
@filters_cpus@
@@
+ session->filters_cpus = true;
  map = perf_cpu_map__new(cpu_list);

// in util/session.c
@cut_short@
@@
  pr_err("unexpected end of event stream\n");
+ session->is_cut_short = true;

// in util/session.c
@cut_in_header@
@@
- perf_data__read(session->data, event, sizeof(struct perf_event_header))
+ perf_session__next_in_pipe(session, &event->header)

// in util/session.c
@cut_in_record@
@@
  event = fetch_mmaped_event(rd->head, ...);
+ if (IS_ERR_OR_NULL(event) && rd->mmap_size >= rd->data_offset + rd->data_size)
+	return perf_session__cut_in_record(rd->path, rd->file_pos);

// in util/event.c
@socket_of_known_cpu@
@@
  env && env->cpu
+ && al->cpu < env->nr_cpus_avail

// in builtin-report.c
@exit_status@
@@
  if (ret == K_SWITCH_INPUT_DATA || ...) { ... } else
-	ret = 0;
+	ret = ret < 0 || session->is_cut_short;
