/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A server on a Unix socket, for the snapshot recorder and the daemon. A connection carries
 * one request and its answer; a struct socket_protocol says what those are, and who may ask.
 * No call blocks, whatever a client does. Only the thread that owns the loop may call these.
 */
#ifndef __PERF_CONTROL_SOCKET_SERVER_H
#define __PERF_CONTROL_SOCKET_SERVER_H

#include <linux/list.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>
#include "common/loop.h"
#include "util/strbuf.h"

enum socket_client_state {
	SOCKET_CLIENT__ASKING,
	/* The request is whole. The client may wait for the answer without a time limit. */
	SOCKET_CLIENT__WAITING,
	/* The answer is whole. The connection is closed once it is sent. */
	SOCKET_CLIENT__ANSWERED,
};

struct socket_client {
	struct watch			watch;
	struct socket_server		*server;
	struct list_head		node;
	struct ucred			peer;
	/* Starts at ASKING. The protocol sets the later states. */
	enum socket_client_state	state;
	/* What the client has sent, and what it is to be sent. */
	struct strbuf			in, out;
	size_t				nr_sent;
	/* When it connected, or last got or took some of the answer; in CLOCK_MONOTONIC. */
	u64				active_at;
	bool				is_watched;
};

struct socket_protocol {
	/* The size of the protocol's own struct, which starts with a struct socket_client. */
	size_t		client_size;
	/* Returns NULL, or the answer that turns the client away. */
	const char	*(*admit)(struct socket_client *client);
	/* The answer if there is no memory for a client. */
	const char	*no_memory;
	/* Takes in the request, with socket_client__read(). False ends the connection. */
	bool		(*receive)(struct socket_client *client);
	/* For how many nanoseconds the client may be silent, or leave its answer unread. */
	u64		(*timeout)(const struct socket_client *client);
	/* A client that was admitted is about to be closed and freed. */
	void		(*forget)(struct socket_client *client);
};

struct socket_server {
	/* The caller sets these three, and zeroes the rest. */
	const struct socket_protocol	*protocol;
	struct loop			*loop;
	unsigned int			max_clients;

	struct watch			listener;
	/* The oldest first. */
	struct list_head		clients;
	unsigned int			nr_clients;
	/* If the protocol sets this, no connection is accepted until a tick after that time. */
	u64				rest_until;
	/* When to try again, if accept() has failed, as for lack of descriptors. Otherwise 0. */
	u64				retry_at;
	bool				is_paused;
};

/* Returns 0 or a negative errno. */
int socket_server__open(struct socket_server *server, const struct sockaddr_un *addr,
			socklen_t len);
/* Deletes the clients too. Does nothing to a server that is not open. */
void socket_server__close(struct socket_server *server);
/* Whether new connections have to wait for a place or a descriptor. */
bool socket_server__is_full(const struct socket_server *server);
/*
 * Drops the clients whose time is up, and resumes accepting if it may. Returns when it next
 * has to be called. It frees clients, so no handler of the loop may call it.
 */
u64 socket_server__tick(struct socket_server *server, u64 now);

/* Appends up to @size bytes to @in, with recv()'s @flags. False if the client has gone. */
bool socket_client__read(struct socket_client *client, size_t size, int flags);
/* Has the loop send @out. Within the protocol's receive() there is no need. */
void socket_client__send_soon(struct socket_client *client);
/* Sends what can be sent at once, and closes. No handler of the loop may call it. */
void socket_client__delete(struct socket_client *client);

/* Whether the peer is root, or the user that the server runs as. */
bool socket_client__is_owner(const struct socket_client *client);
bool socket_client__is_in_group(const struct socket_client *client, gid_t group);

#endif /* __PERF_CONTROL_SOCKET_SERVER_H */
