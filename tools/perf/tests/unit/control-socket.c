// SPDX-License-Identifier: GPL-2.0
/* The socket server, with real clients on an abstract socket of the test's own. */
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#include "common/clock.h"
#include "control/socket-server.h"
#include "tests/unit/unit.h"

#define TIMEOUT (3600ULL * NSEC_PER_SEC)

static struct loop loop;
static struct socket_server server;
static struct sockaddr_un addr = { .sun_family = AF_UNIX };
static socklen_t addr_len = sizeof(addr);
static const char *refusal;
static int nr_forgotten;

static char answer_byte(size_t at)
{
	return (char)(at * 7 % 251);
}

static const char *admit(struct socket_client *client)
{
	CHECK_EQ(client->peer.pid, getpid());
	CHECK(socket_client__is_owner(client));
	CHECK(socket_client__is_in_group(client, getegid()));
	CHECK(!socket_client__is_in_group(client, 0xfff00123));
	return refusal;
}

/* A request is a line with the size of the answer. With the size 0, the answer is left open. */
static bool receive(struct socket_client *client)
{
	size_t size;

	if (!socket_client__read(client, 100, 0))
		return false;
	if (!client->in.len || client->in.buf[client->in.len - 1] != '\n')
		return true;
	size = strtoul(client->in.buf, NULL, 10);
	for (size_t i = 0; i < size; i++)
		strbuf_addch(&client->out, answer_byte(i));
	client->state = size ? SOCKET_CLIENT__ANSWERED : SOCKET_CLIENT__WAITING;
	return true;
}

static u64 timeout(const struct socket_client *client __maybe_unused)
{
	return TIMEOUT;
}

static void forget(struct socket_client *client __maybe_unused)
{
	nr_forgotten++;
}

static void open_server(unsigned int max_clients)
{
	static const struct socket_protocol protocol = {
		.client_size = sizeof(struct socket_client), .admit = admit, .no_memory = "",
		.receive = receive, .timeout = timeout, .forget = forget,
	};

	server.protocol = &protocol;
	server.loop = &loop;
	server.max_clients = max_clients;
	CHECK(!loop__init(&loop));
	/* With no name given, the kernel picks one that is free. */
	CHECK(!socket_server__open(&server, &addr, sizeof(addr.sun_family)));
	CHECK(!getsockname(server.listener.fd, (struct sockaddr *)&addr, &addr_len));
}

static int connect_with(const char *request)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

	CHECK(!connect(fd, (struct sockaddr *)&addr, addr_len));
	CHECK_EQ(write(fd, request, strlen(request)), strlen(request));
	return fd;
}

/* Runs the loop until it has nothing to do. That must come, or the server would spin. */
static void settle(void)
{
	for (int i = 0; loop__wait(&loop, 0); i++)
		CHECK(i < 1000);
}

