// SPDX-License-Identifier: GPL-2.0
//
// A damaged perf.data gets an error and a non-zero exit, not a crash or a success.

// in util/session.c
@cut_short_definition@
@@
  volatile sig_atomic_t session_done;
+ bool perf_input_is_cut_short;

// in util/session.c
@session_include@
@@
  #include "session.h"
+ #include "fixes/bad-records.h"

// in util/session.c
@cut_short@
@@
  pr_err("unexpected end of event stream\n");
+ perf_input_is_cut_short = true;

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

// in builtin-report.c
@exit_status@
@@
  if (ret == K_SWITCH_INPUT_DATA || ...) { ... } else
-	ret = 0;
+	ret = ret < 0;

// in util/header.c
@header_include@
@@
  #include "header.h"
+ #include "fixes/truncated-file.h"

// in util/header.c
@check_size@
@@
+ perf_session__check_size(session, &f_header);
  nr_attrs = f_header.attrs.size / f_header.attr_size;

// in perf.c
@status_include@
@@
  #include "util/debug.h"
+ #include "fixes/truncated-file.h"

// For every command that reads a recording.
// in perf.c
@cut_short_status@
@@
  status = p->fn(argc, argv);
+ status = perf_input__exit_status(status);
