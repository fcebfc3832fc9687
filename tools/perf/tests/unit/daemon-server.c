// SPDX-License-Identifier: GPL-2.0
/* The daemon's end of its socket, with real clients. This file stands in for daemon/answers.c. */
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include "daemon/answers.h"
#include "daemon/server.h"
#include "tests/unit/unit.h"

static struct loop loop;
static struct supervisor supervisor = { .sessions = LIST_HEAD_INIT(supervisor.sessions) };
static struct daemon_server server;
/* A child answers once it can read a byte from this pipe. */
static int go[2];

void daemon__answer(const struct supervisor *daemon, struct daemon_request *request, FILE *out)
{
	char byte;

	CHECK(daemon == &supervisor);
	close(go[1]);
	if (read(go[0], &byte, 1) == 1)
		fputs(request->ping.session, out);
}

static void open_server(void)
{
	supervisor.base = mkdtemp(strdup("/tmp/perf-unit-XXXXXX"));
	CHECK(supervisor.base && !pipe(go) && !loop__init(&loop));
	CHECK(daemon_server__open(&server, &supervisor, &loop));
}

static void remove_base(void)
{
	CHECK(!unlink(server.addr.sun_path) && !rmdir(supervisor.base));
}

/* Serves until there is nothing to do. The clock stands at 0, so that no client times out. */
static void settle(void)
{
	struct socket_client *client;

	do {
		list_for_each_entry(client, &server.socket.clients, node)
			client->active_at = 0;
		daemon_server__serve(&server, 0);
	} while (loop__wait(&loop, 0));
}

static int send_part(int verb, size_t size)
{
	struct daemon_request request = { .verb = verb, .ping.session = "name" };
	int fd = socket(AF_UNIX, SOCK_STREAM, 0);

	CHECK(!connect(fd, (struct sockaddr *)&server.addr, sizeof(server.addr)));
	CHECK_EQ(write(fd, &request, size), size);
	settle();
	return fd;
}

static bool is_closed(int fd)
{
	char byte;

	return !recv(fd, &byte, 1, MSG_DONTWAIT);
}

static void expect_answer(int fd, const char *want)
{
	char got[64] = "";

	CHECK_EQ(recv(fd, got, strlen(want), MSG_WAITALL), strlen(want));
	CHECK_STR(got, want);
	/* With a wait, since a child that has answered may not have closed yet. */
	CHECK_EQ(recv(fd, got, 1, 0), 0);
}

UNIT_TEST(daemon_children_leave_the_loop_alone)
{
	int leaver, later;

	open_server();
	leaver = send_part(DAEMON__PING, sizeof(struct daemon_request));
	/* The child has a copy of the client's end too, so close() would not hang up. */
	shutdown(leaver, SHUT_RDWR);
	CHECK(!loop__wait(&loop, 0));

	later = send_part(DAEMON__PING, sizeof(struct daemon_request));
	remove_base();
	CHECK_EQ(write(go[1], "12", 2), 2);
	expect_answer(later, "name");
	CHECK(wait(NULL) > 0 && wait(NULL) > 0);
}

UNIT_TEST(daemon_makes_room_but_keeps_who_waits_for_the_stop)
{
	int silent[140], stopper;

	open_server();
	close(send_part(DAEMON__STOP, sizeof(struct daemon_request) - 1));
	CHECK(!supervisor.stopping);
	stopper = send_part(DAEMON__STOP, sizeof(struct daemon_request));
	CHECK(supervisor.stopping);

	for (size_t i = 0; i < ARRAY_SIZE(silent); i++)
		silent[i] = send_part(DAEMON__LIST, i % 2);
	remove_base();
	/* There are 128 places, and the stopper has one. */
	for (size_t i = 0; i < ARRAY_SIZE(silent); i++)
		CHECK_EQ(is_closed(silent[i]), i < ARRAY_SIZE(silent) - 127);

	strbuf_addstr(&supervisor.stop_failures, "lost\n");
	settle();
	settle();
	socket_server__close(&server.socket);
	/* With a byte of the request unread, the end would be ECONNRESET. */
	expect_answer(stopper, "lost\n");
}
