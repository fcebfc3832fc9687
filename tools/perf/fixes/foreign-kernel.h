/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a recording has no build id for its kernel, perf takes the running kernel's symbols.
 * These functions tell when that would be wrong; see patches/foreign-kernel.cocci.
 */
#ifndef __PERF_FIXES_FOREIGN_KERNEL_H
#define __PERF_FIXES_FOREIGN_KERNEL_H

#include <string.h>
#include <sys/utsname.h>
#include "util/debug.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/symbol.h"
#include "util/vdso.h"

/* Whether the running kernel starts at another address than the recorded one did. */
static inline bool machine__kernel_has_moved(struct machine *machine)
{
	struct map *map = machine__kernel_map(machine);
	const struct kmap *kmap = map ? map__kmap(map) : NULL;
	const struct ref_reloc_sym *start = kmap ? kmap->ref_reloc_sym : NULL;
	u64 now;

	/* Either address is 0 to a user who may not see it. */
	return start && start->addr &&
	       !kallsyms__get_function_start("/proc/kallsyms", start->name, &now) &&
	       now && now != start->addr;
}

/*
 * Compares releases. An old piped recording or a truncated file has none, or has been given the
 * running one by perf. It then lacks perf's version too, which is stored next: compare addresses.
 */
static inline bool machine__has_foreign_kernel(struct machine *machine)
{
	const struct perf_env *env = machine->env;
	struct utsname running;

	/* Under another root, /proc/kallsyms is not the running kernel's. */
	if (!machine__is_host(machine) || (machine->root_dir && *machine->root_dir))
		return false;
	if (env && env->os_release && !uname(&running) && strcmp(env->os_release, running.release))
		return true;
	return !(env && env->version) && machine__kernel_has_moved(machine);
}

/* Returns the vDSO that was @found, or else for another kernel an empty one. */
static inline struct dso *machine__vdso_or_foreign(struct machine *machine, struct dso *found)
{
	if (found || !machine__has_foreign_kernel(machine))
		return found;
	return machine__findnew_dso(machine, DSO__NAME_VDSO);
}

/* With a build id, perf checks each source of symbols itself. */
static inline bool dso__is_unknown_kernel(struct dso *dso, struct map *map)
{
	struct maps *kmaps = map__kmaps(map);

	return !dso__has_build_id(dso) && kmaps &&
	       machine__has_foreign_kernel(maps__machine(kmaps));
}

/* perf's other paths to a vmlinux contain the recorded release, or are the user's choice. */
static inline bool dso__rejects_vmlinux(struct dso *dso, struct map *map, const char *path)
{
	return !*symbol_conf.symfs && !strcmp(path, "/boot/vmlinux") &&
	       dso__is_unknown_kernel(dso, map);
}

static inline bool dso__rejects_kallsyms(struct dso *dso, struct map *map)
{
	if (!dso__is_unknown_kernel(dso, map))
		return false;
	pr_warning("The recording is not of the running kernel, and has no build id for its own.\n"
		   "Kernel addresses stay raw; name their symbols with --kallsyms or --vmlinux.\n");
	return true;
}

#endif /* __PERF_FIXES_FOREIGN_KERNEL_H */
