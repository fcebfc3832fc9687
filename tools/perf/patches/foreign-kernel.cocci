// SPDX-License-Identifier: GPL-2.0
//
// A recording of another kernel never gets the running kernel's symbols.

// in util/symbol.c
@symbol_include@
@@
  #include "symbol.h"
+ #include "fixes/foreign-kernel.h"

// in util/symbol.c
@foreign_vmlinux@
@@
+ if (dso__rejects_vmlinux(dso, map, vmlinux_path[i]))
+	continue;
  err = dso__load_vmlinux(dso, map, vmlinux_path[i], false);

// in util/symbol.c
@foreign_kallsyms@
@@
+ if (dso__rejects_kallsyms(dso, map))
+	return -1;
  kallsyms_allocated_filename = dso__find_kallsyms(dso, map);

// in util/vdso.c
@vdso_include@
@@
  #include "vdso.h"
+ #include "fixes/foreign-kernel.h"

// A vDSO with a build id has been found by now. Without one, perf would use the running kernel's.
// in util/vdso.c
@foreign_vdso@
@@
  dso = machine__find_vdso(machine, thread);
+ dso = machine__vdso_or_foreign(machine, dso);
