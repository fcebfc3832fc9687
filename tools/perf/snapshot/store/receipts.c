// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include "snapshot/store/receipts.h"

#define PROMISED	"writing"
#define CONFIRMED	"written"

struct receipt_name {
	char	s[32];
};

static struct receipt_name name(const char *state, u64 id)
{
	struct receipt_name name;

	snprintf(name.s, sizeof(name.s), "%s.%" PRIu64, state, id);
	return name;
}

void receipt__promise(int dir_fd, u64 id, const char *path)
{
	unlinkat(dir_fd, name(PROMISED, id).s, 0);
	/* If it fails, the dump goes on: two copies are better than none. */
	if (symlinkat(path, dir_fd, name(PROMISED, id).s))
		return;
}

void receipt__confirm(int dir_fd, u64 id)
{
	renameat(dir_fd, name(PROMISED, id).s, dir_fd, name(CONFIRMED, id).s);
}

void receipt__remove(int dir_fd, u64 id)
{
	unlinkat(dir_fd, name(PROMISED, id).s, 0);
	unlinkat(dir_fd, name(CONFIRMED, id).s, 0);
}

bool receipt__find(int dir_fd, u64 id, char *path)
{
	ssize_t len;

	/* This follows the link. */
	if (!faccessat(dir_fd, name(PROMISED, id).s, F_OK, AT_EACCESS))
		receipt__confirm(dir_fd, id);
	len = readlinkat(dir_fd, name(CONFIRMED, id).s, path, PATH_MAX - 1);
	path[len > 0 ? len : 0] = '\0';
	return len > 0;
}
