// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <syslog.h>
#include <unistd.h>
#include "common/text.h"
#include "daemon/folder.h"
#include "daemon/session.h"
#include "snapshot/exit.h"
#include "util/debug.h"

#define MIN_BACKOFF	(2ULL * NSEC_PER_SEC)
#define MAX_BACKOFF	(300ULL * NSEC_PER_SEC)
#define STOP_TICK	(100ULL * NSEC_PER_MSEC)
/* For a recorder to read "stop", and to die of SIGKILL. */
#define GRACE		(5ULL * NSEC_PER_SEC)
/* perf exits with a negative number. A shell's 128 plus a signal is less than any. */
#define PERF_ERRORS	193
#define CANNOT_START	255

struct session *session__new(const char *base, const char *name)
{
	struct session *session = calloc(1, sizeof(*session));

	if (!session)
		return NULL;
	INIT_LIST_HEAD(&session->node);
	session->stop.control_fd = -1;
	session->name = strdup(name);
	if (session->name && asprintf(&session->folder, SESSION_FOLDER, base, name) >= 0)
		return session;
	free(session->name);
	free(session);
	return NULL;
}

void session__delete(struct session *session)
{
	list_del(&session->node);
	free(session->words);
	free(session->folder);
	free(session->name);
	free(session);
}

void session__print_run(const struct session *session, FILE *out)
{
	for (char **word = session->words; *word; word++) {
		bool quote = !**word || strpbrk(*word, " \t");

		fprintf(out, "%s%s", word == session->words ? "" : " ", quote ? "'" : "");
		for (const char *at = *word; *at;) {
			size_t len = text__printable_length(at);

			if (quote && *at == '\'')
				fputs("'\\''", out);
			else
				fwrite(len ? at : "?", len ?: 1, 1, out);
			at += len ?: 1;
		}
		fputs(quote ? "'" : "", out);
	}
}

static bool has_option(const struct session *session, const char *name)
{
	for (char **word = session->words; *word; word++) {
		if (strstarts(*word, name))
			return true;
	}
	return false;
}

static void __printf(2, 3) note_failure(struct session *session, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(session->failure, sizeof(session->failure), fmt, args);
	va_end(args);
	session->nr_failures++;
	pr_err("session '%s' failed: %s\n", session->name, session->failure);
	/* A full disk may be the cause. */
	if (fflush(debug_file()) || ferror(debug_file()))
		syslog(LOG_DAEMON | LOG_ERR, "session '%s' failed: %s", session->name,
		       session->failure);
	clearerr(debug_file());
}

static void back_off(struct session *session, u64 now)
{
	if (now - session->started > MAX_BACKOFF)
		session->backoff = 0;
	session->backoff = clamp(2 * session->backoff, (u64)MIN_BACKOFF, (u64)MAX_BACKOFF);
	session->due = now + session->backoff;
	session->state = SESSION__FAILED;
	session->pid = 0;
}

