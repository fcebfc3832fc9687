// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>
#include "common/clock.h"
#include "snapshot/ipc/server.h"

/* Generous, as a client may be starved; but silent ones must not use up all places. */
#define PATIENCE		(60ULL * NSEC_PER_SEC)
#define PATIENCE_WHEN_FULL	(1ULL * NSEC_PER_SEC)

/* Members must leave most places to the owner. */
#define MEMBERS_SHARE		4

/*
 * Anyone can connect to an abstract socket, and only accepting tells who it is.
 * Past this rate the listener rests, so that others cannot keep the recorder busy.
 */
#define TIME_PER_STRANGER	NSEC_PER_MSEC
#define MAX_ALLOWANCE		256

void client__say(struct client *client, enum answer_tag tag, const char *fmt, ...)
{
	char text[PATH_MAX + 2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	strbuf_addf(&client->out, "%c%s\n", tag, text);
}

static void wait_for(struct client *client, u32 events)
{
	if (client->watched)
		loop__change(client->server->loop, &client->watch, events);
	else
		loop__add(client->server->loop, &client->watch, events);
	client->watched = true;
}

/* For what is said outside the client's own callback. */
void client__send_soon(struct client *client)
{
	client->active_at = clock__ns(CLOCK_MONOTONIC);
	wait_for(client, EPOLLOUT);
}

void client__end(struct client *client)
{
	strbuf_addf(&client->out, "%c\n", ANSWER__END);
	client->ended = true;
}

static bool is_full(const struct server *server)
{
	return server->accept_failed || server->nr_clients >= server->max_clients;
}

static bool is_full_for_members(const struct server *server)
{
	return server->nr_members * MEMBERS_SHARE >= server->max_clients;
}

static void update_listener(struct server *server)
{
	bool paused = is_full(server) || !server->allowance;

	if (server->paused != paused)
		loop__change(server->loop, &server->listener, paused ? 0 : EPOLLIN);
	server->paused = paused;
}

/* A dump that it asked for goes on. */
static void client__delete(struct client *client)
{
	writer__forget(&client->dump);
	list_del(&client->node);
	client->server->nr_clients--;
	client->server->nr_members -= client->is_member;
	client->server->accept_failed = false;
	update_listener(client->server);
	close(client->watch.fd);
	strbuf_release(&client->in);
	strbuf_release(&client->out);
	free(client);
}

/* These two return false when the connection is of no more use. */
static bool receive(struct client *client)
{
	struct request request;
	char buf[4096];
	ssize_t size = read(client->watch.fd, buf, sizeof(buf));

	if (size < 0)
		return errno == EAGAIN;
	if (!size || strbuf_add(&client->in, buf, size))
		return false;

	client->asked = request__parse(client->in.buf, client->in.len, &request);
	if (client->asked)
		client->server->serve(client->server, client, &request);
	return true;
}

static bool transmit(struct client *client)
{
	if (client->sent < client->out.len) {
		ssize_t size = send(client->watch.fd, client->out.buf + client->sent,
				    client->out.len - client->sent, MSG_NOSIGNAL);

		if (size < 0)
			return errno == EAGAIN;
		client->sent += size;
		client->active_at = clock__ns(CLOCK_MONOTONIC);
	}
	if (client->sent < client->out.len)
		return true;
	client->sent = 0;
	client->out.len = 0;
	return !client->ended;
}

static void on_client(struct watch *watch, u32 events)
{
	struct client *client = container_of(watch, struct client, watch);
	bool alive = client->asked ? !(events & (EPOLLHUP | EPOLLERR)) : receive(client);

	if (!alive || !transmit(client))
		client__delete(client);
	else
		wait_for(client, !client->asked ? EPOLLIN : client->out.len ? EPOLLOUT : 0);
}

static bool is_in_group(int fd, const struct ucred *peer, gid_t group)
{
	bool found = peer->gid == group;
	socklen_t len = 0;
	gid_t *groups;

	if (found || group == SERVER_NO_GROUP)
		return found;
	/* The first call tells the size. */
	getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &len);
	groups = len ? malloc(len) : NULL;
	if (groups && !getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &len)) {
		for (size_t i = 0; i < len / sizeof(*groups); i++)
			found |= groups[i] == group;
	}
	free(groups);
	return found;
}

