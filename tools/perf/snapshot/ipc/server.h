/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recorder's end of the socket that perf snapshot and libperfctl talk to: who may
 * connect, and how requests and answers are framed. For the main thread; no call blocks.
 */
#ifndef __PERF_SNAPSHOT_IPC_SERVER_H
#define __PERF_SNAPSHOT_IPC_SERVER_H

#include <linux/compiler.h>
#include "control/socket-server.h"
#include "snapshot/ipc/protocol.h"
#include "snapshot/ipc/request.h"

#define IPC_MAX_CLIENTS	64
#define IPC_NO_GROUP	((gid_t)-1)

struct ipc_client {
	struct socket_client	socket;
	/* Neither the owner nor root, but in --snapshot-group. */
	bool			is_member;
	/* Optional: what an answer that comes later needs, and how to free it with the client. */
	void			*job;
	void			(*delete_job)(void *job);
};

struct ipc_server;

/* Handles a request. It must call ipc_client__end(), now or later. */
typedef void (*ipc_serve_fn)(struct ipc_server *server, struct ipc_client *client,
				struct request *request);

struct ipc_server {
	struct socket_server	socket;
	ipc_serve_fn		serve;
	gid_t			group;
	unsigned int		nr_members;
	/* As of the last tick: whether others wait for a place, and whether members have none. */
	bool			is_full, is_full_for_members;
	/* Each connection of another user adds a fixed time. This is where the sum has got to. */
	u64			others_paid_until;
	u64			nr_denied;
};

/* Returns 0 or a negative errno. */
int ipc_server__open(struct ipc_server *server, struct loop *loop, unsigned int max_clients,
		     gid_t group, ipc_serve_fn serve);
void ipc_server__close(struct ipc_server *server);
/*
 * Drops silent clients, and sends @progress, unless that is NULL, to those that wait for
 * a dump. No handler of the loop may call it.
 */
void ipc_server__tick(struct ipc_server *server, const char *progress);

/* Adds a line to the answer. Outside the ipc_serve_fn, call socket_client__send_soon() too. */
void ipc_client__say(struct ipc_client *client, enum answer_tag tag, const char *fmt, ...)
	__printf(3, 4);
void ipc_client__end(struct ipc_client *client);

#endif /* __PERF_SNAPSHOT_IPC_SERVER_H */
