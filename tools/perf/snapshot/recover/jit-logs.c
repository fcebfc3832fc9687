// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include "snapshot/jit/sampled-code.h"
#include "snapshot/recover/jit-logs.h"
#include "snapshot/store/side-files.h"

static void each_log(struct jit_logs *logs, void (*take)(void *ctx, int fd), void *ctx)
{
	side_files__each_log(container_of(logs, struct found_jit_logs, logs)->dir_fd, take, ctx);
}

static void check_log(void *all_whole, int fd)
{
	struct mapped_log *log = mapped_log__new(fd);

	if (!log || !mapped_log__is_whole(log))
		*(bool *)all_whole = false;
	if (log)
		mapped_log__delete(log);
}

bool found_jit_logs__init(struct found_jit_logs *found, int dir_fd)
{
	bool all_whole = true;

	*found = (struct found_jit_logs){ .logs.each = each_log, .dir_fd = dir_fd };
	side_files__each_log(dir_fd, check_log, &all_whole);
	return all_whole;
}