/* Returns NULL, or the answer that turns it away. */
static const char *identify(struct server *server, struct client *client)
{
	socklen_t len = sizeof(client->peer);
	bool known = !getsockopt(client->watch.fd, SOL_SOCKET, SO_PEERCRED, &client->peer, &len);

	if (known && (client->peer.uid == 0 || client->peer.uid == geteuid()))
		return NULL;

	server->allowance--;
	client->is_member = known && is_in_group(client->watch.fd, &client->peer, server->group);
	if (!client->is_member)
		return "Epermission denied: only its owner and root may use it\n.\n";
	if (is_full_for_members(server))
		return "Ethe group has too many connections open; try again\n.\n";
	return NULL;
}

static void admit(struct server *server, int fd)
{
	struct client *client = calloc(1, sizeof(*client));
	const char *denial = "Eout of memory\n.\n";

	if (client) {
		client->watch = (struct watch){ .fd = fd, .ready = on_client };
		denial = identify(server, client);
	}
	if (denial) {
		server->nr_denied++;
		send(fd, denial, strlen(denial), MSG_NOSIGNAL);
		close(fd);
		free(client);
		return;
	}

	client->server = server;
	client->active_at = clock__ns(CLOCK_MONOTONIC);
	strbuf_init(&client->in, 0);
	strbuf_init(&client->out, 0);
	list_add_tail(&client->node, &server->clients);
	server->nr_clients++;
	server->nr_members += client->is_member;
	/* The request is usually there already. */
	on_client(&client->watch, EPOLLIN);
}

static void on_connection(struct watch *watch, u32 events __maybe_unused)
{
	struct server *server = container_of(watch, struct server, listener);
	int fd = accept4(watch->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	/* Out of descriptors, say. The next tick tries again. */
	server->accept_failed = fd < 0 && errno != EAGAIN;
	if (fd >= 0)
		admit(server, fd);
	update_listener(server);
}

/* Not from a watch's callback, as it frees clients. */
void server__tick(struct server *server, const char *progress)
{
	bool full = is_full(server), full_for_members = is_full_for_members(server);
	u64 now = clock__ns(CLOCK_MONOTONIC);
	struct client *client, *next;

	list_for_each_entry_safe(client, next, &server->clients, node) {
		bool in_the_way = full || (full_for_members && client->is_member);

		if (!client->dump.ids) {
			if (now - client->active_at > (in_the_way ? PATIENCE_WHEN_FULL : PATIENCE))
				client__delete(client);
		} else if (progress && !client->out.len) {
			client__say(client, ANSWER__PROGRESS, "%s", progress);
			client__send_soon(client);
		}
	}

	server->allowance += (now - server->last_tick) / TIME_PER_STRANGER;
	server->allowance = min_t(u64, server->allowance, MAX_ALLOWANCE);
	server->last_tick = now;
	server->accept_failed = false;
	update_listener(server);
}

int server__open(struct server *server, struct loop *loop, unsigned int max_clients, gid_t group,
		 server_serve_fn serve)
{
	u64 nonce = clock__ns(CLOCK_MONOTONIC);
	struct sockaddr_un addr;
	char name[sizeof(addr.sun_path)];
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	*server = (struct server){
		.listener = { .fd = fd, .ready = on_connection },
		.loop = loop,
		.max_clients = max_clients,
		.group = group,
		.allowance = MAX_ALLOWANCE,
		.serve = serve,
	};
	INIT_LIST_HEAD(&server->clients);

	/* Early in a device's boot there may be no entropy; the time then has to do. */
	if (getrandom(&nonce, sizeof(nonce), GRND_NONBLOCK) < 0 && errno != EAGAIN)
		return -errno;
	snprintf(name, sizeof(name), SOCKET_PREFIX "%u/%d/%" PRIx64, geteuid(), getpid(), nonce);
	if (group != SERVER_NO_GROUP)
		snprintf(name + strlen(name), sizeof(name) - strlen(name),
			 PERFCTL_GROUP "%u", group);
	if (bind(fd, (struct sockaddr *)&addr, socket_address(&addr, name)) ||
	    listen(fd, SOMAXCONN))
		return -errno;
	return loop__add(loop, &server->listener, EPOLLIN);
}

void server__close(struct server *server)
{
	struct client *client, *next;

	if (!server->serve)
		return;
	list_for_each_entry_safe(client, next, &server->clients, node) {
		transmit(client);
		client__delete(client);
	}
	close(server->listener.fd);
	server->serve = NULL;
}
