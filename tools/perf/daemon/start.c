// SPDX-License-Identifier: GPL-2.0
/* perf daemon start: all that can go wrong does so before the command returns. */
#include <api/fs/fs.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include "common/clock.h"
#include "daemon/client.h"
#include "daemon/folder.h"
#include "daemon/locate.h"
#include "daemon/supervisor.h"
#include "util/debug.h"
#include "util/util.h"

static bool read_config(struct supervisor *daemon, const char *given, const char *base)
{
	const char *path = daemon__config_path(given);
	struct daemon_config config;
	struct sockaddr_un addr;
	int err;

	daemon->config_path = path ? daemon__absolute(path) : NULL;
	if (!daemon->config_path)
		return false;
	/* First, so that no change is missed. */
	err = config_watch__init(&daemon->watch, daemon->config_path);
	daemon_config__load(&config, daemon->config_path, stderr);
	if (*config.error)
		daemon__complain("%s", config.error);
	else if (err)
		daemon__complain("cannot watch %s for changes: %s", path, strerror(-err));
	else
		daemon->base = daemon__base_of(&config, path, base);

	daemon->base_given = base;
	daemon->configured_base = config.base;
	config.base = NULL;
	if (daemon->base)
		supervisor__configure(daemon, &config, 0);
	daemon_config__exit(&config);
	return daemon->base && daemon__address(&addr, daemon->base);
}

/* Returns the descriptor, or -1 after a message. */
static int lock_base(const char *base)
{
	struct folder_path path = folder__path(base, "lock");
	int fd = open(path.s, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), owner = 0;

	if (fd >= 0 && !lockf(fd, F_TLOCK, 0)) {
		/* Only for people to read: a full disk must not keep the daemon from starting. */
		if (!ftruncate(fd, 0))
			dprintf(fd, "%d", getpid());
		return fd;
	}
	if (fd >= 0 && (errno == EAGAIN || errno == EACCES)) {
		filename__read_int(path.s, &owner);
		daemon__complain("another perf daemon (pid %d) owns %s", owner, base);
	} else {
		daemon__complain("cannot lock %s: %s", path.s, strerror(errno));
	}
	if (fd >= 0)
		close(fd);
	return -1;
}

int supervisor__open_log(struct supervisor *daemon)
{
	int fd = folder__new_log(daemon->base, 0644);

	if (fd < 0)
		return fd;
	dup2(fd, STDOUT_FILENO);
	dup2(fd, STDERR_FILENO);
	close(fd);
	daemon->has_log = true;
	return 0;
}

static bool catch_signals(struct supervisor *daemon)
{
	static const int caught[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ };
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaddset(&set, caught[i]);
	/* If it were ignored, no child could be waited for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	daemon->signal_fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (daemon->signal_fd < 0)
		daemon__complain("cannot catch signals: %s", strerror(errno));
	return daemon->signal_fd >= 0;
}

static bool detach(struct supervisor *daemon)
{
	int err;

	setsid();
	err = !freopen("/dev/null", "r", stdin) || chdir(daemon->base) ? -errno :
	      supervisor__open_log(daemon);
	if (err)
		daemon__complain("cannot write %s/output: %s", daemon->base, strerror(-err));
	return !err;
}

/* @ready_fd is -1 in the foreground. */
static int serve(struct supervisor *daemon, int ready_fd)
{
	int lock = lock_base(daemon->base);

	if (lock < 0 || !catch_signals(daemon) ||
	    !daemon_server__open(&daemon->server, daemon->base))
		return -1;
	if (ready_fd >= 0) {
		if (!detach(daemon))
			return -1;
		send(ready_fd, "", 1, MSG_NOSIGNAL);
		close(ready_fd);
	}
	daemon->pid = getpid();
	daemon->started = clock__ns(CLOCK_MONOTONIC);
	daemon->on_terminal = isatty(STDOUT_FILENO);
	setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
	debug_set_file(stdout);
	debug_set_display_time(true);

	pr_info("daemon started (pid %d)\n", daemon->pid);
	supervisor__run(daemon);
	pr_info("daemon exited\n");

	/* In this order, so that the base is free when 'perf daemon stop' returns. */
	daemon_server__stop_listening(&daemon->server);
	close(lock);
	daemon_server__close(&daemon->server);
	return daemon->stopped_badly ? -1 : 0;
}

static int serve_in_background(struct supervisor *daemon)
{
	int ends[2], pid;
	bool ready;
	char byte;

	pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
	if (pid < 0) {
		daemon__complain("cannot fork: %s", strerror(errno));
		return -1;
	}
	close(ends[!!pid]);
	if (!pid)
		return serve(daemon, ends[1]);

	ready = read(ends[0], &byte, 1) == 1;
	close(ends[0]);
	return ready ? daemon_client__await_sessions(daemon->base) : -1;
}

int supervisor__start(const char *config, const char *base, bool foreground)
{
	struct supervisor daemon = { .sessions = LIST_HEAD_INIT(daemon.sessions) };
	struct session *session, *next;
	int status = -1, fd;

	/* None of our descriptors may get the number of a standard one that is closed. */
	do {
		fd = open("/dev/null", O_RDWR);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);

	perf_exe(daemon.perf, sizeof(daemon.perf) - 1);
	if (read_config(&daemon, config, base))
		status = foreground ? serve(&daemon, -1) : serve_in_background(&daemon);

	list_for_each_entry_safe(session, next, &daemon.sessions, node)
		session__delete(session);
	free(daemon.configured_base);
	free(daemon.base);
	free(daemon.config_path);
	return status;
}
