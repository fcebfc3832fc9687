// SPDX-License-Identifier: GPL-2.0
/* The daemon's loop. */
#include <linux/kernel.h>
#include <linux/string.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/clock.h"
#include "daemon/supervisor.h"
#include "util/debug.h"

#define LOG_MAX		(1 << 20)
/* No event tells that a session's folder has gone. */
#define LONGEST_SLEEP	(60ULL * NSEC_PER_SEC)

static struct session *take_session(struct list_head *sessions, const char *name)
{
	struct session *session;

	list_for_each_entry(session, sessions, node) {
		if (!strcmp(session->name, name)) {
			list_del_init(&session->node);
			return session;
		}
	}
	return NULL;
}

void supervisor__configure(struct supervisor *daemon, struct daemon_config *config, u64 now)
{
	struct session_config *wanted;
	struct session *session;
	LIST_HEAD(old);

	list_splice_init(&daemon->sessions, &old);
	list_for_each_entry(wanted, &config->sessions, node) {
		session = take_session(&old, wanted->name) ?:
			  session__new(daemon->base, wanted->name);
		if (!session) {
			pr_err("out of memory for session '%s'\n", wanted->name);
			continue;
		}
		list_add_tail(&session->node, &daemon->sessions);
		session__configure(session, wanted->words, now);
		wanted->words = NULL;
	}
	list_for_each_entry(session, &old, node)
		session__configure(session, NULL, now);
	list_splice_tail(&old, &daemon->sessions);
}

static void reload(struct supervisor *daemon, u64 now)
{
	struct daemon_config config;

	if (daemon->stopping)
		return;
	daemon_config__load(&config, daemon->config_path, debug_file());
	if (!*config.error && !daemon->base_given && config.base &&
	    strcmp(config.base, daemon->configured_base))
		scnprintf(config.error, sizeof(config.error),
			  "the base cannot change while the daemon runs; stop it with --base %s",
			  daemon->base);

	strlcpy(daemon->config_error, config.error, sizeof(daemon->config_error));
	if (*config.error) {
		pr_err("keeping the old config: %s\n", config.error);
	} else {
		pr_info("config reloaded\n");
		supervisor__configure(daemon, &config, now);
	}
	daemon_config__exit(&config);
}

void supervisor__stop(struct supervisor *daemon, u64 now)
{
	struct session *session;

	daemon->stopping = true;
	list_for_each_entry(session, &daemon->sessions, node)
		session__stop(session, now);
}

static void reap(struct supervisor *daemon, u64 now)
{
	struct session *session;
	int pid, status;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		list_for_each_entry(session, &daemon->sessions, node) {
			if (session->pid == pid)
				session__ended(session, status, now);
		}
	}
}

static void handle_signals(struct supervisor *daemon, u64 now)
{
	struct signalfd_siginfo info;

	while (read(daemon->signal_fd, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGCHLD)
			reap(daemon, now);
		else if (info.ssi_signo == SIGHUP && !daemon->on_terminal)
			reload(daemon, now);
		else if (info.ssi_signo != SIGPIPE && info.ssi_signo != SIGXFSZ)
			supervisor__stop(daemon, now);
	}
}

static void report_bad_stop(struct supervisor *daemon, const struct session *session)
{
	char line[512];

	scnprintf(line, sizeof(line), DAEMON_FAILED "session '%s': %s\n", session->name,
		  session->failure);
	daemon_server__tell_stoppers(&daemon->server, line);
	daemon->stopped_badly = true;
}

/* Returns when a session next needs attention. */
static u64 advance(struct supervisor *daemon, u64 now)
{
	struct session *session, *next;
	u64 due = NEVER;

	list_for_each_entry_safe(session, next, &daemon->sessions, node) {
		u64 own = session__advance(session, daemon->stopping ? NULL : daemon->perf, now);

		due = min(due, own);
		if (daemon->stopping && own == NEVER) {
			if (session->stop.failed)
				report_bad_stop(daemon, session);
			session__delete(session);
		} else if (!session->words && !session->pid) {
			session__delete(session);
		}
	}
	return due;
}

static void bound_log(struct supervisor *daemon)
{
	struct stat st;

	if (daemon->has_log && !fstat(STDOUT_FILENO, &st) && st.st_size > LOG_MAX)
		supervisor__open_log(daemon);
}

void supervisor__run(struct supervisor *daemon)
{
	for (;;) {
		struct pollfd fds[2 + DAEMON_POLLFDS] = {
			{ .fd = daemon->signal_fd, .events = POLLIN },
			{ .fd = daemon->watch.fd, .events = POLLIN },
		};
		u64 now = clock__ns(CLOCK_MONOTONIC), due = advance(daemon, now);
		u64 client_due = daemon_server__want(&daemon->server, fds + 2);
		u64 wait = daemon->watch.has_no_folder ? NSEC_PER_SEC : LONGEST_SLEEP;

		if (daemon->stopping && list_empty(&daemon->sessions))
			return;
		bound_log(daemon);
		due = max(min(due, client_due), now);
		wait = min(due - now, wait);
		poll(fds, 2 + daemon->server.nr_polled, (int)DIV_ROUND_UP(wait, NSEC_PER_MSEC));

		now = clock__ns(CLOCK_MONOTONIC);
		if (fds[0].revents)
			handle_signals(daemon, now);
		if ((fds[1].revents || daemon->watch.has_no_folder) &&
		    config_watch__read(&daemon->watch))
			reload(daemon, now);
		/* So that an answer tells of the sessions as they are now. */
		if (!daemon->stopping)
			advance(daemon, now);
		daemon_server__handle(daemon, fds + 2, now);
	}
}
