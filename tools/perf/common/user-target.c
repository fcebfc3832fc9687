// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/ctype.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "common/compat.h"
#include "common/user-target.h"
#include "util/debug.h"
#include "util/strbuf.h"
#include "util/target.h"

/* Leaves out perf itself. */
static int list_processes(struct strbuf *list, uid_t uid)
{
	DIR *proc = opendir("/proc");
	struct dirent *entry;
	struct stat st;
	int err = 0;

	if (!proc)
		return -errno;
	while (!err && (entry = readdir(proc))) {
		if (isdigit(*entry->d_name) && strtol(entry->d_name, NULL, 10) != getpid() &&
		    !fstatat(dirfd(proc), entry->d_name, &st, 0) && st.st_uid == uid)
			err = strbuf_addf(list, "%s%s", list->len ? "," : "", entry->d_name);
	}
	closedir(proc);
	return err;
}

int target__expand_user(struct target *target, const char **user)
{
	static struct strbuf list = STRBUF_INIT;
	const char *name = *user;
	uid_t uid;
	int err;

	if (!name)
		return 0;
	*user = NULL;
	target->system_wide = false;
	if (target__has_task(target))
		return 0;
	uid = parse_uid(name);
	if (uid == UINT_MAX) {
		pr_err("There is no user '%s'.\n", name);
		return -EINVAL;
	}
	err = list_processes(&list, uid);
	if (err || !list.len) {
		pr_err("Found no process of the user '%s'.\n", name);
		return err ?: -ESRCH;
	}
	target->pid = list.buf;
	return 0;
}
