/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon's end of its socket. No client can make the daemon wait. */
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
/* Tells the clients that wait for the daemon to stop that @session has failed. */
void daemon_server__report_failure(struct daemon_server *server, const struct session *session);
/* Ends the wait of those clients. The caller removes the socket's file. */
void daemon_server__close(struct daemon_server *server);

#endif /* __PERF_DAEMON_SERVER_H */
