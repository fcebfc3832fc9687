// SPDX-License-Identifier: GPL-2.0
//
// Stores perf's arguments in the header of the files that it writes.

// in perf.c
@cmdline_main_include@
@@
  #include "builtin.h"
+ #include "fixes/cmdline.h"

// in perf.c
@cmdline_remember@
@@
+ perf_env__set_cmdline(&perf_invocation, argc, argv);
  status = p->fn(argc, argv);

// in util/header.c
@cmdline_include@
@@
  #include "header.h"
+ #include "fixes/cmdline.h"

// in util/header.c
@cmdline_write@
@@
  write_cmdline(...)
  {
	struct perf_env *env =
-		&ff->ph->env
+		perf_env__with_cmdline(&ff->ph->env)
	;
	... when any
  }
