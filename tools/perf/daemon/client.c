// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include <stdlib.h>
#include <unistd.h>
#include "daemon/client.h"

#define AWAIT_STEP_MS	50
#define AWAIT_STEPS	200

/* Returns the stream of the answer, or NULL after a message. */
static FILE *send_request(const char *base, const struct daemon_request *request)
{
	struct sockaddr_un addr;
	FILE *answer = NULL;
	int fd;

	if (!daemon__address(&addr, base))
		return NULL;
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd >= 0 && !connect(fd, (struct sockaddr *)&addr, sizeof(addr))) {
		/* If this fails, the answer tells why. */
		send(fd, request, sizeof(*request), MSG_NOSIGNAL);
		answer = fdopen(fd, "r");
	}
	if (answer)
		return answer;

	if (errno == ENOENT || errno == ECONNREFUSED)
		pr_err(DAEMON_FAILED "no perf daemon is running on %s\n", base);
	else if (errno == EACCES)
		pr_err(DAEMON_FAILED
		       "permission denied: the daemon on %s is for its owner and root\n", base);
	else
		pr_err(DAEMON_FAILED "cannot connect to %s: %s\n", addr.sun_path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return NULL;
}

int daemon_client__ask(const char *base, const struct daemon_request *request)
{
	FILE *answer = send_request(base, request);
	bool failed = false;
	char *line = NULL;
	size_t size = 0;

	if (!answer)
		return -1;
	while (getline(&line, &size, answer) > 0) {
		bool is_message = strstarts(line, DAEMON_FAILED);

		failed |= is_message || strstarts(line, DAEMON_NO_PING);
		fputs(line, is_message ? stderr : stdout);
		fflush(stdout);
	}
	if (ferror(answer) && !failed) {
		pr_err(DAEMON_FAILED "the daemon went away before it had answered\n");
		failed = true;
	}
	free(line);
	fclose(answer);
	return failed ? -1 : 0;
}

/* Whether a ping's answer has a session that has yet to start, or to be seen to have failed. */
static bool is_unsettled(const char *text)
{
	return strstr(text, " (" DAEMON_RESTARTING ")") || strstr(text, " (" DAEMON_JUST_ENDED ")");
}

int daemon_client__await_sessions(const char *base)
{
	const struct daemon_request ping = {
		.verb = DAEMON__PING, .ping.session = DAEMON_EVERY_SESSION,
	};
	char *text = NULL, *rest, *line;
	size_t size = 0;

	for (int step = 0; step < AWAIT_STEPS; step++) {
		FILE *answer = send_request(base, &ping);

		if (!answer) {
			free(text);
			return -1;
		}
		if (getdelim(&text, &size, '\0', answer) <= 0)
			zfree(&text);
		fclose(answer);
		if (!text || !is_unsettled(text))
			break;
		usleep(AWAIT_STEP_MS * USEC_PER_MSEC);
	}

	for (rest = text; (line = strsep(&rest, "\n"));) {
		if (strstarts(line, DAEMON_NO_PING) && !strstr(line, " (finished)"))
			pr_warning(DAEMON_WARNING "session %s\n", line + strlen(DAEMON_NO_PING));
	}
	free(text);
	return 0;
}
