// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "daemon/folder.h"
#include "daemon/process.h"
#include "daemon/run-line.h"
#include "snapshot/store/place.h"

#define EXIT_CANNOT_START	255
#define PROC_FILE_SIZE		1024

static void __noreturn become_recorder(const char *perf, const char *folder, char **words, int log,
				       int daemon_pid)
{
	int null = open("/dev/null", O_RDONLY | O_CLOEXEC), err;
	const char *const head[] = { perf, "record", "--control=fifo:control,ack" };
	const char *place = getenv(STORE_ENV_PLACE);
	char *variables[2] = {}, **argv;
	size_t nr_words = 0;
	sigset_t none;

	while (words[nr_words])
		nr_words++;
	argv = calloc(ARRAY_SIZE(head) + nr_words + 1, sizeof(*argv));
	/* Where 'perf snapshot recover' will look, if it has the daemon's environment. */
	if (place && asprintf(variables, STORE_ENV_PLACE "=%s", place) < 0)
		_exit(EXIT_CANNOT_START);

	/* A group of its own, so that Ctrl-C reaches only the daemon. */
	setsid();
	/* If the daemon is killed, the recorder writes what it has, and exits too. */
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != daemon_pid)
		_exit(0);
	/* SIGUSR2 would be fatal until perf record has installed its handler. */
	signal(SIGUSR2, SIG_IGN);
	signal(SIGTERM, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);

	dup2(null, STDIN_FILENO);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	err = folder__lock(folder);
	if (!err && argv && !chdir(folder)) {
		memcpy(argv, head, sizeof(head));
		memcpy(argv + ARRAY_SIZE(head), words, nr_words * sizeof(*argv));
		execve(perf, argv, variables);
	}
	dprintf(log, "cannot run %s: %s\n", perf, strerror(err ? -err : errno));
	_exit(EXIT_CANNOT_START);
}

int process__start(const char *perf, const char *folder, char **words)
{
	/* A queue's messages have users' labels and binaries' names, so they are private. */
	mode_t log_mode = run_line__has_option(words, "--snapshot-queue") ? 0600 : 0644;
	int daemon_pid = getpid(), pid;
	int log = folder__make(folder, run_line__has_option(words, "--snapshot-group")) ?:
		  folder__make_fifo(folder, "control") ?: folder__make_fifo(folder, "ack") ?:
		  folder__new_log(folder, log_mode);

	if (log < 0)
		return log;
	pid = fork();
	if (!pid)
		become_recorder(perf, folder, words, log, daemon_pid);
	pid = pid < 0 ? -errno : pid;
	close(log);
	return pid;
}

void process__signal(int pid, int signo)
{
	kill(pid, signo);
}

int process__send_stop(const char *folder)
{
	/* The first newline ends whatever a script has left unfinished in the FIFO. */
	static const char command[] = "\nstop\n";
	int fd = folder__open_fifo(folder, "control");

	if (fd >= 0 && write(fd, command, strlen(command)) >= 0)
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}

bool process__close_control(int fd)
{
	int unread = 1;

	ioctl(fd, FIONREAD, &unread);
	close(fd);
	return !unread;
}

/* Reads a small file into @buf. Returns what follows the last @mark in it, or "". */
static const char *read_after(const char *path, const char *mark, char buf[PROC_FILE_SIZE])
{
	FILE *file = fopen(path, "re");
	const char *rest = "";

	buf[file ? fread(buf, 1, PROC_FILE_SIZE - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
	for (const char *at = buf; (at = strstr(at, mark)); at = rest)
		rest = at + strlen(mark);
	return rest;
}

struct process_work process__work(int pid)
{
	char path[64], buf[PROC_FILE_SIZE];
	u64 utime, stime;

	/* After the name in brackets come the state and ten more fields. */
	scnprintf(path, sizeof(path), "/proc/%d/stat", pid);
	if (sscanf(read_after(path, ") ", buf),
		   "%*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64, &utime,
		   &stime) != 2)
		return (struct process_work){};
	scnprintf(path, sizeof(path), "/proc/%d/io", pid);
	return (struct process_work){
		utime + stime, strtoull(read_after(path, "wchar:", buf), NULL, 10),
	};
}

bool process__waits_for_disk_or_cpu(int pid)
{
	char pattern[64], buf[PROC_FILE_SIZE];
	bool waits = false;
	glob_t threads;

	scnprintf(pattern, sizeof(pattern), "/proc/%d/task/*/stat", pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &threads))
		return false;
	for (size_t i = 0; i < threads.gl_pathc && !waits; i++) {
		char state = *read_after(threads.gl_pathv[i], ") ", buf);

		waits = state == 'D' || state == 'R';
	}
	globfree(&threads);
	return waits;
}
