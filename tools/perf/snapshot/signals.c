// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include "snapshot/signals.h"

static int wake_fd = -1;
static unsigned int nr_takes, nr_dumps;
static pid_t workload_pid;
static sig_atomic_t exec_failed, stop_signal;
/* perf record's own handlers, which ours call. */
static struct sigaction on_exec_failure, on_stop, on_workload_end;

static void on_request(int sig, siginfo_t *info, void *context)
{
	int saved = errno;

	/* A workload whose exec fails tells perf record so with a queued SIGUSR1. */
	if (sig == SIGUSR1 && workload_pid > 0 && info->si_code == SI_QUEUE &&
	    info->si_pid == workload_pid) {
		exec_failed = 1;
		on_exec_failure.sa_sigaction(sig, info, context);
	} else {
		__atomic_add_fetch(sig == SIGUSR2 ? &nr_takes : &nr_dumps, 1, __ATOMIC_RELAXED);
	}
	eventfd_write(wake_fd, 1);
	errno = saved;
}

static void on_stop_signal(int sig)
{
	stop_signal = sig;
	on_stop.sa_handler(sig);
}

/* It leaves the workload for perf record to reap. */
static bool workload_has_ended(siginfo_t *info, int flags)
{
	info->si_pid = 0;
	return workload_pid > 0 && !waitid(P_PID, workload_pid, info, WEXITED | WNOWAIT | flags) &&
	       info->si_pid;
}

/* The sender's pid would not tell: signals from two children may merge into one. */
static void on_child_signal(int sig)
{
	int saved = errno;
	siginfo_t info;

	if (workload_has_ended(&info, WNOHANG))
		on_workload_end.sa_handler(sig);
	errno = saved;
}

static const struct sigaction request_action = {
	.sa_sigaction = on_request, .sa_flags = SA_SIGINFO | SA_RESTART,
};

int snapshot_signals__catch(void)
{
	wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
	if (wake_fd < 0)
		return -errno;
	sigaction(SIGUSR1, &request_action, NULL);
	sigaction(SIGUSR2, &request_action, NULL);
	return wake_fd;
}

/* A signal that is ignored, as under nohup, must stay so. */
static void catch_unless_ignored(int sig, const struct sigaction *action)
{
	struct sigaction old;

	if (!sigaction(sig, NULL, &old) && old.sa_handler != SIG_IGN)
		sigaction(sig, action, NULL);
}

void snapshot_signals__chain(pid_t workload)
{
	struct sigaction stop = { .sa_handler = on_stop_signal, .sa_flags = SA_RESTART };
	struct sigaction child = { .sa_handler = on_child_signal, .sa_flags = SA_RESTART };

	sigaction(SIGUSR1, NULL, &on_exec_failure);
	workload_pid = workload;
	sigaction(SIGUSR1, &request_action, NULL);

	sigaction(SIGTERM, NULL, &on_stop);
	sigaction(SIGTERM, &stop, NULL);
	sigaction(SIGINT, &stop, NULL);
	catch_unless_ignored(SIGHUP, &stop);
	catch_unless_ignored(SIGQUIT, &stop);

	/* perf record would end at any SIGCHLD, also from a stopped workload or another child. */
	sigaction(SIGCHLD, NULL, &on_workload_end);
	sigaction(SIGCHLD, &child, NULL);

	/* A client that left, or a limit on file size, must not cost the queue. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

void snapshot_signals__collect(unsigned int *takes, bool *dump)
{
	eventfd_t count;

	eventfd_read(wake_fd, &count);
	*takes = __atomic_exchange_n(&nr_takes, 0, __ATOMIC_RELAXED);
	*dump = __atomic_exchange_n(&nr_dumps, 0, __ATOMIC_RELAXED);
}

bool snapshot_signals__exec_failed(void)
{
	return exec_failed;
}

/* A signal that came to us as well, as Ctrl-C does, is a request to stop and no incident. */
const char *snapshot_signals__workload_fate(void)
{
	siginfo_t info;

	if (!workload_has_ended(&info, WNOHANG))
		return NULL;
	if (info.si_code == CLD_EXITED)
		return info.si_status && !stop_signal ? "failed" : NULL;
	return info.si_status != stop_signal ? "killed" : NULL;
}

void snapshot_signals__end_workload(void)
{
	siginfo_t info;

	if (workload_pid > 0 && !kill(workload_pid, SIGTERM))
		workload_has_ended(&info, 0);
}
