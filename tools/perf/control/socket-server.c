// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "common/clock.h"
#include "control/socket-server.h"

/* After accept() has failed the socket stays readable, and the loop would spin. */
#define ACCEPT_RETRY	(100ULL * NSEC_PER_MSEC)
#define SEND_FLAGS	(MSG_DONTWAIT | MSG_NOSIGNAL)

bool socket_server__is_full(const struct socket_server *server)
{
	return server->retry_at || server->nr_clients >= server->max_clients;
}

static void update_listener(struct socket_server *server)
{
	bool pause = socket_server__is_full(server) || server->rest_until;

	if (server->is_paused != pause)
		loop__change(server->loop, &server->listener, pause ? 0 : EPOLLIN);
	server->is_paused = pause;
}

bool socket_client__is_owner(const struct socket_client *client)
{
	return !client->peer.uid || client->peer.uid == geteuid();
}

bool socket_client__is_in_group(const struct socket_client *client, gid_t group)
{
	bool found = false;
	socklen_t len = 0;
	gid_t *groups;

	if (client->peer.gid == group)
		return true;
	/* The first call tells the size. */
	getsockopt(client->watch.fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &len);
	groups = len ? malloc(len) : NULL;
	if (groups && !getsockopt(client->watch.fd, SOL_SOCKET, SO_PEERGROUPS, groups, &len)) {
		for (size_t i = 0; i < len / sizeof(*groups); i++)
			found |= groups[i] == group;
	}
	free(groups);
	return found;
}

bool socket_client__read(struct socket_client *client, size_t size, int flags)
{
	char buf[4096];
	ssize_t got = recv(client->watch.fd, buf, min(size, sizeof(buf)), MSG_DONTWAIT | flags);

	return got < 0 ? errno == EAGAIN : got && !strbuf_add(&client->in, buf, got);
}

/* False if the client has gone, or has had all of its answer. */
static bool transmit(struct socket_client *client)
{
	if (client->nr_sent < client->out.len) {
		ssize_t size = send(client->watch.fd, client->out.buf + client->nr_sent,
				    client->out.len - client->nr_sent, SEND_FLAGS);

		if (size < 0)
			return errno == EAGAIN;
		client->nr_sent += size;
		client->active_at = clock__ns(CLOCK_MONOTONIC);
	}
	if (client->nr_sent < client->out.len)
		return true;
	client->nr_sent = 0;
	client->out.len = 0;
	return client->state != SOCKET_CLIENT__ANSWERED;
}

void socket_client__delete(struct socket_client *client)
{
	struct socket_server *server = client->server;

	transmit(client);
	server->protocol->forget(client);
	list_del(&client->node);
	/* A child that is being started may hold a copy of the descriptor. */
	if (client->is_watched)
		loop__remove(server->loop, &client->watch);
	close(client->watch.fd);
	strbuf_release(&client->in);
	strbuf_release(&client->out);
	free(client);
	server->nr_clients--;
	server->retry_at = 0;
	update_listener(server);
}

/* Adds the client to the loop at its first wait. One that is served at once is never added. */
static void wait_for(struct socket_client *client, u32 events)
{
	if (client->is_watched)
		loop__change(client->server->loop, &client->watch, events);
	else
		loop__add(client->server->loop, &client->watch, events);
	client->is_watched = true;
}

void socket_client__send_soon(struct socket_client *client)
{
	client->active_at = clock__ns(CLOCK_MONOTONIC);
	wait_for(client, EPOLLOUT);
}

static void on_client(struct watch *watch, u32 events)
{
	struct socket_client *client = container_of(watch, struct socket_client, watch);
	bool alive = client->state == SOCKET_CLIENT__ASKING ?
		     client->server->protocol->receive(client) : !(events & (EPOLLHUP | EPOLLERR));

	if (!alive || !transmit(client))
		socket_client__delete(client);
	else if (client->state == SOCKET_CLIENT__ASKING)
		wait_for(client, EPOLLIN);
	else
		wait_for(client, client->out.len ? EPOLLOUT : 0);
}

static void admit(struct socket_server *server, int fd)
{
	struct socket_client *client = calloc(1, server->protocol->client_size);
	const char *refusal = server->protocol->no_memory;
	socklen_t len = sizeof(struct ucred);

	if (client) {
		*client = (struct socket_client){
			.watch = { fd, on_client }, .server = server,
			/* Nobody, should the kernel not tell. */
			.peer = { .uid = -1, .gid = -1 },
			.in = STRBUF_INIT, .out = STRBUF_INIT,
			.active_at = clock__ns(CLOCK_MONOTONIC),
		};
		getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &client->peer, &len);
		refusal = server->protocol->admit(client);
	}
	if (!client || refusal) {
		send(fd, refusal, strlen(refusal), SEND_FLAGS);
		close(fd);
		free(client);
		return;
	}
	list_add_tail(&client->node, &server->clients);
	server->nr_clients++;
	/* The request is usually there already. */
	on_client(&client->watch, EPOLLIN);
}

static void on_connection(struct watch *watch, u32 events __maybe_unused)
{
	struct socket_server *server = container_of(watch, struct socket_server, listener);
	int fd = accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC);

	if (fd >= 0)
		admit(server, fd);
	else if (errno != EAGAIN)
		server->retry_at = clock__ns(CLOCK_MONOTONIC) + ACCEPT_RETRY;
	update_listener(server);
}

u64 socket_server__tick(struct socket_server *server, u64 now)
{
	struct socket_client *client, *next;
	u64 due = NEVER;

	list_for_each_entry_safe(client, next, &server->clients, node) {
		u64 deadline = client->active_at + server->protocol->timeout(client);

		if (client->state == SOCKET_CLIENT__WAITING)
			continue;
		if (now >= deadline)
			socket_client__delete(client);
		else
			due = min(due, deadline);
	}
	if (now >= server->retry_at)
		server->retry_at = 0;
	if (now >= server->rest_until)
		server->rest_until = 0;
	update_listener(server);
	due = min(due, server->retry_at ?: NEVER);
	return min(due, server->rest_until ?: NEVER);
}

int socket_server__open(struct socket_server *server, const struct sockaddr_un *addr,
			socklen_t len)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	INIT_LIST_HEAD(&server->clients);
	server->listener = (struct watch){ fd, on_connection };
	if (bind(fd, (const struct sockaddr *)addr, len) || listen(fd, SOMAXCONN))
		return -errno;
	return loop__add(server->loop, &server->listener, EPOLLIN);
}

void socket_server__close(struct socket_server *server)
{
	struct socket_client *client, *next;

	if (!server->listener.ready)
		return;
	list_for_each_entry_safe(client, next, &server->clients, node)
		socket_client__delete(client);
	close(server->listener.fd);
	server->listener.ready = NULL;
}
