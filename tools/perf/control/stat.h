/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf stat's main loop when it has a control fd, --batch or --leader-sampling; see
 * patches/control.cocci. Only the main thread may call these.
 */
#ifndef __PERF_CONTROL_STAT_H
#define __PERF_CONTROL_STAT_H

#include <signal.h>
#include <time.h>
#include "control/channel.h"

struct perf_stat_config;
struct perf_thread_map;
struct target;

/* What builtin-stat.c has for one run. */
struct stat_run {
	struct evlist		*evlist;
	struct perf_stat_config	*config;
	/* Its signal handler clears @child_pid. With -I, or with no child, it sets @done. */
	volatile sig_atomic_t	*child_pid, *done;
	/* There is a workload. */
	bool			forks;
	/* Intervals still to print, if they are counted. */
	int			*times;
	struct target		*target;
	bool			(*is_alive)(struct target *target, struct perf_thread_map *threads);
	void			(*print_interval)(void);
};

/* This lasts over the runs of -r, so that no command or reply is lost between them. */
struct stat_control {
	struct control_channel		channel;
	struct loop			loop;
	struct watch			signals;
	/* The loop cannot watch the control fd: it is a regular file, or descriptors ran out. */
	bool				polls_channel;
	/* Optional: the client waits for each ack, so a pipe is to be waited on in read(). */
	bool				wants_speed;
	/* It is so now. The channel has blocking.h's descriptor, which the loop does not watch. */
	bool				blocks;
	/* Optional: commands in place of the usual ones. */
	const struct control_command	*commands;
	/* Optional: called at "stop", before the counters are disabled, and when a run ends. */
	void				(*stopping)(struct stat_control *control);
	/*
	 * Optional, in place of -I's timer. It is called whenever perf has woken, and
	 * returns when to be called at the latest, or 0 if it has had enough.
	 */
	u64				(*wake)(struct stat_control *control, u64 now);
	/* For the callbacks above. */
	void				*priv;
	/* NULL outside stat_control__run(). */
	const struct stat_run		*run;
	/* When the last interval was printed, from the start of the run. */
	u64				last_row;
	/* --timeout or --interval-count has run out, and only the workload is waited for. */
	bool				timed_out;
	/* By the command "stop", or by a signal after stat_control__catch_signals(). */
	volatile sig_atomic_t		stopped;
};

/* For a command: the owner of the channel that it is given. */
static inline struct stat_control *stat_control__of(void *channel)
{
	return container_of((struct control_channel *)channel, struct stat_control, channel);
}

/* Whether this loop is to run in place of upstream's. */
bool stat_control__is_needed(const struct stat_control *control, struct evlist *evlist);
/* Returns the workload's wait status, if it was seen to end. */
int stat_control__run(struct stat_control *control, const struct stat_run *run);
/* Before each run of -r. If perf has been stopped, makes the runs so far the number of runs. */
bool stat_control__ends_repeats(const struct stat_control *control,
				struct perf_stat_config *config, int nr_runs);
/* Commands cut intervals short, so rates need the time that has really passed. */
void stat_control__time_interval(struct stat_control *control, const struct timespec *elapsed);
/* Makes SIGTERM and SIGHUP stop perf, so that the rows it holds get written. */
void stat_control__catch_signals(struct stat_control *control);
/* 128 plus such a signal, or 0. */
int stat_control__exit_status(void);
/* For perf stat's own signal handler: wakes the loop. */
void stat_control__signalled(int signo);
/* The command "stop". */
void stat_control__stop(void *channel, char *arg);
void stat_control__exit(struct stat_control *control);

#endif /* __PERF_CONTROL_STAT_H */
