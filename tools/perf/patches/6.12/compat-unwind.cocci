// SPDX-License-Identifier: GPL-2.0
//
// 6.12 sets up libdw again for each sample, and runs addr2line for inlined calls. unwind/ does both
// jobs in their place, and prints the call chains.

// in util/unwind-libdw.c
@walk_include@
@@
  #include "unwind-libdw.h"
+ #include "unwind/walk.h"

// in util/unwind-libdw.c
@walk@
@@
+ if (unwind__walk(cb, arg, thread, data, max_stack) >= 0)
+	return 0;
  ui = zalloc(...);

// in util/dso.c
@forget_include@
@@
  #include "dso.h"
+ #include "unwind/binary.h"

// in util/dso.c
@forget@
@@
+ binary__forget(dso);
  inlines__tree_delete(...);

// in util/srcline.c
@inlines_include@
@@
  #include "srcline.h"
+ #include "unwind/inlines.h"

// in util/srcline.c
@inlines@
@@
+ if (inlines__find(dso_name, dso, node, sym, INLINES_BUILDER))
+	return node;
  addr2line(dso_name, addr, NULL, NULL, dso, true, node, sym);

// in util/evsel_fprintf.c
@print_include@
@@
  #include "srcline.h"
+ #include "unwind/print.h"

// in util/evsel_fprintf.c
@print@
@@
  callchain_cursor_commit(cursor);
+ if (callchain__is_plain(left_alignment, print_opts, bt_stop_list))
+	return callchain__print_plain(cursor, print_opts, fp);
