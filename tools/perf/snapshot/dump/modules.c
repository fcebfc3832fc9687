// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/dump/modules.h"
#include "snapshot/history/layout.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/strbuf.h"
#include "util/symbol.h"

struct module {
	u64	start, size;
	/* In square brackets, as perf names a module's map. */
	char	name[64];
	bool	has_record;
};

#define for_each_module(module, list)							\
	for ((module) = (void *)(list)->buf; (char *)(module) < (list)->buf + (list)->len;	\
	     (module)++)

static int add_module(void *list, const char *name, u64 start, u64 size)
{
	struct module module = { .start = start, .size = size };

	strlcpy(module.name, name, sizeof(module.name));
	/* Without the right to see its address, it has none. */
	return start ? strbuf_add(list, &module, sizeof(module)) : 0;
}

static struct module *module_of(const struct strbuf *modules, const struct perf_record_mmap *map)
{
	struct module *module, *found = NULL;
	struct kmod_path path;

	if (kmod_path__parse_name(&path, map->filename))
		return NULL;
	for_each_module(module, modules) {
		if (module->start == map->start && !strcmp(module->name, path.name))
			found = module;
	}
	free(path.name);
	return found;
}

/* Whether a module that was loaded since the start overlaps this old map. */
static bool is_displaced(const struct strbuf *modules, const struct perf_record_mmap *map)
{
	const struct module *module;

	if (strstarts(map->filename, DSO__NAME_KALLSYMS) || module_of(modules, map))
		return false;
	for_each_module(module, modules) {
		if (!module->has_record && module->start < map->start + map->len &&
		    map->start < module->start + module->size)
			return true;
	}
	return false;
}

static int add_record(struct strbuf *out, const struct module *module, size_t id_size)
{
	union perf_event event = { .mmap = {
		.header = { .type = PERF_RECORD_MMAP, .misc = PERF_RECORD_MISC_KERNEL },
		.pid = HOST_KERNEL_ID, .start = module->start, .len = module->size,
	} };

	memcpy(event.mmap.filename, module->name, sizeof(module->name));
	event.header.size = offsetof(struct perf_record_mmap, filename) + sizeof(module->name) +
			    id_size;
	return strbuf_add(out, &event, event.header.size);
}

int modules__update(const struct strbuf *records, size_t id_size, struct strbuf *out)
{
	struct strbuf modules = STRBUF_INIT;
	const union perf_event *event;
	struct module *module;
	int err = 0;

	modules__parse("/proc/modules", &modules, add_module);
	for_each_record(event, records->buf, records->len) {
		if (event->header.type != PERF_RECORD_MMAP)
			continue;
		module = module_of(&modules, &event->mmap);
		if (module)
			module->has_record = true;
	}
	for_each_record(event, records->buf, records->len) {
		if (event->header.type != PERF_RECORD_MMAP || !is_displaced(&modules, &event->mmap))
			err = err ?: strbuf_add(out, event, event->header.size);
	}
	for_each_module(module, &modules) {
		if (!module->has_record)
			err = err ?: add_record(out, module, id_size);
	}
	strbuf_release(&modules);
	return err ? -ENOMEM : 0;
}
