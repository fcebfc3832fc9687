// SPDX-License-Identifier: GPL-2.0
//
// perf record --switch-in.

// in util/evlist.h
@toggle_callback@
@@
  struct evlist {
	...
	bool enabled;
+	void (*toggled)(void *arg);
+	void *toggled_arg;
	...
  };

// in util/evlist.c
@enabled@
@@
  evlist->enabled = true;
+ if (evlist->toggled != NULL)
+	evlist->toggled(evlist->toggled_arg);

// in util/evlist.c
@disabled@
@@
  if (evsel_name) evlist->enabled = ...; else evlist->enabled = false;
+ if (evlist->toggled)
+	evlist->toggled(evlist->toggled_arg);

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
+	struct switch_in *switch_in;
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

// After the default event is added.
// in builtin-record.c
@switch_in_create@
statement S;
@@
+ err = switch_in__new(&rec->switch_in, &rec->switch_in_opts, &rec->opts, rec->evlist);
+ if (err)
+	goto out;
  if (rec->opts.target.tid && !rec->opts.no_inherit_set) S

// in builtin-record.c
@switch_in_open@
@@
+ rc = switch_in__open(rec->switch_in);
+ if (rc)
+	goto out;
  rc = record__mmap(rec);

// Not through a map's buffer, which goes when the target exits. --threads compresses only its maps.
// in builtin-record.c
@switch_in_writer@
@@
  record__pushfn(...) { ... }
+
+ static int record__push_own(void *to, void *records, size_t size)
+ {
+	struct record *rec = to;
+
+	if (record__comp_enabled(rec) && !record__threads_enabled(rec)) {
+		char packed[2 * SWITCH_IN_MAX_WRITE];
+		ssize_t length = zstd_compress(rec->session, NULL, packed, sizeof(packed), records, size);
+
+		if (length < 0)
+			return length;
+		return record__write(rec, NULL, packed, length);
+	}
+	return record__write(rec, NULL, records, size);
+ }

// In the same round as the switch-outs.
// in builtin-record.c
@switch_in_write@
statement S;
@@
+ if (rec->switch_in && !overwrite && thread == rec->thread_data) {
+	rc = switch_in__write(rec->switch_in, synch, record__push_own, rec);
+	if (rc)
+		goto out;
+ }
  if (!record__threads_enabled(rec) && bytes_written != rec->bytes_written) S

// in builtin-record.c
@switch_in_delete@
@@
+ switch_in__delete(rec->switch_in);
  evlist__delete(rec->evlist);
