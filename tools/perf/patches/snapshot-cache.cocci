// SPDX-License-Identifier: GPL-2.0
//
// The tools that read a snapshot find the build-id cache that its dump used.

// in util/session.c
@session_hint_include@
@@
  #include "debug.h"
+ #include "snapshot/binaries/cache-hint.h"

// in util/session.c
@read_hint@
@@
  perf_session__open(...)
  {
	...
+	cache_hint__read(session);
	if (perf_header__has_feat(&session->header, HEADER_AUXTRACE)) { ... }
	...
  }

// in util/build-id.c
@build_id_hint_include@
@@
  #include "build-id.h"
+ #include "snapshot/binaries/cache-hint.h"

// in util/build-id.c
@hinted_binary@
@@
  __dso__build_id_filename(...)
  {
	...
	linkname = build_id_cache__linkname(...);
+	linkname = cache_hint__link(linkname, sbuild_id);
	...
  }

// in util/build-id.c
@hinted_kallsyms@
@@
  if (retry_old) { ... }
- return NULL;
+ return cache_hint__kallsyms(sbuild_id, bf, size);

// in perf.c
@hinted_archive@
@@
+ cache_hint__before_command(*argv);
  execv_dashed_external(*argv);
