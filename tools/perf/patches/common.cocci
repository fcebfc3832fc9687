// SPDX-License-Identifier: GPL-2.0
//
// Tells common/toggle-watch.h when events go on and off.

// in util/evlist.c
@watch_include@
@@
  #include "evlist.h"
+ #include "common/toggle-watch.h"

// in util/evlist.c, 2 times
@toggled@
@@
(
  evlist__set_enabled(...);
+ evlist__notify_toggled(evlist);
|
  evlist->enabled = true;
+ evlist__notify_toggled(evlist);
|
  if (evsel_name) evlist->enabled = ...; else evlist->enabled = false;
+ evlist__notify_toggled(evlist);
)
