// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "stat/batch/probe/family.h"

/* On x86, perf's own short list of system calls hides the system's. */
#ifndef __NR_pidfd_open
#define __NR_pidfd_open 434
#endif

static int mark(int map, pid_t pid)
{
	int fd = (int)syscall(__NR_pidfd_open, pid, 0), err;
	__u32 yes = 1;

	if (fd < 0)
		return -errno;
	err = bpf_map_update_elem(map, &fd, &yes, BPF_ANY);
	close(fd);
	return err;
}

static pid_t parent_of(pid_t pid)
{
	char text[256], *name_end = NULL;
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	file = fopen(text, "re");
	if (!file)
		return 0;
	if (fgets(text, sizeof(text), file))
		name_end = strrchr(text, ')');
	fclose(file);
	return name_end && strlen(name_end) > 4 ? atoi(name_end + 4) : 0;
}

/* perf may itself descend from the target, and must not measure its own work. */
static bool descends(pid_t pid, pid_t ancestor)
{
	while (pid > 0 && pid != ancestor && pid != getpid())
		pid = parent_of(pid);
	return pid == ancestor;
}

int probe_family__add(int map, pid_t pid, bool descendants)
{
	int err = mark(map, pid);
	struct dirent *entry;
	DIR *proc;

	if (err || !descendants)
		return err;
	proc = opendir("/proc");
	if (!proc)
		return -errno;
	while (!err && (entry = readdir(proc))) {
		if (descends(atoi(entry->d_name), pid))
			err = mark(map, atoi(entry->d_name));
		if (err == -ESRCH || err == -ENOENT)
			err = 0;
	}
	closedir(proc);
	return err;
}
