// SPDX-License-Identifier: GPL-2.0
/* perf snapshot's end of the socket. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
#include "snapshot/ipc/client.h"
#include "common/label.h"
#include "common/log.h"
#include "common/text.h"
#include "snapshot/ipc/protocol.h"
#include "util/debug.h"
#include "util/strbuf.h"

#define PATIENCE_MS 5000

#define complain(fmt, ...) fprintf(stderr, "perf snapshot: " fmt "\n", ##__VA_ARGS__)

struct search {
	int		pid;
	/* The first match, and the pids of all. */
	int		fd, nr;
	struct strbuf	pids;
	bool		saw_others;
	int		err;
};

/* Anyone can listen under any name, so see that it really is @uid. */
static int connect_to(const char *name, uid_t uid)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), err = 0;
	struct timeval patience = { .tv_sec = 10 };
	socklen_t len = sizeof(struct ucred);
	struct sockaddr_un addr;
	struct ucred peer;

	if (fd < 0)
		return -errno;
	if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    connect(fd, (struct sockaddr *)&addr, socket_address(&addr, name)) ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len))
		err = -errno;
	else if (peer.uid != uid)
		err = -ECONNREFUSED;
	if (err)
		close(fd);
	return err ?: fd;
}

static void consider(struct search *search, const char *name, bool own)
{
	char *end;
	uid_t uid = strtoul(name + strlen(SOCKET_PREFIX), &end, 10);
	long pid = *end == '/' ? strtol(end + 1, NULL, 10) : -1;
	int fd;

	if (search->pid && pid != search->pid)
		return;
	if (own ? uid != geteuid() :
	    uid == geteuid() || (geteuid() && !perfctl_is_open_to_caller(name, search->pid))) {
		search->saw_others = true;
		return;
	}

	fd = connect_to(name, uid);
	if (fd < 0) {
		search->err = fd == -ECONNREFUSED ? search->err : fd;
		return;
	}
	strbuf_addf(&search->pids, " %ld", pid);
	if (search->nr++)
		close(fd);
	else
		search->fd = fd;
}

static void scan(struct search *search, bool own)
{
	FILE *sockets = fopen("/proc/net/unix", "re");
	char line[512], flags[16], name[128];

	if (!sockets) {
		search->err = -errno;
		return;
	}
	while (fgets(line, sizeof(line), sockets)) {
		/* Listeners only: their connections are listed under the same name. */
		if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s @%127s", flags, name) == 2 &&
		    !strcmp(flags, "00010000") &&
		    !strncmp(name, SOCKET_PREFIX, strlen(SOCKET_PREFIX)))
			consider(search, name, own);
	}
	fclose(sockets);
}

static int find_recorder(int pid)
{
	struct search search = { .pid = pid, .fd = -1, .pids = STRBUF_INIT };

	/* One's own first: what other users start must not divert root's takes. */
	scan(&search, true);
	if (!search.nr && !search.err && search.saw_others) {
		scan(&search, false);
		search.saw_others &= geteuid() != 0;
	}

	if (search.nr > 1) {
		complain("several recorders are running; choose one with --pid:%s",
			 search.pids.buf);
		close(search.fd);
		search.fd = -1;
	} else if (search.nr) {
		pr_debug("asking recorder%s\n", search.pids.buf);
	} else if (search.err) {
		complain("cannot reach the recorder: %s", strerror(-search.err));
	} else if (search.saw_others) {
		complain("permission denied: only the recorder's owner and root may use it, %s",
			 "and its --snapshot-group may take");
	} else if (pid) {
		complain("process %d is not a running 'perf record --snapshot-queue'", pid);
	} else {
		complain("no recorder is running; start one with 'perf record --snapshot-queue'");
	}
	strbuf_release(&search.pids);
	return search.fd;
}

static int print_answer(FILE *answer)
{
	bool failed = false, ended = false;
	size_t capacity = 0;
	char *line = NULL;

	while (!ended && getline(&line, &capacity, answer) > 0) {
		line[strcspn(line, "\n")] = '\0';
		text__tame(line);
		log__progress(*line == ANSWER__PROGRESS ? line + 1 : NULL);

		if (*line == ANSWER__OUTPUT) {
			puts(line + 1);
			fflush(stdout);
		} else if (*line == ANSWER__ERROR || *line == ANSWER__MESSAGE) {
			complain("%s", line + 1);
		}
		failed |= *line == ANSWER__ERROR;
		ended = *line == ANSWER__END;
	}
	free(line);

	log__progress(NULL);
	if (!ended)
		complain("the recorder went away before it had answered; see its messages");
	return failed || !ended;
}

static const char *make_request(struct strbuf *request, const char *verb, int argc,
				const char **argv)
{
	char label[LABEL_MAX + 1];
	int err = strbuf_addstr(request, verb);

	for (int i = 0; i < argc; i++)
		err = err ?: strbuf_addf(request, " %s", argv[i]);
	if (err)
		return "out of memory";

	if (!strcmp(verb, "take")) {
		const char *problem = label__parse(request->buf + strlen(verb), label);

		if (problem)
			return problem;
	}
	if (request->len >= REQUEST_MAX)
		return "too many ids for one request";
	for (char *newline; (newline = strchr(request->buf, '\n'));)
		*newline = ' ';
	return strbuf_addch(request, '\n') ? "out of memory" : NULL;
}

int snapshot_client__ask(int pid, const char *verb, int argc, const char **argv)
{
	struct strbuf request = STRBUF_INIT;
	const char *problem = make_request(&request, verb, argc, argv);
	int status = 1, fd = problem ? -1 : find_recorder(pid);
	FILE *answer = fd >= 0 ? fdopen(fd, "r") : NULL;

	if (problem)
		complain("%s", problem);
	if (answer) {
		/* If this fails, the answer or its absence tells why. */
		send(fd, request.buf, request.len, MSG_NOSIGNAL);
		if (strcmp(verb, "dump") &&
		    !poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, PATIENCE_MS))
			complain("still waiting for the recorder, which is stopped or starved");
		status = print_answer(answer);
		fclose(answer);
	}
	strbuf_release(&request);
	return status;
}

static u64 json_number(const char *object, const char *key)
{
	char quoted[32];
	const char *at;

	snprintf(quoted, sizeof(quoted), "\"%s\":", key);
	at = strstr(object, quoted);
	return at ? strtoull(at + strlen(quoted), NULL, 10) : 0;
}

int snapshot_client__summary(int pid, struct queue_summary *summary)
{
	static const char request[] = "status -j\n";
	struct search search = { .pid = pid, .fd = -1, .pids = STRBUF_INIT };
	struct timeval patience = { .tv_sec = 2 };
	size_t capacity = 0;
	char *line = NULL;
	int err = -ETIMEDOUT;
	FILE *answer;

	scan(&search, true);
	strbuf_release(&search.pids);
	if (!search.nr)
		return search.err ?: -ESRCH;
	answer = fdopen(search.fd, "r");
	if (!answer) {
		close(search.fd);
		return -ENOMEM;
	}

	setsockopt(search.fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	send(search.fd, request, strlen(request), MSG_NOSIGNAL);
	if (getline(&line, &capacity, answer) > 0 && *line == ANSWER__OUTPUT) {
		*summary = (struct queue_summary){
			.queued = json_number(line, "queued"),
			.length = json_number(line, "queue_length"),
			.taken = json_number(line, "taken"),
			.written = json_number(line, "written"),
			.refused = json_number(line, "refused"),
			.write_errors = json_number(line, "write_errors"),
		};
		err = 0;
	}
	free(line);
	fclose(answer);
	return err;
}
