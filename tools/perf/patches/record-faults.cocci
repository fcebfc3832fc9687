// SPDX-License-Identifier: GPL-2.0
//
// perf record refuses options that cannot work together, and each file of
// --switch-output has its own name and can be read. Any user gets call graphs.
// -p attaches to a process whose threads come and go.

// in builtin-record.c
@faults_include@
@@
  #include "builtin.h"
+ #include "fixes/record.h"

// Before the output is opened, which moves an earlier recording aside.
// in builtin-record.c
@faults_refuse@
@@
+ err = record__check_options(rec->evlist, &rec->opts, &rec->data, rec->switch_output.enabled);
+ if (err)
+	goto out;
  err = record__init_thread_masks(rec);

// in builtin-record.c
@faults_unique_name@
@@
- fetch_current_timestamp(timestamp, sizeof(timestamp))
+ record__fresh_timestamp(data, timestamp, sizeof(timestamp))

// Each file must start a compressed stream of its own, or it cannot be read. The next write does.
// in builtin-record.c
@faults_new_stream@
@@
  rec->session->header.data_size = 0;
+ zstd_fini(&rec->session->zstd_data);

// Compressed bytes that did not fit into the last record would go to the next file, or be lost.
// in util/zstd.c
@faults_unflushed@
@@
  void *record;
+ bool unflushed = false;

// in util/zstd.c
@faults_flush@
@@
- ZSTD_flushStream(data->cstream, &output);
+ unflushed = ZSTD_flushStream(data->cstream, &output) && dst_size > output.pos + 2 * size;

// in util/zstd.c
@faults_flush_all@
@@
  while (input.pos < input.size
+	|| unflushed
	) {
	record = dst;
	...
  }

// in util/evsel.c
@faults_callchain_include@
@@
  #include "evsel.h"
+ #include "fixes/record-callchain.h"

// Before perf lowers precise_ip, which would not help.
// in util/evsel.c
@faults_user_callchain@
statement S;
@@
+ if (evsel__user_callchain_fallback(evsel, err))
+	goto retry_open;
  if (evsel__precise_ip_fallback(evsel)) S

// A thread that has ended since its events were opened needs no name.
// in util/synthetic-events.c
@faults_ended_thread@
@@
  if (__event__synthesize_thread(..., perf_thread_map__pid(threads, thread), ...)) {
+	if (getpgid(perf_thread_map__pid(threads, thread)) < 0) continue;
	err = -1;
	break;
  }
