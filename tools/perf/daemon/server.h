/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The daemon's end of its socket. No client can make the daemon wait. A client that has
 * asked for a stop stays connected until the socket server is closed.
 */
#ifndef __PERF_DAEMON_SERVER_H
#define __PERF_DAEMON_SERVER_H

#include "control/socket-server.h"
#include "daemon/supervisor.h"

struct daemon_server {
	struct socket_server	socket;
	struct sockaddr_un	addr;
	struct supervisor	*supervisor;
};

/* False after a message. */
bool daemon_server__open(struct daemon_server *server, struct supervisor *supervisor,
			 struct loop *loop);
/*
 * Answers the requests that have come, and drops silent clients. Call it after each wait of
 * the loop, once the sessions are up to date. Returns when to call it at the latest.
 */
u64 daemon_server__serve(struct daemon_server *server, u64 now);

#endif /* __PERF_DAEMON_SERVER_H */
