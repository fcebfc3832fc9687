// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/random.h>
#include "common/clock.h"
#include "snapshot/ipc/server.h"

/* Generous, as a client may be starved; but silent ones must not use up all places. */
#define TIMEOUT			(60ULL * NSEC_PER_SEC)
#define TIMEOUT_WHEN_FULL	(1ULL * NSEC_PER_SEC)

/* Members get one place in this many, which leaves most to the owner. */
#define MEMBERS_SHARE		4

/*
 * Anyone can connect to an abstract socket, and only accepting tells who it is. After a
 * burst, other users are held to this rate, so that they cannot keep the recorder busy.
 */
#define TIME_PER_OTHER		((u64)NSEC_PER_MSEC)
#define OTHERS_BURST		256

static struct ipc_server *server_of(const struct socket_client *socket)
{
	return container_of(socket->server, struct ipc_server, socket);
}

void ipc_client__say(struct ipc_client *client, enum answer_tag tag, const char *fmt, ...)
{
	char text[PATH_MAX + 2048];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	strbuf_addf(&client->socket.out, "%c%s\n", tag, text);
}

void ipc_client__end(struct ipc_client *client)
{
	strbuf_addf(&client->socket.out, "%c\n", ANSWER__END);
	client->socket.state = SOCKET_CLIENT__ANSWERED;
}

static bool is_full_for_members(const struct ipc_server *server)
{
	return server->nr_members * MEMBERS_SHARE >= server->socket.max_clients;
}

static void limit_rate(struct ipc_server *server, u64 now)
{
	u64 burst = (OTHERS_BURST - 1) * TIME_PER_OTHER;

	server->others_paid_until = max(server->others_paid_until, now) + TIME_PER_OTHER;
	if (server->others_paid_until > now + burst)
		server->socket.rest_until = server->others_paid_until - burst;
}

static const char *admit(struct socket_client *socket)
{
	struct ipc_client *client = container_of(socket, struct ipc_client, socket);
	struct ipc_server *server = server_of(socket);

	if (socket_client__is_owner(socket))
		return NULL;

	limit_rate(server, socket->active_at);
	client->is_member = server->group != IPC_NO_GROUP &&
			    socket_client__is_in_group(socket, server->group);
	if (client->is_member && !is_full_for_members(server)) {
		server->nr_members++;
		return NULL;
	}
	server->nr_denied++;
	return client->is_member ? "Ethe group has too many connections open; try again\n.\n" :
				   "Epermission denied: only its owner and root may use it\n.\n";
}

static bool receive(struct socket_client *socket)
{
	struct ipc_server *server = server_of(socket);
	struct request request;

	if (!socket_client__read(socket, REQUEST_MAX, 0))
		return false;
	if (request__parse(socket->in.buf, socket->in.len, &request)) {
		socket->state = SOCKET_CLIENT__WAITING;
		server->serve(server, container_of(socket, struct ipc_client, socket), &request);
	}
	return true;
}

static u64 timeout(const struct socket_client *socket)
{
	bool is_member = container_of(socket, struct ipc_client, socket)->is_member;
	const struct ipc_server *server = server_of(socket);

	return server->is_full || (is_member && server->is_full_for_members) ? TIMEOUT_WHEN_FULL :
									       TIMEOUT;
}

static void forget(struct socket_client *socket)
{
	struct ipc_client *client = container_of(socket, struct ipc_client, socket);

	if (client->job)
		client->delete_job(client->job);
	server_of(socket)->nr_members -= client->is_member;
}

static const struct socket_protocol protocol = {
	.client_size	= sizeof(struct ipc_client),
	.admit		= admit,
	.no_memory	= "Eout of memory\n.\n",
	.receive	= receive,
	.timeout	= timeout,
	.forget		= forget,
};

void ipc_server__tick(struct ipc_server *server, const char *progress)
{
	struct ipc_client *client;

	server->is_full = socket_server__is_full(&server->socket);
	server->is_full_for_members = is_full_for_members(server);
	socket_server__tick(&server->socket, clock__ns(CLOCK_MONOTONIC));

	list_for_each_entry(client, &server->socket.clients, socket.node) {
		if (progress && client->socket.state == SOCKET_CLIENT__WAITING &&
		    !client->socket.out.len) {
			ipc_client__say(client, ANSWER__PROGRESS, "%s", progress);
			socket_client__send_soon(&client->socket);
		}
	}
}

int ipc_server__open(struct ipc_server *server, struct loop *loop, unsigned int max_clients,
		     gid_t group, ipc_serve_fn serve)
{
	u64 nonce = clock__ns(CLOCK_MONOTONIC);
	struct sockaddr_un addr;
	char name[sizeof(addr.sun_path)];
	int len;

	*server = (struct ipc_server){
		.socket = { .protocol = &protocol, .loop = loop, .max_clients = max_clients },
		.serve = serve, .group = group,
	};
	/* Early in a device's boot there may be no entropy; the time then has to do. */
	if (getrandom(&nonce, sizeof(nonce), GRND_NONBLOCK) < 0 && errno != EAGAIN)
		return -errno;
	len = scnprintf(name, sizeof(name), PERFCTL_SOCKET "%u/%d/%" PRIx64, geteuid(), getpid(),
			nonce);
	if (group != IPC_NO_GROUP)
		scnprintf(name + len, sizeof(name) - len, PERFCTL_GROUP "%u", group);
	return socket_server__open(&server->socket, &addr, perfctl_address(&addr, name));
}

void ipc_server__close(struct ipc_server *server)
{
	socket_server__close(&server->socket);
}
