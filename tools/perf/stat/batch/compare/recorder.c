// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include "stat/batch/compare/recorder.h"
#include "util/util.h"

/* How much of each end of the log is shown. */
#define LOG_END 1024

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
/* The child leads a process group, so that a signal reaches all that a shell has started. */
static volatile sig_atomic_t child, last_signal;

/* A child that has just been forked has no group yet. */
static void signal_child(int signo)
{
	if (kill(-child, signo))
		kill(child, signo);
}

/* A second Ctrl-C is for a command that ignores the first. */
static void pass_on(int signo)
{
	int saved_errno = errno;

	if (child > 0)
		signal_child(signo == SIGINT && last_signal ? SIGKILL : signo);
	last_signal = signo;
	errno = saved_errno;
}

static void handle_signals(void (*handler)(int))
{
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		if (signal(ending_signals[i], handler) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN);
	}
}

void recorder__catch_signals(void)
{
	handle_signals(pass_on);
	/* If it were ignored, a child would leave no exit status. */
	signal(SIGCHLD, SIG_DFL);
}

int recorder__signal(void)
{
	return last_signal;
}

/* The descriptor goes above the low numbers, which shell scripts redirect freely. */
static int open_memory(void)
{
	int low = memfd_create("perf-batch", MFD_CLOEXEC);
	int fd = low < 0 ? low : fcntl(low, F_DUPFD_CLOEXEC, 10);

	if (low >= 0)
		close(low);
	return fd;
}

static void __noreturn become_recorder(const struct recorder *recorder, char **argv)
{
	int null = open("/dev/null", O_RDWR);

	/* In a background group, a command that touched the terminal would be stopped for good. */
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	handle_signals(SIG_DFL);
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	dup2(recorder->log, STDERR_FILENO);
	if (null > STDERR_FILENO)
		close(null);
	fcntl(recorder->file, F_SETFD, 0);
	if (!last_signal)
		execv(argv[0], argv);
	perror(argv[0]);
	_exit(127);
}

static int run(const struct recorder *recorder, char **argv)
{
	pid_t pid = fork();
	int status;

	if (pid < 0)
		return -errno;
	if (!pid)
		become_recorder(recorder, argv);
	child = pid;
	if (last_signal)
		signal_child(last_signal);
	pid = waitpid(pid, &status, 0);
	child = 0;
	if (pid < 0)
		return -errno;
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

int recorder__run(struct recorder *recorder)
{
	struct record_args args = {};
	char perf[PATH_MAX];
	int status;

	recorder->log = open_memory();
	recorder->file = open_memory();
	if (recorder->log < 0 || recorder->file < 0)
		return -errno;
	snprintf(recorder->path, sizeof(recorder->path), "/proc/self/fd/%d", recorder->file);

	record_args__add(&args, perf_exe(perf, sizeof(perf) - 1));
	record_args__add(&args, "batch");
	record_args__add(&args, "record");
	if (recorder->counts_whole)
		record_args__add(&args, "--whole-command");
	for (size_t i = 0; i < recorder->options->nr; i++)
		record_args__add(&args, recorder->options->words[i]);
	/* If a stray word has ended the options, record misses this one and says so. */
	record_args__add(&args, "-o");
	record_args__add(&args, recorder->path);
	record_args__add_command(&args, recorder->command, recorder->in_shell);
	status = args.failed || recorder->options->failed ? -ENOMEM : run(recorder, args.words);
	record_args__exit(&args);
	return status;
}

static void read_log(const struct recorder *recorder, char *text, size_t size, off_t from)
{
	text[max_t(ssize_t, pread(recorder->log, text, size, from), 0)] = '\0';
}

void recorder__print_log(const struct recorder *recorder)
{
	off_t size = lseek(recorder->log, 0, SEEK_END);
	char text[LOG_END + 1];

	read_log(recorder, text, LOG_END, 0);
	fputs(text, stderr);
	if (size > LOG_END) {
		read_log(recorder, text, LOG_END, max_t(off_t, size - LOG_END, LOG_END));
		fprintf(stderr, "%s%s", size - LOG_END > LOG_END ? "\n[...]\n" : "", text);
	}
	if (*text && text[strlen(text) - 1] != '\n')
		fputc('\n', stderr);
}

void recorder__print_warnings(const struct recorder *recorder)
{
	char text[4 * LOG_END + 1], *rest = text, *line;

	read_log(recorder, text, sizeof(text) - 1, 0);
	while ((line = strsep(&rest, "\n"))) {
		if (strstarts(line, "perf batch: ") || strstarts(line, "perf: "))
			fprintf(stderr, "%s\n", line);
	}
}

void recorder__close(struct recorder *recorder)
{
	if (recorder->file >= 0)
		close(recorder->file);
	if (recorder->log >= 0)
		close(recorder->log);
}
