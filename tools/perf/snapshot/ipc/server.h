/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_IPC_SERVER_H
#define __PERF_SNAPSHOT_IPC_SERVER_H

#include <linux/compiler.h>
#include <linux/list.h>
#include <stdbool.h>
#include "snapshot/ipc/protocol.h"
#include "snapshot/ipc/request.h"
#include "common/loop.h"
#include "snapshot/dump/writer.h"
#include "util/strbuf.h"

#define SERVER_MAX_CLIENTS	64
#define SERVER_NO_GROUP		((gid_t)-1)

struct client {
	struct watch		watch;
	struct server		*server;
	struct list_head	node;
	struct strbuf		in, out;
	size_t			sent;
	/* When it last did its part. */
	u64			active_at;
	bool			asked, ended, watched;
	struct ucred		peer;
	/* Neither the owner nor root, but in the group. */
	bool			is_member;
	struct dump_request	dump;
};

/* Must call client__end(), now or later. */
typedef void (*server_serve_fn)(struct server *server, struct client *client,
				struct request *request);

/* The socket that perf snapshot talks to. It never blocks. */
struct server {
	struct watch		listener;
	struct loop		*loop;
	struct list_head	clients;
	unsigned int		nr_clients, nr_members, max_clients;
	gid_t			group;
	/* How many more connections of other users it accepts before the next tick. */
	u64			allowance, last_tick;
	bool			accept_failed, paused;
	server_serve_fn		serve;
	u64			nr_denied;
};

int server__open(struct server *server, struct loop *loop, unsigned int max_clients, gid_t group,
		 server_serve_fn serve);
void server__close(struct server *server);
void server__tick(struct server *server, const char *progress);

void client__say(struct client *client, enum answer_tag tag, const char *fmt, ...) __printf(3, 4);
void client__send_soon(struct client *client);
void client__end(struct client *client);

#endif /* __PERF_SNAPSHOT_IPC_SERVER_H */
