// SPDX-License-Identifier: GPL-2.0
//
// unwind/ unwinds stacks, finds inlined calls and prints call chains.

// in util/unwind-libdw.c
@walk_include@
@@
  #include "unwind-libdw.h"
+ #include "unwind/walk.h"

// in util/unwind-libdw.c
@walk@
@@
+ entries = unwind__walk(cb, arg, thread, data, max_stack);
+ if (entries >= 0)
+	return entries;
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
+	return 1;
  ret = libdw__addr2line(...);

// in util/evsel_fprintf.c
@print_include@
@@
  #include "srcline.h"
+ #include "unwind/print.h"

// in util/evsel_fprintf.c
@print@
@@
  callchain_cursor_commit(cursor);
+ if (!sample->deferred_callchain &&
+     callchain__is_plain(left_alignment, print_opts, bt_stop_list))
+	return callchain__print_plain(cursor, print_opts, fp);
