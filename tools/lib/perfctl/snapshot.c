// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* perfctl_snapshot(). All of it but the constructor must be safe in a signal handler. */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include "abi.h"

/* In /proc/net/unix, a listener's flags, and what comes before a recorder's name. */
#define LISTENER	" 00010000 "
#define NAME_START	" @" PERFCTL_SOCKET

struct request {
	char	text[sizeof(PERFCTL_VERB) + PERFCTL_LABEL_MAX + 1];
	size_t	len;
	bool	sent;
	int	err;
};

/* 0 for every recorder that is open to this user. */
static unsigned long wanted_pid;

static __attribute__((constructor(101))) void read_environment(void)
{
	const char *text = secure_getenv(PERFCTL_ENV_RECORDER);

	if (!text || !*text)
		return;
	text += strspn(text, " \t\"'");
	/* What is no pid matches no recorder, and must not mean all of them. */
	wanted_pid = perfctl_parse_number(&text) ?: -1UL;
}

/* By syscall() where libc's wrapper would be a cancellation point. */
static int deliver(const struct request *request, const char *name, unsigned long uid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), err = 0;
	struct sockaddr_un addr = { .sun_family = AF_UNIX };
	size_t len = strnlen(name, sizeof(addr.sun_path) - 1);
	struct ucred peer;
	socklen_t peer_len = sizeof(peer);

	if (fd < 0)
		return -errno;
	memcpy(addr.sun_path + 1, name, len);
	if (syscall(SYS_connect, fd, &addr, offsetof(struct sockaddr_un, sun_path) + 1 + len) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &peer_len))
		err = errno == ECONNREFUSED ? -ESRCH : -errno;
	/* Anyone can listen under any name. */
	else if (peer.uid != uid)
		err = -ESRCH;
	else if (syscall(SYS_sendto, fd, request->text, request->len, MSG_NOSIGNAL, NULL, 0) < 0)
		err = -errno;
	syscall(SYS_close, fd);
	return err;
}

static void consider(struct request *request, const char *line)
{
	const char *name = strstr(line, NAME_START), *at;
	unsigned long uid, pid;
	int err = -EACCES;

	if (!name || !strstr(line, LISTENER))
		return;
	at = name + strlen(NAME_START);
	uid = perfctl_parse_number(&at);
	at += *at == '/';
	pid = perfctl_parse_number(&at);
	if (wanted_pid && pid != wanted_pid)
		return;

	name += strlen(" @");
	if (uid == geteuid() || perfctl_is_open_to_caller(name, wanted_pid))
		err = deliver(request, name, uid);
	request->sent |= !err;
	if (err && (request->err == -ESRCH || request->err == -EACCES))
		request->err = err;
}

static int ask_recorders(struct request *request)
{
	long fd = syscall(SYS_openat, AT_FDCWD, "/proc/net/unix", O_RDONLY | O_CLOEXEC), size;
	/* Small, for the sake of signal stacks. A recorder's line is shorter. */
	char buf[512], line[160];
	size_t len = 0;

	if (fd < 0)
		return -errno;
	while ((size = syscall(SYS_read, fd, buf, sizeof(buf))) > 0) {
		for (long i = 0; i < size; i++) {
			if (buf[i] == '\n') {
				line[len] = '\0';
				consider(request, line);
				len = 0;
			} else if (len < sizeof(line) - 1) {
				line[len++] = buf[i];
			}
		}
	}
	syscall(SYS_close, fd);
	return request->sent ? 0 : request->err;
}

int perfctl_snapshot(const char *label)
{
	struct request request = { PERFCTL_VERB " ", sizeof(PERFCTL_VERB), .err = -ESRCH };
	size_t len = label ? strnlen(label, PERFCTL_LABEL_MAX + 1) : 0;
	int saved_errno = errno, err;

	if (len > PERFCTL_LABEL_MAX)
		return -ENAMETOOLONG;
	for (size_t i = 0; i < len; i++)
		request.text[request.len++] = label[i] == '\n' ? '\r' : label[i];
	request.text[request.len++] = '\n';

	err = ask_recorders(&request);
	errno = saved_errno;
	return err;
}
