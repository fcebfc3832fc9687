// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/compat.h"
#include "control/blocking.h"
#include "control/stat.h"
#include "util/evlist.h"
#include "util/stat.h"

/* How often to look whether the target is still there, when no signal would say. */
#define CHECK_PERIOD ((u64)NSEC_PER_SEC)

static volatile sig_atomic_t child_changed, *stop_flag, stop_signal;
/* The last signal that perf stat's own handler has seen. */
static volatile sig_atomic_t upstream_signal;
/* An eventfd, by which a signal ends the loop's wait even if it comes just before the wait. */
static volatile sig_atomic_t signal_fd = -1;

static bool prints_intervals(const struct stat_control *control)
{
	return control->run->config->interval && !control->timed_out && !control->wake;
}

static void toggle(void *channel, char *arg, bool on)
{
	const struct stat_control *control = stat_control__of(channel);

	if (control->stopped)
		control__reply(channel, CONTROL_IS_STOPPING);
	else if (control__toggle(channel, arg, on) && prints_intervals(control))
		control->run->print_interval();
}

static void enable(void *channel, char *arg)
{
	toggle(channel, arg, true);
}

static void disable(void *channel, char *arg)
{
	toggle(channel, arg, false);
}

static void needs_batch(void *channel, char *arg __maybe_unused)
{
	control__reply(channel, "start perf stat with --batch");
}

void stat_control__stop(void *channel, char *arg)
{
	struct stat_control *control = stat_control__of(channel);

	if (*arg) {
		control__reply(channel, CONTROL_STOP_ARGUMENT);
		return;
	}
	if (control->stopping)
		control->stopping(control);
	evlist__disable(control->run->evlist);
	control->stopped = true;
	control__reply(channel, NULL);
}

static const struct control_command commands[] = {
	{ "enable",	enable },
	{ "disable",	disable },
	{ "batch",	needs_batch },
	{ "evlist",	control__evlist },
	{ "ping",	control__ping },
	{ "stop",	stat_control__stop },
	{}
};

void stat_control__time_interval(struct stat_control *control, const struct timespec *elapsed)
{
	struct stats *walltime;

	if (!control->run)
		return;
	walltime = control->run->config->walltime_nsecs_stats;
	init_stats(walltime);
	update_stats(walltime, timespec__ns(elapsed) - control->last_row);
	control->last_row = timespec__ns(elapsed);
}

static bool target_has_ended(const struct stat_run *run, int *status)
{
	if (!run->forks)
		return !run->is_alive(run->target, evlist__core(run->evlist)->threads);
	if (!wait4(evlist__workload_pid(run->evlist), status, WNOHANG, &run->config->ru_data))
		return false;
	*run->child_pid = -1;
	return true;
}

/* For good: the loop takes over. */
static void stop_blocking(struct stat_control *control)
{
	if (!control->blocks)
		return;
	control->blocks = false;
	blocking_pipe__close();
	control->channel.fd = control->run->config->ctl_fd;
	control->polls_channel = control__watch(&control->channel, &control->loop);
}

/* Returns at @deadline, or after a signal or commands. */
static void serve_blocking(struct stat_control *control, u64 deadline)
{
	bool has_writer;

	blocking_pipe__set_deadline(deadline);
	has_writer = control__read(&control->channel);
	blocking_pipe__resume();
	/* Only the loop can wait for a FIFO's first writer, or for room in the ack fd. */
	if (!has_writer || control->channel.nr_replies)
		stop_blocking(control);
}

/* Returns after @wait, or a signal, or work. False if the wait ran out or was interrupted. */
static bool serve(struct stat_control *control, u64 wait, bool is_exact)
{
	struct control_channel *channel = &control->channel;
	/* The ack fd is full, and no descriptor was left with which the loop could watch it. */
	bool polls_ack = channel->nr_replies && channel->output.fd < 0;

	if (polls_ack)
		control__flush(channel);
	if (control->polls_channel && fd__is_ready(channel->fd, POLLIN, 0)) {
		control->polls_channel = control__read(channel);
		return true;
	}
	if (control->polls_channel || polls_ack)
		wait = min_t(u64, wait, NSEC_PER_MSEC);
	return (is_exact ? loop__wait_exactly : loop__wait)(&control->loop, wait);
}

/* A workload may write its last commands and exit, with no wait for the replies. */
static void serve_last_commands(struct stat_control *control)
{
	stop_blocking(control);
	/* Enough reads to empty a pipe, and a limit, since a client may go on writing. */
	for (int i = 0; i < 256 && !control->stopped && serve(control, 0, false); i++)
		;
}

/* False when the time is up. Deadlines are absolute, so that commands do not move them. */
static bool on_deadline(const struct stat_run *run, u64 now, u64 *deadline)
{
	u64 interval = (u64)run->config->interval * NSEC_PER_MSEC;

	if (!interval)
		return false;
	run->print_interval();
	*deadline += (now - *deadline) / interval * interval + interval;
	return !run->config->times || --*run->times;
}

/* Prints what is due, and moves *@deadline on. False when the time is up. */
static bool handle_timers(struct stat_control *control, u64 now, u64 *deadline)
{
	if (!control->wake || control->timed_out)
		return now < *deadline || on_deadline(control->run, now, deadline);
	if (!control->stopped)
		*deadline = control->wake(control, now);
	return *deadline;
}

