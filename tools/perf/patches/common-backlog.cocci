// SPDX-License-Identifier: GPL-2.0
//
// Sorts a long queue of records in bulk; see common/backlog.h.

// in util/ordered-events.c
@backlog_include@
@@
  #include "session.h"
+ #include "common/backlog.h"

// in util/ordered-events.c
@backlog_add@
@@
+ if (backlog__add(oe, last, new))
+	return;
  if (!last) { ... }

// in util/ordered-events.c
@backlog_merge@
@@
  if (oe->nr_events == 0) return 0;
+ backlog__merge(oe);
