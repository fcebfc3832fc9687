// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) "perf snapshot: " fmt

#include <linux/string.h>
#include <stdlib.h>
#include <sys/time.h>
#include "common/label.h"
#include "common/log.h"
#include "common/loop.h"
#include "common/text.h"
#include "snapshot/ipc/client.h"
#include "util/strbuf.h"

/* After this long, the user is told that the answer is late. */
#define SLOW_ANSWER_MS 5000

struct search {
	/* 0 for any. */
	int		pid;
	/* Whether this pass is for the caller's own recorders, or for other users'. */
	bool		own;
	/* A connection to the first match, the number of matches, and the pids of all. */
	int		fd, nr;
	struct strbuf	pids;
	/* There are recorders that the pass had to leave out. */
	bool		saw_others;
	int		err;
};

/* Returns the descriptor or a negative errno. */
static int connect_to(const struct perfctl_recorder *recorder)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), err;
	struct timeval timeout = { .tv_sec = 10 };

	if (fd < 0)
		return -errno;
	err = setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) ? -errno :
	      perfctl_connect(fd, recorder);
	if (err)
		close(fd);
	return err ?: fd;
}

static void try_recorder(const struct perfctl_recorder *recorder, void *ctx)
{
	bool own = recorder->uid == geteuid();
	struct search *search = ctx;
	int fd;

	if (own != search->own ||
	    (!own && geteuid() && !perfctl_is_open_to_caller(recorder->name, search->pid))) {
		search->saw_others = true;
		return;
	}

	fd = connect_to(recorder);
	if (fd < 0) {
		search->err = fd == -ESRCH ? search->err : fd;
		return;
	}
	strbuf_addf(&search->pids, " %lu", recorder->pid);
	if (search->nr++)
		close(fd);
	else
		search->fd = fd;
}

static void scan(struct search *search, bool own)
{
	char buf[4096];
	int err;

	search->own = own;
	err = perfctl_find_recorders(search->pid, buf, sizeof(buf), try_recorder, search);
	search->err = err ?: search->err;
}

/* Returns a connection, or -1 after a message. */
static int find_recorder(int pid)
{
	struct search search = { .pid = pid, .fd = -1, .pids = STRBUF_INIT };

	/* The caller's own come first, so that other users cannot divert root's takes. */
	scan(&search, true);
	if (!search.nr && !search.err && search.saw_others) {
		scan(&search, false);
		search.saw_others &= geteuid() != 0;
	}

	if (search.nr > 1) {
		pr_err("several recorders are running; choose one with --pid:%s\n",
		       search.pids.buf);
		close(search.fd);
		search.fd = -1;
	} else if (search.nr) {
		pr_debug("asking recorder%s\n", search.pids.buf);
	} else if (search.err) {
		pr_err("cannot reach the recorder: %s\n", strerror(-search.err));
	} else if (search.saw_others) {
		pr_err("permission denied: only the recorder's owner and root may use it, %s\n",
		       "and its --snapshot-group may take");
	} else if (pid) {
		pr_err("process %d is not a running 'perf record --snapshot-queue'\n", pid);
	} else {
		pr_err("no recorder is running; start one with 'perf record --snapshot-queue'\n");
	}
	strbuf_release(&search.pids);
	return search.fd;
}

/* Returns the exit status. */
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
			pr_err("%s\n", line + 1);
		}
		failed |= *line == ANSWER__ERROR;
		ended = *line == ANSWER__END;
	}
	free(line);

	log__progress(NULL);
	if (!ended)
		pr_err("the recorder went away before it had answered; see its messages\n");
	return failed || !ended;
}

/* Returns NULL, or what is wrong. */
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
	strreplace(request->buf, '\n', ' ');
	return strbuf_addch(request, '\n') ? "out of memory" : NULL;
}

int snapshot_client__ask(int pid, const char *verb, int argc, const char **argv)
{
	struct strbuf request = STRBUF_INIT;
	const char *problem = make_request(&request, verb, argc, argv);
	int status = 1, fd = problem ? -1 : find_recorder(pid);
	FILE *answer = fd >= 0 ? fdopen(fd, "r") : NULL;

	if (problem)
		pr_err("%s\n", problem);
	if (answer) {
		/* If this fails, the answer or its absence tells why. */
		send(fd, request.buf, request.len, MSG_NOSIGNAL);
		if (strcmp(verb, "dump") && !fd__is_ready(fd, POLLIN, SLOW_ANSWER_MS))
			pr_err("still waiting for the recorder, which is stopped or starved\n");
		status = print_answer(answer);
		fclose(answer);
	}
	strbuf_release(&request);
	return status;
}

int snapshot_client__summary(int pid, struct queue_summary *summary)
{
	static const char request[] = "summary\n";
	struct search search = { .pid = pid, .pids = STRBUF_INIT };
	struct timeval timeout = { .tv_sec = 2 };
	char answer[256] = "";

	scan(&search, true);
	strbuf_release(&search.pids);
	if (!search.nr)
		return search.err ?: -ESRCH;

	setsockopt(search.fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	send(search.fd, request, strlen(request), MSG_NOSIGNAL);
	recv(search.fd, answer, sizeof(answer) - 1, MSG_WAITALL);
	close(search.fd);
	if (*answer != ANSWER__OUTPUT ||
	    sscanf(answer + 1, QUEUE_SUMMARY_FORMAT, &summary->queued, &summary->length,
		   &summary->taken, &summary->written, &summary->refused,
		   &summary->write_errors) != 6)
		return -ETIMEDOUT;
	return 0;
}