static int run_loop(struct stat_control *control, const struct stat_run *run)
{
	u64 period = (u64)(run->config->interval ?: run->config->timeout) * NSEC_PER_MSEC;
	u64 now = clock__ns(CLOCK_MONOTONIC), deadline = period ? now + period : NEVER;
	u64 next_check = now;
	int status = 0;

	if (control->wake)
		deadline = now;
	while (!control->stopped) {
		bool interrupted = *run->done || (run->config->timeout && run->forks &&
						  *run->child_pid == -1);

		if (interrupted || child_changed || now >= next_check) {
			child_changed = false;
			next_check = now + CHECK_PERIOD;
			if (target_has_ended(run, &status) || interrupted) {
				serve_last_commands(control);
				break;
			}
		}
		if (control->blocks) {
			serve_blocking(control, min(deadline, next_check));
		} else {
			now = clock__ns(CLOCK_MONOTONIC);
			serve(control, max(min(deadline, next_check), now) - now,
			      deadline != NEVER);
		}
		now = clock__ns(CLOCK_MONOTONIC);
		if (handle_timers(control, now, &deadline))
			continue;

		/* Go on serving: a workload that ends in good order may need its acks. */
		control->timed_out = true;
		deadline = NEVER;
		if (!run->forks)
			break;
		if (run->config->timeout)
			kill(evlist__workload_pid(run->evlist), SIGTERM);
	}
	stop_blocking(control);
	/* What is left of the last interval. */
	if (prints_intervals(control))
		run->print_interval();
	return status;
}

/* NOLINTBEGIN(bugprone-signal-handler): eventfd_write() is one write() */
static void wake_loop(void)
{
	int saved_errno = errno;

	if (signal_fd >= 0)
		eventfd_write(signal_fd, 1);
	errno = saved_errno;
	blocking_pipe__interrupt();
}

/* NOLINTEND(bugprone-signal-handler) */

void stat_control__signalled(int signo)
{
	upstream_signal = signo;
	wake_loop();
}

static void on_sigchld(int signo __maybe_unused)
{
	child_changed = true;
	wake_loop();
}

/* A second signal kills, in case the output is stalled; not at once, as timeout(1) sends two. */
static void on_stop_signal(int signo)
{
	static u64 first;
	u64 now = clock__ns(CLOCK_MONOTONIC);

	first = first ?: now;
	if (now - first > NSEC_PER_SEC) {
		signal(signo, SIG_DFL);
		raise(signo);
	}
	*stop_flag = true;
	stop_signal = signo;
	wake_loop();
}

void stat_control__catch_signals(struct stat_control *control)
{
	static const int signals[] = { SIGTERM, SIGHUP };

	stop_flag = &control->stopped;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		if (signal(signals[i], on_stop_signal) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
}

int stat_control__exit_status(void)
{
	return stop_signal ? 128 + stop_signal : 0;
}

static void on_signal(struct watch *watch, u32 events __maybe_unused)
{
	eventfd_t nr_signals;

	eventfd_read(watch->fd, &nr_signals);
}

/* If the counters have taken the last descriptors, a signal is seen only at the next check. */
static void open_loop(struct stat_control *control, const struct stat_run *run)
{
	int fd;

	control__init(&control->channel, run->evlist, run->config->ctl_fd, run->config->ctl_fd_ack,
		      control->commands ?: commands);
	loop__init(&control->loop);
	signal_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	control->signals = (struct watch){ signal_fd, on_signal };
	loop__add(&control->loop, &control->signals, EPOLLIN);

	fd = control->wants_speed ? blocking_pipe__open(control->channel.fd) : -1;
	control->blocks = fd >= 0;
	if (control->blocks)
		control->channel.fd = fd;
	else
		control->polls_channel = control__watch(&control->channel, &control->loop);
}

bool stat_control__is_needed(const struct stat_control *control, struct evlist *evlist)
{
	return evlist__ctlfd_initialized(evlist) || control->stopping;
}

bool stat_control__ends_repeats(const struct stat_control *control,
				struct perf_stat_config *config, int nr_runs)
{
	if (!control->stopped)
		return false;
	config->run_count = nr_runs;
	return true;
}

int stat_control__run(struct stat_control *control, const struct stat_run *run)
{
	struct sigaction ours = { .sa_handler = on_sigchld, .sa_flags = SA_RESTART }, theirs;
	int status;

	if (!control->channel.evlist)
		open_loop(control, run);

	/* perf stat takes any SIGCHLD for the end, also one for --pre or for Ctrl-Z. */
	sigaction(SIGCHLD, &ours, &theirs);
	if (upstream_signal == SIGCHLD) {
		*run->done = false;
		*run->child_pid = run->forks ? evlist__workload_pid(run->evlist) : -1;
	}
	control->run = run;
	control->last_row = 0;
	control->timed_out = false;
	status = run_loop(control, run);
	if (control->stopping)
		control->stopping(control);
	control->run = NULL;

	/* Do not wait for the workload: it may be the client, and be waiting for perf to exit. */
	if (control->stopped && run->forks && !target_has_ended(run, &status)) {
		*run->child_pid = -1;
		kill(evlist__workload_pid(run->evlist), SIGTERM);
	}
	sigaction(SIGCHLD, &theirs, NULL);
	return status;
}

void stat_control__exit(struct stat_control *control)
{
	int fd = signal_fd;

	signal_fd = -1;
	if (fd >= 0)
		close(fd);
	if (!control->channel.evlist)
		return;
	control__finish(&control->channel);
	loop__exit(&control->loop);
}
