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
#include "snapshot/server.h"

/* Generous, as a client may be starved; but silent ones must not use up all places. */
#define PATIENCE		(60ULL * NSEC_PER_SEC)
#define PATIENCE_WHEN_FULL	(1ULL * NSEC_PER_SEC)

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
	watch__control(client->server->epoll_fd, client->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD,
		       &client->watch, events);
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

static void set_paused(struct server *server, bool paused)
{
	if (server->paused != paused)
		watch__change(server->epoll_fd, &server->listener, paused ? 0 : EPOLLIN);
	server->paused = paused;
}

/* A dump that it asked for goes on. */
static void client__delete(struct client *client)
{
	writer__forget(&client->dump);
	list_del(&client->node);
	client->server->nr_clients--;
	set_paused(client->server, false);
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

static bool is_allowed(int fd)
{
	struct ucred peer;
	socklen_t len = sizeof(peer);

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len) &&
	       (peer.uid == 0 || peer.uid == geteuid());
}

static void on_connection(struct watch *watch, u32 events __maybe_unused)
{
	static const char denial[] = "Epermission denied: only its owner and root may use it\n.\n";
	struct server *server = container_of(watch, struct server, listener);
	int fd = accept4(watch->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct client *client;

	if (fd < 0) {
		/* Out of descriptors, say. The next tick tries again. */
		set_paused(server, errno != EAGAIN);
		return;
	}
	if (!is_allowed(fd)) {
		server->nr_denied++;
		send(fd, denial, sizeof(denial) - 1, MSG_NOSIGNAL);
		close(fd);
		return;
	}
	client = calloc(1, sizeof(*client));
	if (!client) {
		close(fd);
		return;
	}

	client->watch = (struct watch){ .fd = fd, .ready = on_client };
	client->server = server;
	client->active_at = clock__ns(CLOCK_MONOTONIC);
	strbuf_init(&client->in, 0);
	strbuf_init(&client->out, 0);
	list_add_tail(&client->node, &server->clients);
	set_paused(server, ++server->nr_clients >= SERVER_MAX_CLIENTS);
	/* The request is usually there already. */
	on_client(&client->watch, EPOLLIN);
}

/* Not from a watch's callback, as it frees clients. */
void server__tick(struct server *server, const char *progress)
{
	u64 patience = server->paused ? PATIENCE_WHEN_FULL : PATIENCE;
	u64 now = clock__ns(CLOCK_MONOTONIC);
	struct client *client, *next;

	list_for_each_entry_safe(client, next, &server->clients, node) {
		if (!client->dump.ids) {
			if (now - client->active_at > patience)
				client__delete(client);
		} else if (progress && !client->out.len) {
			client__say(client, ANSWER__PROGRESS, "%s", progress);
			client__send_soon(client);
		}
	}
	set_paused(server, server->nr_clients >= SERVER_MAX_CLIENTS);
}

int server__open(struct server *server, int epoll_fd, server_serve_fn serve)
{
	u64 nonce = clock__ns(CLOCK_MONOTONIC);
	struct sockaddr_un addr;
	char name[sizeof(addr.sun_path)];
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	*server = (struct server){
		.listener = { .fd = fd, .ready = on_connection },
		.epoll_fd = epoll_fd,
		.serve = serve,
	};
	INIT_LIST_HEAD(&server->clients);

	/* Early in a device's boot there may be no entropy; the time then has to do. */
	if (getrandom(&nonce, sizeof(nonce), GRND_NONBLOCK) < 0 && errno != EAGAIN)
		return -errno;
	snprintf(name, sizeof(name), SOCKET_PREFIX "%u/%d/%" PRIx64, geteuid(), getpid(), nonce);
	if (bind(fd, (struct sockaddr *)&addr, socket_address(&addr, name)) ||
	    listen(fd, SOMAXCONN))
		return -errno;
	return watch__add(epoll_fd, &server->listener);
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
