// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>
#include "daemon/supervisor.h"

#define SILENCE_SECONDS	5

#define for_each_client(server, c) \
	for ((c) = (server)->clients; (c) < (server)->clients + DAEMON_CLIENTS; (c)++)

bool daemon_server__open(struct daemon_server *server, const char *base)
{
	struct daemon_client *client;
	mode_t old_mask;
	bool failed;

	for_each_client(server, client)
		client->fd = -1;
	if (!daemon__address(&server->addr, base))
		return false;

	unlink(server->addr.sun_path);
	server->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	old_mask = umask(0177);
	failed = server->fd < 0 ||
		 bind(server->fd, (struct sockaddr *)&server->addr, sizeof(server->addr)) ||
		 listen(server->fd, DAEMON_CLIENTS);
	umask(old_mask);
	if (failed)
		daemon__complain("cannot listen on %s: %s", server->addr.sun_path, strerror(errno));
	return !failed;
}

static void drop(struct daemon_client *client)
{
	if (client->fd >= 0)
		close(client->fd);
	client->fd = -1;
}

static void say(int fd, const char *line)
{
	send(fd, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* Any other whole request has been answered and dropped. */
static bool waits_for_stop(const struct daemon_client *client)
{
	return client->fd >= 0 && client->received == sizeof(client->request);
}

static u64 deadline(const struct daemon_client *client)
{
	if (client->fd < 0 || waits_for_stop(client))
		return NEVER;
	return client->since + (u64)SILENCE_SECONDS * NSEC_PER_SEC;
}

u64 daemon_server__want(struct daemon_server *server, struct pollfd *fds)
{
	const struct daemon_client *client;
	u64 next = NEVER;

	fds[0] = (struct pollfd){ .fd = server->fd, .events = POLLIN };
	server->nr_polled = 1;
	for_each_client(server, client) {
		if (client->fd >= 0)
			fds[server->nr_polled++] = (struct pollfd){
				.fd = client->fd, .events = waits_for_stop(client) ? 0 : POLLIN,
			};
		next = min(next, deadline(client));
	}
	return next;
}

/* In a child, which is free to wait for recorders and for a slow reader. */
static void answer(struct supervisor *daemon, struct daemon_client *client)
{
	struct timeval patience = { .tv_sec = SILENCE_SECONDS };
	int pid = fork(), fd = client->fd;
	FILE *out;

	if (pid < 0)
		say(fd, DAEMON_FAILED "the daemon cannot fork\n");
	if (pid)
		return;

	client->fd = -1;
	daemon_server__close(&daemon->server);
	close(daemon->server.fd);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	out = fdopen(fd, "w");
	if (out) {
		supervisor__answer(daemon, &client->request, out);
		fclose(out);
	}
	_exit(0);
}

/*
 * The last byte of a stop stays unread until the stop is done. So if the daemon is
 * killed before that, the client gets an error in place of the end of the answer.
 */
static void receive(struct supervisor *daemon, struct daemon_client *client, u64 now)
{
	size_t before_last = sizeof(client->request) - 1 - client->received;
	int peek = !before_last && client->request.verb == DAEMON__STOP ? MSG_PEEK : 0;
	ssize_t size = recv(client->fd, (char *)&client->request + client->received,
			    before_last ?: 1, MSG_DONTWAIT | peek);

	if (size <= 0) {
		if (!size || errno != EAGAIN)
			drop(client);
		return;
	}
	client->received += size;
	if (client->received < sizeof(client->request))
		return;
	if (client->request.verb == DAEMON__STOP) {
		supervisor__stop(daemon, now);
		return;
	}
	answer(daemon, client);
	drop(client);
}

/* A free place, or else that of the client that has been silent for longest. */
static struct daemon_client *find_place(struct daemon_server *server)
{
	struct daemon_client *client, *oldest = server->clients;

	for_each_client(server, client) {
		if (client->fd < 0)
			return client;
		if (deadline(client) < deadline(oldest))
			oldest = client;
	}
	drop(oldest);
	return oldest;
}

static void admit(struct daemon_server *server, u64 now)
{
	int fd = accept4(server->fd, NULL, NULL, SOCK_CLOEXEC);
	socklen_t len = sizeof(struct ucred);
	struct ucred peer;

	if (fd < 0) {
		/* The socket stays readable: do not spin while there are no descriptors. */
		if (errno == EMFILE || errno == ENFILE)
			usleep(100 * USEC_PER_MSEC);
		return;
	}
	/* Whatever has become of the socket's mode. */
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len) ||
	    (peer.uid && peer.uid != geteuid())) {
		say(fd, DAEMON_FAILED "permission denied: the daemon is for its owner and root\n");
		close(fd);
		return;
	}
	*find_place(server) = (struct daemon_client){ .fd = fd, .since = now };
}

void daemon_server__handle(struct supervisor *daemon, const struct pollfd *fds, u64 now)
{
	const struct pollfd *entry = fds;
	struct daemon_client *client;

	for_each_client(&daemon->server, client) {
		bool ready = client->fd >= 0 && (++entry)->revents;

		if (ready && !waits_for_stop(client))
			receive(daemon, client, now);
		else if (ready || now >= deadline(client))
			drop(client);
	}
	if (fds->revents)
		admit(&daemon->server, now);
}

void daemon_server__tell_stoppers(struct daemon_server *server, const char *line)
{
	struct daemon_client *client;

	for_each_client(server, client) {
		if (waits_for_stop(client))
			say(client->fd, line);
	}
}

void daemon_server__stop_listening(struct daemon_server *server)
{
	struct daemon_client *client;
	char last;

	unlink(server->addr.sun_path);
	close(server->fd);
	for_each_client(server, client) {
		if (waits_for_stop(client))
			recv(client->fd, &last, 1, MSG_DONTWAIT);
	}
}

void daemon_server__close(struct daemon_server *server)
{
	struct daemon_client *client;

	for_each_client(server, client)
		drop(client);
}