static bool is_open_and_quiet(int fd)
{
	char byte;

	return recv(fd, &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN;
}

static void expect_text_and_end(int fd, const char *text)
{
	char got[64] = "";

	CHECK_EQ(read(fd, got, sizeof(got) - 1), strlen(text));
	CHECK_STR(got, text);
	CHECK_EQ(read(fd, got, 1), 0);
}

struct peer {
	int	fd;
	char	request[16];
	size_t	size, nr_sent, nr_read;
};

/* Sends a byte or reads a piece. Returns false at the end of the answer. */
static bool step(struct peer *peer)
{
	static char buf[1 << 16];
	ssize_t size;

	if (peer->request[peer->nr_sent]) {
		CHECK(is_open_and_quiet(peer->fd));
		CHECK_EQ(write(peer->fd, peer->request + peer->nr_sent++, 1), 1);
		return true;
	}
	size = read(peer->fd, buf, 1 + unit__random(sizeof(buf)));
	CHECK(size >= 0 || errno == EAGAIN);
	for (ssize_t i = 0; i < size; i++)
		CHECK(buf[i] == answer_byte(peer->nr_read++));
	return size;
}

/* Some answers are larger than a socket's buffer, and there are more clients than places. */
UNIT_TEST(socket_serves_slow_clients_in_any_order)
{
	struct peer peers[24] = {};
	int nr_left = ARRAY_SIZE(peers);

	open_server(5);
	for (size_t i = 0; i < ARRAY_SIZE(peers); i++) {
		peers[i].fd = connect_with("");
		peers[i].size = 1 + unit__random(i % 4 ? 300 : 900000);
		scnprintf(peers[i].request, sizeof(peers[i].request), "%zu\n", peers[i].size);
	}
	for (int round = 0; nr_left; round++) {
		struct peer *peer = &peers[unit__random(ARRAY_SIZE(peers))];

		CHECK(round < 100000);
		if (peer->fd >= 0 && !step(peer)) {
			CHECK_EQ(peer->nr_read, peer->size);
			close(peer->fd);
			peer->fd = -1;
			nr_left--;
		}
		loop__wait(&loop, 0);
		CHECK(server.nr_clients <= 5);
	}
	CHECK_EQ(nr_forgotten, ARRAY_SIZE(peers));
	CHECK_EQ(server.nr_clients, 0);
}

UNIT_TEST(socket_drops_the_silent_but_not_those_that_wait)
{
	u64 before = clock__ns(CLOCK_MONOTONIC), due;
	int silent, waiting, next;
	struct socket_client *client;

	open_server(2);
	silent = connect_with("1");
	waiting = connect_with("0\n");
	next = connect_with("2\n");
	settle();
	due = socket_server__tick(&server, before);
	CHECK(due >= before + TIMEOUT && due <= clock__ns(CLOCK_MONOTONIC) + TIMEOUT);
	CHECK_EQ(socket_server__tick(&server, due - 1), due);
	settle();
	CHECK(is_open_and_quiet(silent) && is_open_and_quiet(next));

	CHECK_EQ(socket_server__tick(&server, due + 10 * TIMEOUT), NEVER);
	expect_text_and_end(silent, "");
	settle();
	CHECK(!is_open_and_quiet(next) && is_open_and_quiet(waiting));

	client = list_first_entry(&server.clients, struct socket_client, node);
	strbuf_addstr(&client->out, "late");
	client->state = SOCKET_CLIENT__ANSWERED;
	socket_client__send_soon(client);
	settle();
	expect_text_and_end(waiting, "late");
}

UNIT_TEST(socket_forgets_clients_that_leave)
{
	static const char *const requests[] = { "", "12", "0\n", "900000\n" };

	open_server(1);
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		int fd = connect_with(requests[i]);

		settle();
		CHECK_EQ(server.nr_clients, 1);
		close(fd);
		settle();
		CHECK_EQ(nr_forgotten, i + 1);
	}
}

UNIT_TEST(socket_refuses_and_says_its_last)
{
	int refused, waiting;

	open_server(1);
	refusal = "no";
	refused = connect_with("");
	settle();
	expect_text_and_end(refused, "no");
	CHECK_EQ(server.nr_clients + nr_forgotten, 0);

	refusal = NULL;
	waiting = connect_with("0\n");
	settle();
	strbuf_addstr(&list_first_entry(&server.clients, struct socket_client, node)->out, "bye");
	socket_server__close(&server);
	expect_text_and_end(waiting, "bye");
	CHECK_EQ(nr_forgotten, 1);
}

UNIT_TEST(socket_rests_while_descriptors_run_out)
{
	struct rlimit limit;
	u64 due;
	int fd;

	open_server(4);
	fd = connect_with("1\n");
	CHECK(!getrlimit(RLIMIT_NOFILE, &limit));
	CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	settle();
	CHECK(!setrlimit(RLIMIT_NOFILE, &limit));

	due = socket_server__tick(&server, 1);
	CHECK(due != NEVER && socket_server__is_full(&server));
	settle();
	CHECK(is_open_and_quiet(fd));
	CHECK_EQ(socket_server__tick(&server, due), NEVER);
	settle();
	CHECK(!is_open_and_quiet(fd));
}
