// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <linux/magic.h>
#include <linux/string.h>
#include <sys/vfs.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/text.h"
#include "common/user-target.h"
#include "util/cgroup.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/intlist.h"
#include "util/record.h"
#include "wall/alloc.h"
#include "wall/record/targets.h"

#define OPEN_FOLDERS 8

/* Returns the number in that line of the task's status, or -1. */
static long status_field(long id, const char *name)
{
	char path[32], *text, *field;
	size_t length;
	long number;

	snprintf(path, sizeof(path), "%ld/status", id);
	if (procfs__read_str(path, &text, &length))
		return -1;
	field = strstr(text, name);
	number = field ? strtol(field + strlen(name), NULL, 10) : -1;
	free(text);
	return number;
}

/* Returns false if it was there. */
static bool add_id(struct intlist *ids, long id)
{
	int err = intlist__add(ids, id);

	wall__need_memory(err != -ENOMEM);
	return !err;
}

static int parse_ids(struct wall_target *target, const char *list)
{
	const char *kind = target->are_threads ? "thread" : "process";

	target->ids = wall__or_exit(intlist__new(NULL));
	for (char *end; *list; list = end + strspn(end, BLANKS ",")) {
		long id = strtol(list, &end, 10), pid = status_field(id, "\nTgid:");

		if (end == list || id <= 0) {
			pr_err("'%s' is not the id of a %s\n", list, kind);
			return -EINVAL;
		}
		if (pid > 0)
			add_id(target->ids, target->are_threads ? id : pid);
		else
			pr_warning("There is no %s %ld; it is left out.\n", kind, id);
	}
	if (intlist__empty(target->ids))
		pr_err("There is no %s to record.\n", kind);
	return intlist__empty(target->ids) ? -ESRCH : 0;
}

/* One pass finds a child only after its parent, so the caller repeats it. perf is left out. */
static bool add_children(struct intlist *ids)
{
	DIR *proc = opendir(procfs__mountpoint() ?: "/proc");
	struct dirent *entry;
	bool has_more = false;

	while (proc && (entry = readdir(proc))) {
		long pid = strtol(entry->d_name, NULL, 10);

		if (pid > 0 && pid != getpid() && !intlist__has_entry(ids, pid) &&
		    intlist__has_entry(ids, status_field(pid, "\nPPid:")))
			has_more |= add_id(ids, pid);
	}
	if (proc)
		closedir(proc);
	return has_more;
}

bool wall_target__add_descendants(struct wall_target *target)
{
	bool has_more = false;

	while (wall_opts.tree && add_children(target->ids))
		has_more = true;
	return has_more;
}

/* nftw() passes no pointer of ours. */
static struct intlist *cgroup_pids;

static int add_processes(const char *path, const struct stat *file __maybe_unused,
			 int kind __maybe_unused, struct FTW *place)
{
	size_t length;
	char *text;

	if (strcmp(path + place->base, "cgroup.procs") || filename__read_str(path, &text, &length))
		return 0;
	for (char *lines = text, *line; (line = strsep(&lines, "\n"));) {
		long pid = strtol(line, NULL, 10);

		if (pid > 0 && pid != getpid())
			add_id(cgroup_pids, pid);
	}
	free(text);
	return 0;
}

/* Makes the cgroup's present processes the target. */
static int list_cgroup(struct wall_target *target)
{
	target->ids = wall__or_exit(intlist__new(NULL));
	cgroup_pids = target->ids;
	nftw(target->cgroup, add_processes, OPEN_FOLDERS, FTW_PHYS);
	if (intlist__empty(target->ids))
		pr_err("%s has no process to record.\n", target->cgroup);
	*target->cgroup = '\0';
	return intlist__empty(target->ids) ? -ESRCH : 0;
}

static int take_cgroup(struct wall_target *target, const struct wall_host *host)
{
	struct evsel *evsel = evlist__first(host->evlist);
	struct statfs system;
	char link[32];

	if (nr_cgroups > 1 || !evsel->cgrp || target__has_task(&host->opts->target) ||
	    host->opts->target.cpu_list) {
		pr_err("-G takes one cgroup here, and no other target\n");
		return -EINVAL;
	}
	snprintf(link, sizeof(link), "/proc/self/fd/%d", evsel->cgrp->fd);
	if (!realpath(link, target->cgroup) || statfs(target->cgroup, &system)) {
		pr_err("cannot find the cgroup %s: %m\n", evsel->cgrp->name);
		return -ENOENT;
	}
	nr_cgroups = 0;
	evlist__for_each_entry(host->evlist, evsel) {
		cgroup__put(evsel->cgrp);
		evsel->cgrp = NULL;
	}
	return system.f_type == CGROUP2_SUPER_MAGIC ? 0 : list_cgroup(target);
}

int wall_target__init(struct wall_target *target, const struct wall_host *host)
{
	struct target *asked = &host->opts->target;
	const char *list;
	int err;

	target->takes_heirs = !host->opts->no_inherit;
	target->is_named = !nr_cgroups && !*host->user && !target__has_cpu(asked);
	err = target__expand_user(asked, host->user);
	if (err || nr_cgroups)
		return err ?: take_cgroup(target, host);
	target->takes_all = !target__has_task(asked) && target__has_cpu(asked);
	target->are_threads = !asked->pid;
	list = asked->pid ?: asked->tid;
	err = list ? parse_ids(target, list) : 0;
	if (!err)
		wall_target__add_descendants(target);
	return err;
}

int wall_target__to_perf(struct wall_target *target, struct target *perf)
{
	struct int_node *node;

	if (*target->cgroup && list_cgroup(target))
		return -ESRCH;
	if (!target->ids)
		return 0;
	intlist__for_each_entry(node, target->ids)
		wall__need_memory(!strbuf_addf(&target->list, "%s%lu", target->list.len ? "," : "",
					       node->i));
	perf->system_wide = false;
	perf->pid = target->are_threads ? NULL : target->list.buf;
	perf->tid = target->are_threads ? target->list.buf : NULL;
	return 0;
}
