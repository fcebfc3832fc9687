// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "common/loop.h"
#include "snapshot/targets.h"
#include "util/strlist.h"
#include "util/target.h"

/* On x86, the system call numbers of tools/ hide those of libc, and lack this one. */
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL
#endif

struct target_watch {
	struct watch	pidfd;
	struct targets	*targets;
	pid_t		pid;
};

static void on_ended(struct watch *watch, u32 events __maybe_unused)
{
	struct target_watch *target = container_of(watch, struct target_watch, pidfd);

	loop__remove(target->targets->loop, watch);
	target->targets->nr_ended++;
	target->targets->ended_pid = target->targets->ended_pid ?: target->pid;
}

static int watch_one(struct targets *targets, pid_t pid, unsigned int flags)
{
	struct target_watch *target = &targets->all[targets->nr];
	int fd = (int)syscall(SYS_pidfd_open, pid, flags);

	if (fd < 0)
		return errno == EMFILE ? -EMFILE : 0;
	*target = (struct target_watch){ { fd, on_ended }, targets, pid };
	targets->nr++;
	return loop__add(targets->loop, &target->pidfd, EPOLLIN);
}

int targets__watch(struct targets *targets, const struct target *target, struct loop *loop)
{
	struct str_node *node;
	struct strlist *pids;
	int err;

	if (!target->pid && !target->tid)
		return 0;
	pids = strlist__new(target->pid ?: target->tid, NULL);
	if (!pids)
		return -ENOMEM;
	targets->loop = loop;
	targets->all = calloc(strlist__nr_entries(pids), sizeof(*targets->all));
	err = targets->all ? 0 : -ENOMEM;
	strlist__for_each_entry(node, pids)
		err = err ?: watch_one(targets, (pid_t)strtol(node->s, NULL, 10),
				       target->pid ? 0 : PIDFD_THREAD);
	strlist__delete(pids);
	return err;
}

void targets__exit(struct targets *targets)
{
	for (int i = 0; i < targets->nr; i++)
		close(targets->all[i].pidfd.fd);
	free(targets->all);
}
