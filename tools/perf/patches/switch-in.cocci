// SPDX-License-Identifier: GPL-2.0
//
// perf record --switch-in.

// in builtin-record.c
@switch_in_include@
@@
  #include "builtin.h"
+ #include "sched/switch-in/hooks.h"

// in builtin-record.c
@switch_in_state@
@@
  struct record {
	...
	bool off_cpu;
+	struct switch_in_opts switch_in_opts;
+	struct record_source *source;
	...
  };

// in builtin-record.c
@switch_in_option@
@@
  struct option __record_options[] = { ...,
	OPT_BOOLEAN_SET(0, "switch-events", ...),
+	OPT_SWITCH_IN(&record.switch_in_opts),
	...
  };

// After the default event is added, and after the snapshot recorder has set in_memory.
// in builtin-record.c
@switch_in_create@
@@
+ err = switch_in__new(&rec->source, &rec->switch_in_opts, &rec->opts, rec->evlist);
+ if (err)
+	goto out;
  err = target__validate(&rec->opts.target);

// in builtin-record.c
@switch_in_open@
@@
- rc = record__mmap(rec);
+ rc = record_source__open(rec->source) ?: record__mmap(rec);

// in builtin-record.c
@switch_in_writer@
@@
  record__pushfn(...) { ... }
+ #include "sched/record-writer.h"

// In the same round as the switch-outs.
// in builtin-record.c
@switch_in_write@
statement S;
@@
+ if (record__write_source(rec, overwrite, synch))
+	return -1;
  if (!record__threads_enabled(rec) && bytes_written != rec->bytes_written) S

// in builtin-record.c
@switch_in_delete@
identifier release = { evlist__put, evlist__delete };
@@
+ record_source__delete(rec->source);
  release(rec->evlist);

// in builtin-sched.c
@timehist_include@
@@
  #include "builtin.h"
+ #include "sched/events.h"
