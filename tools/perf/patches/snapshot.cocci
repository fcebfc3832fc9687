// SPDX-License-Identifier: GPL-2.0
//
// The snapshot queue's hooks. Each rule is preceded by the file that it is for,
// and the build checks that it applied once, or as often as that line says.

// in perf.c
@command@
@@
  struct cmd_struct commands[] = { ...,
	{ "record", cmd_record, 0 },
+	{ "snapshot", cmd_snapshot, 0 },
	...
  };

// in builtin-record.c
@record_include@
@@
  #include "builtin.h"
+ #include "snapshot/hooks.h"

// in builtin-record.c
@state@
@@
  struct record {
	...
	struct switch_output switch_output;
+	struct snapshot_opts snapshot_opts;
+	struct snapshot_recorder *snapshots;
	...
  };

// in builtin-record.c
@options@
@@
  struct option __record_options[] = { ...,
	OPT_INTEGER(0, "switch-max-files", ...),
+	OPT_SNAPSHOT_QUEUE(&record.snapshot_opts),
	...
  };

// Before --buildid-mmap takes effect, and -z turns build ids off for reasons of its own.
// in builtin-record.c
@create@
@@
  perf_debuginfod_setup(&record.debuginfod);
+ err = snapshot_recorder__new(&rec->snapshots, &rec->snapshot_opts, SNAPSHOT_HOST(rec, argv));
+ if (err)
+	goto out_opts;

// in builtin-record.c
@keep_sigusr2@
@@
+ if (!rec->snapshots)
  signal(SIGUSR2, SIG_IGN);

// in builtin-record.c
@prepare@
@@
  evlist__config(rec->evlist, opts, &callchain_param);
+ err = snapshot_recorder__prepare(rec->snapshots);
+ if (err)
+	goto out_free_threads;

// in builtin-record.c
@open@
@@
- evsel__open(pos, pos->core.cpus, pos->core.threads)
+ snapshot_recorder__open_event(rec->snapshots, pos)

// The thread's list of BPF programs only ever grows.
// in builtin-record.c
@no_side_band@
@@
  record__setup_sb_evlist(...)
  {
	...
+	if (rec->snapshots != NULL)
+		return 0;
	if (rec->sb_evlist != NULL) { ... }
	...
  }

// in builtin-record.c
@synthesized@
@@
  record__write(...)
  {
	...
+	if (rec->snapshots)
+		return snapshot_recorder__synthesized(rec->snapshots, bf);
	if (map && map->file)
		file = map->file;
	...
  }

// in builtin-record.c
@start@
@@
+ err = snapshot_recorder__start(rec->snapshots, session);
+ if (err)
+	goto out_free_threads;
  if (rec->realtime_prio) { ... }

// in builtin-record.c
@run@
@@
  err = write_finished_init(rec, false);
  if (err < 0)
	goto out_child;
+ if (rec->snapshots) {
+	err = snapshot_recorder__run(rec->snapshots, &done);
+	if (!workload_exec_errno)
+		goto out_child;
+ }

// in builtin-record.c
@own_rings@
@@
+ if (rec->snapshots)
+	return 0;
  err = record__mmap_read_evlist(rec, rec->evlist, false, synch);

// in builtin-record.c
@no_file_at_exit@
@@
+ if (rec->snapshots)
+	goto out_delete_session;
  record__read_lost_samples(rec);

// in builtin-record.c
@exit_status@
@@
+ if (snapshot_recorder__lost_snapshots())
+	return;
  signal(signr, SIG_DFL);

// in builtin-record.c
@delete@
@@
+ snapshot_recorder__delete(rec->snapshots);
+ snapshot_opts__exit(&rec->snapshot_opts);
  evlist__close_control(...);
