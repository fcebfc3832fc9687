/* SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause) */
/*
 * Finds the sockets of snapshot recorders, and connects to them. The library and
 * perf snapshot both use this. All of it is safe in a signal handler.
 */
#ifndef PERFCTL_RECORDERS_H
#define PERFCTL_RECORDERS_H

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include "abi.h"

/*
 * For calls whose wrappers in libc are cancellation points. The library makes this a
 * syscall(). perf cannot, as its copies of the kernel's headers lack most of the numbers.
 */
#ifndef PERFCTL_CALL
#define PERFCTL_CALL(name, ...) name(__VA_ARGS__)
#endif

struct perfctl_recorder {
	/* The socket's abstract name, and what that claims of its owner. */
	const char	*name;
	unsigned long	uid, pid;
};

/* Fills @addr with the abstract @name, and returns its length. */
static inline socklen_t perfctl_address(struct sockaddr_un *addr, const char *name)
{
	size_t len = strnlen(name, sizeof(addr->sun_path) - 1);

	*addr = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(addr->sun_path + 1, name, len);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

/* Connects the socket @fd. Returns 0, -ESRCH if the recorder is not there, or another -errno. */
static inline int perfctl_connect(int fd, const struct perfctl_recorder *recorder)
{
	struct sockaddr_un addr;
	socklen_t addr_len = perfctl_address(&addr, recorder->name), len = sizeof(struct ucred);
	struct ucred peer;

	if (PERFCTL_CALL(connect, fd, (struct sockaddr *)&addr, addr_len) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len))
		return errno == ECONNREFUSED ? -ESRCH : -errno;
	/* Anyone can listen under any name. */
	return peer.uid == recorder->uid ? 0 : -ESRCH;
}

/* Whether this @line of /proc/net/unix is a recorder's. If so, fills @recorder. */
static inline bool perfctl_parse_recorder(const char *line, struct perfctl_recorder *recorder)
{
	const char *at = strstr(line, " @" PERFCTL_SOCKET);

	/* These flags mark the listener. Its connections are listed under the same name. */
	if (!at || !strstr(line, " 00010000 "))
		return false;
	recorder->name = at + strlen(" @");
	at = recorder->name + strlen(PERFCTL_SOCKET);
	recorder->uid = perfctl_parse_number(&at);
	at += *at == '/';
	recorder->pid = perfctl_parse_number(&at);
	return true;
}

/*
 * Calls @visit for the recorder @pid, or for each if that is 0. The caller lends the
 * buffer for reading, as a signal's stack may be small. Returns 0 or a negative errno.
 */
static inline int perfctl_find_recorders(unsigned long pid, char *buf, size_t buf_size,
					 void (*visit)(const struct perfctl_recorder *, void *),
					 void *ctx)
{
	int fd = (int)PERFCTL_CALL(openat, AT_FDCWD, "/proc/net/unix", O_RDONLY | O_CLOEXEC);
	struct perfctl_recorder found;
	/* A recorder's line is shorter. */
	char line[160];
	size_t len = 0;
	long size;

	if (fd < 0)
		return -errno;
	while ((size = PERFCTL_CALL(read, fd, buf, buf_size)) > 0) {
		for (long i = 0; i < size; i++) {
			if (buf[i] != '\n') {
				line[len] = buf[i];
				len += len < sizeof(line) - 1;
				continue;
			}
			line[len] = '\0';
			len = 0;
			if (perfctl_parse_recorder(line, &found) && (!pid || found.pid == pid))
				visit(&found, ctx);
		}
	}
	PERFCTL_CALL(close, fd);
	return 0;
}

#endif /* PERFCTL_RECORDERS_H */
