/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon's end of its socket. No client can make the daemon wait. */
#ifndef __PERF_DAEMON_SERVER_H
#define __PERF_DAEMON_SERVER_H

#include <linux/types.h>
#include <poll.h>
#include "daemon/protocol.h"

#define DAEMON_CLIENTS	128
#define DAEMON_POLLFDS	(DAEMON_CLIENTS + 1)

struct supervisor;

struct daemon_client {
	/* -1 for a free place. */
	int			fd;
	u64			since;
	struct daemon_request	request;
	size_t			received;
};

struct daemon_server {
	int			fd;
	struct sockaddr_un	addr;
	struct daemon_client	clients[DAEMON_CLIENTS];
	/* poll() refuses more entries than the limit on open files. */
	int			nr_polled;
};

/* False after a message. */
bool daemon_server__open(struct daemon_server *server, const char *base);
/* Fills up to DAEMON_POLLFDS entries. Returns when a silent client is due to be dropped. */
u64 daemon_server__want(struct daemon_server *server, struct pollfd *fds);
void daemon_server__handle(struct supervisor *daemon, const struct pollfd *fds, u64 now);
/* To those who wait for the daemon to stop. */
void daemon_server__tell_stoppers(struct daemon_server *server, const char *line);
void daemon_server__stop_listening(struct daemon_server *server);
void daemon_server__close(struct daemon_server *server);

#endif /* __PERF_DAEMON_SERVER_H */
