// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/clock.h"
#include "daemon/folder.h"
#include "daemon/main-loop.h"
#include "daemon/protocol.h"

#define MAX_LOG_SIZE	(1 << 20)
/* No event tells that a session's folder has gone, so the sessions look this often. */
#define LONGEST_WAIT	(60ULL * NSEC_PER_SEC)

/* Each line goes through pr_warning(), which puts the time before it. */
static void load_and_log(struct daemon_config *config, const char *path)
{
	char *text = NULL, *rest, *line;
	size_t size;
	FILE *warnings = open_memstream(&text, &size);

	daemon_config__load(config, path, warnings);
	if (warnings)
		fclose(warnings);
	for (rest = text; (line = strsep(&rest, "\n")) && *line;)
		pr_warning("%s\n", line);
	free(text);
}

static void reload(struct daemon *daemon)
{
	struct daemon_config config;

	if (daemon->supervisor.stopping)
		return;
	load_and_log(&config, daemon->config.path);
	supervisor__reload(&daemon->supervisor, &config, clock__ns(CLOCK_MONOTONIC));
	daemon_config__exit(&config);
}

static void on_config_event(struct watch *watch, u32 events __maybe_unused)
{
	struct daemon *daemon = container_of(watch, struct daemon, config_events);

	if (config_watch__read(&daemon->config))
		reload(daemon);
}

static void reap(struct supervisor *supervisor)
{
	int pid, status;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		supervisor__child_ended(supervisor, pid, status, clock__ns(CLOCK_MONOTONIC));
}

static void on_signal(struct watch *watch, u32 events __maybe_unused)
{
	struct daemon *daemon = container_of(watch, struct daemon, signals);
	struct signalfd_siginfo info;

	while (read(watch->fd, &info, sizeof(info)) > 0) {
		if (info.ssi_signo == SIGCHLD)
			reap(&daemon->supervisor);
		else if (info.ssi_signo == SIGHUP && !daemon->on_terminal)
			reload(daemon);
		else if (info.ssi_signo != SIGPIPE && info.ssi_signo != SIGXFSZ)
			supervisor__stop(&daemon->supervisor, clock__ns(CLOCK_MONOTONIC));
	}
}

/* Returns 0 or a negative errno. */
static int catch_signals(struct loop *loop, struct watch *watch)
{
	static const int caught[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	/* If SIGCHLD were ignored, no child could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	*watch = (struct watch){ signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC), on_signal };
	return watch->fd < 0 ? -errno : loop__add(loop, watch, EPOLLIN);
}

bool daemon__open_loop(struct daemon *daemon)
{
	int err;

	daemon->config_events = (struct watch){ daemon->config.fd, on_config_event };
	err = loop__init(&daemon->loop) ?: catch_signals(&daemon->loop, &daemon->signals) ?:
	      loop__add(&daemon->loop, &daemon->config_events, EPOLLIN);
	if (err)
		pr_err(DAEMON_FAILED "cannot catch signals: %s\n", strerror(-err));
	return !err && daemon_server__open(&daemon->server, &daemon->supervisor, &daemon->loop);
}

int daemon__open_log(struct daemon *daemon)
{
	int fd = folder__new_log(daemon->supervisor.base, 0644);

	if (fd < 0)
		return fd;
	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
	close(fd);
	daemon->has_log = true;
	return 0;
}

void daemon__run(struct daemon *daemon)
{
	struct supervisor *supervisor = &daemon->supervisor;
	struct stat log;

	for (;;) {
		u64 now = clock__ns(CLOCK_MONOTONIC), due = supervisor__advance(supervisor, now);
		u64 longest = daemon->config.has_no_folder ? NSEC_PER_SEC : LONGEST_WAIT;

		due = min(due, daemon_server__serve(&daemon->server, now));
		if (supervisor->stopping && list_empty(&supervisor->sessions))
			return;
		if (daemon->has_log && !fstat(STDOUT_FILENO, &log) && log.st_size > MAX_LOG_SIZE)
			daemon__open_log(daemon);

		loop__wait(&daemon->loop, min(max(due, now) - now, longest));
		if (daemon->config.has_no_folder)
			on_config_event(&daemon->config_events, 0);
	}
}
