// SPDX-License-Identifier: GPL-2.0
//
// The hooks of ../wall.cocci that differ by base.

// in builtin-help.c
@wall_help@
type T;
@@
  T common_cmds[] = { ...,
	{ "top", ... },
+	{ "wall", "Show where an application's wall time went" },
	...
  };

// After -a has become the target of a command line that names none.
// in builtin-record.c
@wall_prepare@
statement S;
@@
+ if (wall__prepare_record(WALL_HOST(rec, &rec->uid_str)))
+	return -1;
  if (nr_cgroups && !rec->opts.target.system_wide) S

// in util/session.h
@stacks_state@
@@
  struct perf_session {
	...
	struct decomp_data *active_decomp;
+	struct deferred_stacks *stacks;
	...
  };

// in util/session.c
@stacks_include@
@@
  #include "auxtrace.h"
+ #include "fixes/deferred-in-order.h"

// in util/session.c
@stacks_await@
@@
  perf_session__process_event(...)
  {
	<...
+	ret = perf_session__await_stacks(session, event);
+	if (ret)
+		return ret;
	events_stats__inc(...);
	...>
  }

// in util/session.c
@stacks_join@
@@
  perf_session__deliver_event(...)
  {
	<...
-	evsel__parse_sample(evsel, event, &sample)
+	perf_session__parse_joined(session, evsel, event, &sample)
	...>
  }

// in util/session.c
@stacks_free@
@@
  auxtrace_index__free(&session->auxtrace_index);
+ perf_session__free_stacks(session);
