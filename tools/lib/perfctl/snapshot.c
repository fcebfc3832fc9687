// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* perfctl_snapshot(). All of it but the constructor must be safe in a signal handler. */
#define PERFCTL_CALL(name, ...) syscall(SYS_##name, __VA_ARGS__)

#include <stdlib.h>
#include "recorders.h"

struct request {
	char	text[sizeof(PERFCTL_VERB) + PERFCTL_LABEL_MAX + 1];
	size_t	len;
	/* Whether any recorder has it, and if none has, the most telling error. */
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
static int deliver(const struct request *request, const struct perfctl_recorder *recorder)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), err;

	if (fd < 0)
		return -errno;
	err = perfctl_connect(fd, recorder);
	if (!err && syscall(SYS_sendto, fd, request->text, request->len, MSG_NOSIGNAL, NULL, 0) < 0)
		err = -errno;
	syscall(SYS_close, fd);
	return err;
}

static void ask_recorder(const struct perfctl_recorder *recorder, void *ctx)
{
	struct request *request = ctx;
	int err = -EACCES;

	if (recorder->uid == geteuid() || perfctl_is_open_to_caller(recorder->name, wanted_pid))
		err = deliver(request, recorder);
	request->sent |= !err;
	if (err && (request->err == -ESRCH || request->err == -EACCES))
		request->err = err;
}

int perfctl_snapshot(const char *label)
{
	struct request request = { PERFCTL_VERB " ", sizeof(PERFCTL_VERB), .err = -ESRCH };
	size_t len = label ? strnlen(label, PERFCTL_LABEL_MAX + 1) : 0;
	int saved_errno = errno, err;
	/* Small, for the sake of signal stacks. */
	char buf[512];

	if (len > PERFCTL_LABEL_MAX)
		return -ENAMETOOLONG;
	for (size_t i = 0; i < len; i++)
		request.text[request.len++] = label[i] == '\n' ? '\r' : label[i];
	request.text[request.len++] = '\n';

	err = perfctl_find_recorders(wanted_pid, buf, sizeof(buf), ask_recorder, &request);
	errno = saved_errno;
	return err ?: request.sent ? 0 : request.err;
}
