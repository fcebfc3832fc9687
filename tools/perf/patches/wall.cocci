// SPDX-License-Identifier: GPL-2.0
//
// perf wall.

// in perf.c
@wall_command@
@@
  struct cmd_struct commands[] = { ...,
	{ "top", cmd_top, 0 },
+	{ "wall", cmd_wall, 0 },
	...
  };

// in builtin-record.c
@wall_include@
@@
  #include "builtin.h"
+ #include "wall/record/hooks.h"

// in builtin-record.c
@wall_option@
@@
  struct option __record_options[] = { ...,
	OPT_BOOLEAN(0, "timestamp-boundary", ...),
+	OPT_WALL(&record.evlist),
	...
  };

// in util/record.h
@call_graph_flag@
@@
  struct record_opts {
	...
	bool user_callchains;
+	bool call_graph_set;
	...
  };

// in builtin-record.c
@call_graph_given@
@@
+ ((struct record_opts *)opt->value)->call_graph_set = true;
  return record_opts__parse_callchain(opt->value, &callchain_param, arg, unset);

// in builtin-record.c
@wall_toggles@
@@
+ if (wall__note_toggles(rec->evlist, synch, record__own_writer(rec)))
+	return -1;
  err = record__mmap_read_evlist(rec, rec->evlist, false, synch);

// perf wall may read a saved pipe twice. The size would add up, and then not match the record's.
// in util/trace-event-read.c
@tracing_data_size@
@@
  input_fd = fd;
+ trace_data_size = 0;

// With it, a sample that waits for its deferred user stack holds back the records after it.
// in util/session.h
@needs_order@
@@
  struct perf_session {
	...
	bool one_mmap;
+	bool needs_order;
	...
  };
