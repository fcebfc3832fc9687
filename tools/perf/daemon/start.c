// SPDX-License-Identifier: GPL-2.0
#include <api/fs/fs.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "common/clock.h"
#include "daemon/client.h"
#include "daemon/folder.h"
#include "daemon/locate.h"
#include "daemon/main-loop.h"
#include "daemon/start.h"
#include "util/util.h"

/* @path is absolute, and @name is the same as the user gave it. False after a message. */
static bool read_config(struct daemon *daemon, const char *path, const char *name,
			const char *given_base)
{
	/* The watch comes first, so that no change is missed. */
	int err = config_watch__init(&daemon->config, path);
	struct supervisor *supervisor = &daemon->supervisor;
	struct daemon_config config;

	daemon_config__load(&config, path, stderr);
	if (*config.error)
		pr_err(DAEMON_FAILED "%s\n", config.error);
	else if (err)
		pr_err(DAEMON_FAILED "cannot watch %s for changes: %s\n", name, strerror(-err));
	else
		supervisor->base = daemon__base_of(&config, name, given_base);

	if (!given_base) {
		supervisor->configured_base = config.base;
		config.base = NULL;
	}
	if (supervisor->base)
		supervisor__configure(supervisor, &config, 0);
	daemon_config__exit(&config);
	return supervisor->base && daemon__address(&daemon->server.addr, supervisor->base);
}

/* Returns the descriptor, or -1 after a message. */
static int lock_base(const char *base)
{
	struct folder_path path = folder__path(base, "lock");
	int fd = open(path.s, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600), owner = 0;

	if (fd >= 0 && !lockf(fd, F_TLOCK, 0)) {
		/* The pid is only for people to read, so a full disk is no reason to fail. */
		if (!ftruncate(fd, 0))
			dprintf(fd, "%d", getpid());
		return fd;
	}
	if (fd >= 0 && (errno == EAGAIN || errno == EACCES)) {
		filename__read_int(path.s, &owner);
		pr_err(DAEMON_FAILED "another perf daemon (pid %d) owns %s\n", owner, base);
	} else {
		pr_err(DAEMON_FAILED "cannot lock %s: %s\n", path.s, strerror(errno));
	}
	if (fd >= 0)
		close(fd);
	return -1;
}

static bool detach(struct daemon *daemon)
{
	const char *base = daemon->supervisor.base;
	int err;

	setsid();
	err = !freopen("/dev/null", "r", stdin) || chdir(base) ? -errno : daemon__open_log(daemon);
	if (err)
		pr_err(DAEMON_FAILED "cannot write %s/output: %s\n", base, strerror(-err));
	return !err;
}

/* A byte on @ready_fd tells the parent that the daemon is up. It is -1 in the foreground. */
static int serve(struct daemon *daemon, int ready_fd)
{
	int lock = lock_base(daemon->supervisor.base);

	if (lock < 0 || !daemon__open_loop(daemon))
		return -1;
	if (ready_fd >= 0) {
		if (!detach(daemon))
			return -1;
		send(ready_fd, "", 1, MSG_NOSIGNAL);
		close(ready_fd);
	}
	daemon->supervisor.pid = getpid();
	daemon->supervisor.started = clock__ns(CLOCK_MONOTONIC);
	daemon->on_terminal = isatty(STDOUT_FILENO);
	setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
	debug_set_file(stdout);
	debug_set_display_time(true);

	pr_info("daemon started (pid %d)\n", daemon->supervisor.pid);
	daemon__run(daemon);
	pr_info("daemon exited\n");

	/* In this order, so that the base is free when 'perf daemon stop' returns. */
	unlink(daemon->server.addr.sun_path);
	close(lock);
	socket_server__close(&daemon->server.socket);
	return daemon->supervisor.stop_failed ? -1 : 0;
}

static int serve_in_background(struct daemon *daemon)
{
	int ends[2], pid;
	bool ready;
	char byte;

	pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ? -1 : fork();
	if (pid < 0) {
		pr_err(DAEMON_FAILED "cannot fork: %s\n", strerror(errno));
		return -1;
	}
	close(ends[!!pid]);
	if (!pid)
		return serve(daemon, ends[1]);

	ready = read(ends[0], &byte, 1) == 1;
	close(ends[0]);
	return ready ? daemon_client__await_sessions(daemon->supervisor.base) : -1;
}

int daemon__start(const char *config, const char *base, bool foreground)
{
	struct daemon daemon = {};
	const char *name = daemon__config_path(config);
	char *path = name ? daemon__absolute(name) : NULL;
	int status = -1, fd;

	/* None of our descriptors may get the number of a standard one that is closed. */
	do {
		fd = open("/dev/null", O_RDWR);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);

	INIT_LIST_HEAD(&daemon.supervisor.sessions);
	perf_exe(daemon.supervisor.perf, PATH_MAX - 1);
	if (path && read_config(&daemon, path, name, base))
		status = foreground ? serve(&daemon, -1) : serve_in_background(&daemon);
	supervisor__exit(&daemon.supervisor);
	free(path);
	return status;
}
