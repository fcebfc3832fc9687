// SPDX-License-Identifier: GPL-2.0
//
// Mainline checks the CPU of a sample by itself.

// in util/session.h
@session_flags@
@@
  struct perf_session {
	...
	bool one_mmap;
+	bool filters_cpus;
	...
  };

// in util/session.c
@bad_cpu_include@
@@
  #include "session.h"
+ #include "compat/bad-cpu.h"

// in util/session.c
@check_cpu@
@@
- auxtrace__process_event(
+ perf_session__screen_event(file_offset,
  ...)

// in util/session.c
@filters_cpus@
@@
+ session->filters_cpus = true;
  map = perf_cpu_map__new(cpu_list);

// in util/event.c
@socket_of_known_cpu@
@@
  env && env->cpu
+ && al->cpu < env->nr_cpus_avail