static void __noreturn become_recorder(const struct session *session, const char *perf, int log,
				       int daemon_pid)
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC), err;
	const char *const head[] = { perf, "record", "--control=fifo:control,ack" };
	char *no_variables = NULL, **argv;
	size_t nr_words = 0;
	sigset_t none;

	while (session->words[nr_words])
		nr_words++;
	argv = calloc(ARRAY_SIZE(head) + nr_words + 1, sizeof(*argv));

	/* Its own group, so that Ctrl-C is for the daemon to handle. */
	setsid();
	/* If the daemon is killed, the recorder writes what it has, and goes too. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != daemon_pid)
		_exit(0);
	/* It would be fatal until perf record has set it up. */
	signal(SIGUSR2, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	dup2(null, STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	err = folder__claim(session->folder);
	if (!err && argv && !chdir(session->folder)) {
		memcpy(argv, head, sizeof(head));
		memcpy(argv + ARRAY_SIZE(head), session->words, nr_words * sizeof(*argv));
		execve(perf, argv, &no_variables);
	}
	dprintf(log, "cannot run %s: %s\n", perf, strerror(err ? -err : errno));
	_exit(CANNOT_START);
}

static int spawn(const struct session *session, const char *perf)
{
	int daemon_pid = getpid(), log, pid, err;

	err = folder__make(session->folder, has_option(session, "--snapshot-group")) ?:
	      folder__make_fifo(session->folder, "control") ?:
	      folder__make_fifo(session->folder, "ack");
	/* A queue's messages have users' labels and binaries' names. */
	log = err ?: folder__new_log(session->folder, session->has_queue ? 0600 : 0644);
	if (log < 0)
		return log;

	pid = fork();
	if (!pid)
		become_recorder(session, perf, log, daemon_pid);
	pid = pid < 0 ? -errno : pid;
	close(log);
	return pid;
}

/* The log is about to be replaced, and a daemon that was killed has not read it. */
static void repeat_loss(const struct session *session)
{
	char words[256];

	folder__last_words(session->folder, words, sizeof(words));
	if (strstr(words, "snapshots lost"))
		pr_err("session '%s' had ended with: %s\n", session->name, words);
}

static void launch(struct session *session, const char *perf, u64 now)
{
	int holder = folder__recorder(session->folder);

	session->started = now;
	session->stop.failed = false;
	session->is_orphan = holder > 0;
	session->has_queue = has_option(session, "--snapshot-queue");
	if (!session->is_orphan && session->state == SESSION__NEW)
		repeat_loss(session);
	session->pid = session->is_orphan ? holder : spawn(session, perf);
	if (session->pid < 0) {
		note_failure(session, "cannot start in %s: %s", session->folder,
			     session->pid == FOLDER_IS_FOREIGN ?
			     "it is another user's, in a base that others may write to" :
			     strerror(-session->pid));
		back_off(session, now);
		return;
	}

	session->state = SESSION__RUNNING;
	if (session->is_orphan) {
		pr_info("session '%s' still has the recorder %d of an earlier daemon\n",
			session->name, session->pid);
		session__stop(session, now);
		return;
	}
	pr_info("session '%s' started (pid %d): perf record ", session->name, session->pid);
	session__print_run(session, debug_file());
	fputc('\n', debug_file());
}

static void close_control(struct session *session)
{
	if (session->stop.control_fd >= 0)
		close(session->stop.control_fd);
	session->stop.control_fd = -1;
}

/* By the control FIFO: with no queue, an exit by SIGTERM would not tell of a failed write. */
void session__stop(struct session *session, u64 now)
{
	static const char command[] = "\nstop\n";

	if (session->state != SESSION__RUNNING)
		return;
	session->state = SESSION__STOPPING;
	session->stop = (typeof(session->stop)){
		.asked = now,
		.control_fd = folder__open_fifo(session->folder, "control"),
	};
	if (write(session->stop.control_fd, command, strlen(command)) < 0) {
		close_control(session);
		kill(session->pid, SIGTERM);
	}
	kill(session->pid, SIGCONT);
}

static void finish_stop(struct session *session)
{
	if (!session->stop.failed)
		pr_info("session '%s' stopped\n", session->name);
	close_control(session);
	session->state = SESSION__NEW;
	session->pid = 0;
	session->due = 0;
}

static void note_exit(struct session *session, int status)
{
	const char *loss = session->has_queue ? "; what it had not written is lost" : "";
	char words[256];
	bool has_written = folder__last_words(session->folder, words, sizeof(words));

	/* Having written its queue, it dies of the signal that stopped it or its workload. */
	if (WIFSIGNALED(status)) {
		note_failure(session, "killed by signal %d%s", WTERMSIG(status),
			     has_written || WTERMSIG(status) == SIGTERM ? "" : loss);
		return;
	}
	/* On a full disk, its own word of the loss is missing. */
	if ((WEXITSTATUS(status) != SNAPSHOT_EXIT_LOST && session->state != SESSION__STOPPING) ||
	    strstr(words, "snapshots lost"))
		loss = "";
	note_failure(session, "exit status %d%s%s%s", WEXITSTATUS(status), *words ? ": " : "",
		     words, loss);
}

static bool target_has_ended(const struct session *session)
{
	char words[256];

	folder__last_words(session->folder, words, sizeof(words));
	return strstr(words, SNAPSHOT_TARGET_ENDED);
}

void session__ended(struct session *session, int status, u64 now)
{
	/* perf record ends as its workload does, which it stops with SIGTERM. */
	bool stopped_well = WIFSIGNALED(status) ? WTERMSIG(status) == SIGTERM :
						  WEXITSTATUS(status) < PERF_ERRORS;

	/* A workload that has outlived its recorder would run beside the next one. */
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGTERM)
		kill(-session->pid, SIGTERM);

	/* It is not started again: the pid may by then be another process's. */
	session->lost_target = stopped_well && target_has_ended(session);

	if (session->state == SESSION__STOPPING) {
		if (!stopped_well && !session->stop.failed)
			note_exit(session, status);
		session->stop.failed |= !stopped_well;
		finish_stop(session);
	} else if (status && !session->lost_target) {
		note_exit(session, status);
		back_off(session, now);
	} else {
		pr_info("session '%s' finished%s\n", session->name,
			session->lost_target ? ": " SNAPSHOT_TARGET_ENDED : "");
		session->state = SESSION__FINISHED;
		session->pid = 0;
	}
}

