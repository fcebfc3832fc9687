/* SPDX-License-Identifier: GPL-2.0 */
/* perf stat's main loop with a control fd, batches or leaders; see patches/control.cocci. */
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
	/* Its handler notes a signal in @signr and clears @child_pid; at the next it sets @done. */
	volatile sig_atomic_t	*signr, *child_pid, *done;
	bool			forks;
	/* Intervals still to print, if they are counted. */
	int			*times;
	struct target		*target;
	bool			(*is_alive)(struct target *target, struct perf_thread_map *threads);
	void			(*print_interval)(void);
};

/* It lasts over the runs of -r, so that no command or reply is lost between them. */
struct stat_control {
	struct control_channel		channel;
	struct loop			loop;
	struct watch			signals;
	/* The loop cannot watch the control fd: it is a regular file, or descriptors ran out. */
	bool				polls_channel;
	/* In place of the usual ones, and called when perf is to stop. Both optional. */
	const struct control_command	*commands;
	void				(*stopping)(struct stat_control *control);
	/*
	 * Optional, in place of -I's timer. It is called whenever perf has woken, and
	 * returns when to be called at the latest, or 0 if it has had enough.
	 */
	u64				(*wake)(struct stat_control *control, u64 now);
	void				*priv;
	const struct stat_run		*run;
	/* When the last interval was printed, from the start of the run. */
	u64				last_row;
	/* --timeout or --interval-count has run out, and only the workload is waited for. */
	bool				timed_out;
	volatile sig_atomic_t		stopped;
};

/* Returns the workload's wait status, if it was seen to end. */
int stat_control__run(struct stat_control *control, const struct stat_run *run);
/* Commands cut intervals short, so rates need the time that has really passed. */
void stat_control__time_interval(struct stat_control *control, const struct timespec *elapsed);
/* Makes SIGTERM and SIGHUP stop perf, so that what is on its way gets written. */
void stat_control__catch_signals(struct stat_control *control);
/* For a signal handler that has set one of the run's flags: wakes the loop. */
void stat_control__signalled(void);
/* 128 plus such a signal, or 0. */
int stat_control__exit_status(void);
void stat_control__stop(void *channel, char *arg);
void stat_control__exit(struct stat_control *control);

#endif /* __PERF_CONTROL_STAT_H */
