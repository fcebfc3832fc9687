/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_IPC_PROTOCOL_H
#define __PERF_SNAPSHOT_IPC_PROTOCOL_H

#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include "common/perfctl-abi.h"

/*
 * The recorder listens on the abstract socket SOCKET_PREFIX "UID/PID/RANDOM".
 * With --snapshot-group, "/gGID" follows, which tells members that they may ask.
 * Such a name leaves nothing stale and needs no writable folder, and nobody can
 * take it first. Both ends check who the other is with SO_PEERCRED.
 *
 * A connection carries one request: a line with the verb and its arguments. Each
 * line of the answer starts with one of these, and is ready to print, so the two
 * ends need not be of one release.
 */
#define SOCKET_PREFIX	PERFCTL_SOCKET
#define REQUEST_MAX	32768

enum answer_tag {
	ANSWER__OUTPUT		= 'O',
	ANSWER__MESSAGE		= 'M',
	ANSWER__PROGRESS	= 'P',
	ANSWER__ERROR		= 'E',
	/* The last line. The request failed if there was an error. */
	ANSWER__END		= '.',
};

static inline socklen_t socket_address(struct sockaddr_un *addr, const char *name)
{
	size_t len = strnlen(name, sizeof(addr->sun_path) - 1);

	*addr = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(addr->sun_path + 1, name, len);
	return offsetof(struct sockaddr_un, sun_path) + 1 + len;
}

#endif /* __PERF_SNAPSHOT_IPC_PROTOCOL_H */