static void press_on(struct session *session, u64 now)
{
	int unread = 0;

	if (session->is_orphan && folder__recorder(session->folder) != session->pid) {
		finish_stop(session);
		return;
	}
	if (session->stop.control_fd >= 0 && now - session->stop.asked > GRACE) {
		/* The run line may have a --control of its own. */
		if (ioctl(session->stop.control_fd, FIONREAD, &unread) || unread)
			kill(session->pid, SIGTERM);
		close_control(session);
	}
	if (!session->stop.killed &&
	    activity__has_ceased(&session->stop.activity, session->pid, now)) {
		note_failure(session,
			     "killed, as it made no progress in stopping; what it had not written is lost");
		session->stop.failed = true;
		session->stop.killed = now;
		kill(-session->pid, SIGKILL);
	}
}

u64 session__advance(struct session *session, const char *perf, u64 now)
{
	if (session->state == SESSION__RUNNING && now - session->started > GRACE &&
	    folder__recorder(session->folder) == -ENOENT) {
		pr_err("session '%s' has lost its folder, and is restarted\n", session->name);
		session__stop(session, now);
	}
	if (session->state == SESSION__STOPPING)
		press_on(session, now);
	if (session->state == SESSION__NEW || session->state == SESSION__FAILED) {
		if (!perf || !session->words)
			return NEVER;
		if (now >= session->due)
			launch(session, perf, now);
	}

	if (session->state == SESSION__FAILED)
		return session->due;
	if (session->state != SESSION__STOPPING)
		return NEVER;
	/* Stuck in the kernel. No second recorder may start, but the daemon may leave. */
	if (session->stop.killed && now - session->stop.killed > GRACE && !perf)
		return NEVER;
	return now + STOP_TICK;
}

static bool same_words(char **a, char **b)
{
	if (!a || !b)
		return false;
	for (; *a && *b && !strcmp(*a, *b); a++)
		b++;
	return !*a && !*b;
}

void session__configure(struct session *session, char **words, u64 now)
{
	if (!same_words(session->words, words)) {
		session__stop(session, now);
		session->backoff = 0;
		session->nr_failures = 0;
	}
	if (!session->pid) {
		session->state = SESSION__NEW;
		session->due = 0;
	}
	free(session->words);
	session->words = words;
}
