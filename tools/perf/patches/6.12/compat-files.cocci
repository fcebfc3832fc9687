// SPDX-License-Identifier: GPL-2.0
//
// Lets perf 6.12 read the files of newer versions. See compat/files/hooks.h.

// in util/session.h
@newer_state@
@@
  struct perf_session {
	...
	struct decomp_data *active_decomp;
+	struct newer_file *newer;
	...
  };

// in util/session.c
@newer_session_include@
@@
  #include "auxtrace.h"
+ #include "compat/files/hooks.h"

// in util/session.c
@newer_open@
@@
- perf_session__read_header(session)
+ newer_file__open(session)

// in util/session.c
@newer_close@
@@
  auxtrace_index__free(&session->auxtrace_index);
+ newer_file__close(session);

// in util/session.c
@newer_record@
statement S;
@@
  perf_session__process_event(...)
  {
	...
+	ret = newer_file__translate(session, &event, file_offset);
+	if (ret || !event)
+		return ret;
	if (session->header.needs_swap) S
	...
  }

// in util/session.c
@newer_sample@
@@
  perf_session__deliver_event(...)
  {
	<...
-	evlist__parse_sample(session->evlist, event, &sample)
+	newer_file__parse_sample(session, event, &sample)
	...>
  }

// At the end of a file, a pipe and a directory.
// in util/session.c, 3 times
@newer_warn@
@@
+ newer_file__warn(session);
  if (!tool->no_warn)
	perf_session__warn_about_errors(session);

// in util/session.c
@newer_stats@
@@
  perf_session__fprintf_nr_events(...)
  {
	...
-	return ret;
+	return ret + newer_file__fprintf_stats(session, fp);
  }

// in util/session.c
@newer_header@
@@
  perf_header__fprintf_info(session, fp, full);
+ newer_file__fprintf_header(session, fp);

// in util/header.c
@newer_header_include@
@@
  #include "evlist.h"
+ #include "compat/files/hooks.h"

// in util/header.c
@newer_attr@
statement S1, S2;
@@
  read_attr(...)
  {
	...
+	if (sz > our_sz)
+		return newer_file__read_attr(ph, fd, attr, &f_attr->ids);
	if (sz == 0) S1 else S2
	...
  }

// in util/header.c
@newer_event_desc@
@@
  memcpy(&evsel->core.attr, buf, msz);
+ newer_attr__clear_flags(&evsel->core.attr);

// in builtin-inject.c
@newer_inject_include@
@@
  #include "builtin.h"
+ #include "compat/files/hooks.h"

// in builtin-inject.c
@newer_inject@
statement S;
@@
+ newer_file__copy_records(inject.session, perf_event__repipe_op2_synth);
  if (zstd_init(&(inject.session->zstd_data), 0) < 0) S

// in builtin-script.c
@newer_script_include@
@@
  #include "builtin.h"
+ #include "compat/files/off-cpu.h"

// in builtin-script.c
@newer_script_stack@
@@
  not_pipe = true;
  if (evsel__has_callchain(evsel)
+     || evsel__is_raw_off_cpu(evsel)
     ) { ... }

// in builtin-script.c
@newer_script_payload@
@@
  evsel__is_bpf_output(evsel)
+ && !evsel__is_raw_off_cpu(evsel)
