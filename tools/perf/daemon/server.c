// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include "common/clock.h"
#include "daemon/answers.h"
#include "daemon/server.h"

#define MAX_CLIENTS	128
#define TIMEOUT_SECONDS	5

static struct daemon_request *request_of(const struct socket_client *client)
{
	return (struct daemon_request *)client->in.buf;
}

static bool waits_for_stop(const struct socket_client *client)
{
	return client->state == SOCKET_CLIENT__WAITING && request_of(client)->verb == DAEMON__STOP;
}

/* The socket's mode keeps other users out too, but someone may have changed it. */
static const char *admit(struct socket_client *client)
{
	return socket_client__is_owner(client) ? NULL :
	       DAEMON_FAILED "permission denied: the daemon is for its owner and root\n";
}

/*
 * The last byte of a stop stays unread until the stop is done. So if the daemon is
 * killed before that, the client gets an error in place of the end of the answer.
 */
static bool receive(struct socket_client *client)
{
	size_t before_last = sizeof(struct daemon_request) - 1 - client->in.len;
	int peek = !before_last && request_of(client)->verb == DAEMON__STOP ? MSG_PEEK : 0;

	if (!socket_client__read(client, before_last ?: 1, peek))
		return false;
	if (client->in.len == sizeof(struct daemon_request))
		client->state = SOCKET_CLIENT__WAITING;
	if (waits_for_stop(client))
		supervisor__stop(container_of(client->server, struct daemon_server,
					      socket)->supervisor, clock__ns(CLOCK_MONOTONIC));
	return true;
}

/* With one client too many, the oldest that has yet to send its request is dropped at once. */
static u64 timeout(const struct socket_client *client)
{
	return client->server->nr_clients > MAX_CLIENTS ? 0 : (u64)TIMEOUT_SECONDS * NSEC_PER_SEC;
}

static void forget(struct socket_client *client)
{
	/* The last byte; see receive(). */
	if (waits_for_stop(client))
		socket_client__read(client, 1, 0);
	/* A child may still have the descriptor, and then close() would leave it in the loop. */
	loop__remove(client->server->loop, &client->watch);
}

static const struct socket_protocol protocol = {
	.client_size	= sizeof(struct socket_client),
	.admit		= admit,
	.no_memory	= DAEMON_FAILED "out of memory\n",
	.receive	= receive,
	.timeout	= timeout,
	.forget		= forget,
};

bool daemon_server__open(struct daemon_server *server, struct supervisor *supervisor,
			 struct loop *loop)
{
	mode_t old_mask;
	int err;

	*server = (struct daemon_server){
		.socket = { .protocol = &protocol, .loop = loop, .max_clients = MAX_CLIENTS + 1 },
		.supervisor = supervisor,
	};
	if (!daemon__address(&server->addr, supervisor->base))
		return false;

	unlink(server->addr.sun_path);
	old_mask = umask(0177);
	err = socket_server__open(&server->socket, &server->addr, sizeof(server->addr));
	umask(old_mask);
	if (err)
		pr_err(DAEMON_FAILED "cannot listen on %s: %s\n", server->addr.sun_path,
		       strerror(-err));
	return !err;
}

/* The child is free to wait for recorders and for a slow reader. */
static void __noreturn answer_in_child(struct daemon_server *server, struct socket_client *client)
{
	struct timeval limit = { .tv_sec = TIMEOUT_SECONDS };
	FILE *out = fdopen(client->watch.fd, "w");
	struct socket_client *other;

	/* Only close(): the daemon shares its epoll set with us, so a removal would act on both. */
	close(server->socket.listener.fd);
	list_for_each_entry(other, &server->socket.clients, node) {
		if (other != client)
			close(other->watch.fd);
	}
	setsockopt(client->watch.fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	if (out) {
		daemon__answer(server->supervisor, request_of(client), out);
		fclose(out);
	}
	_exit(0);
}

static void answer(struct daemon_server *server, struct socket_client *client)
{
	int pid = fork();

	if (!pid)
		answer_in_child(server, client);
	if (pid < 0)
		strbuf_addstr(&client->out, DAEMON_FAILED "the daemon cannot fork\n");
	socket_client__delete(client);
}

u64 daemon_server__serve(struct daemon_server *server, u64 now)
{
	struct strbuf *failures = &server->supervisor->stop_failures;
	struct socket_client *client, *next;

	list_for_each_entry_safe(client, next, &server->socket.clients, node) {
		if (client->state == SOCKET_CLIENT__WAITING && !waits_for_stop(client)) {
			answer(server, client);
		} else if (waits_for_stop(client) && failures->len) {
			strbuf_add(&client->out, failures->buf, failures->len);
			socket_client__send_soon(client);
		}
	}
	failures->len = 0;
	return socket_server__tick(&server->socket, now);
}
