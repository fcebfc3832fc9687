/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon process, which has one thread: it waits for signals, the config and clients. */
#ifndef __PERF_DAEMON_MAIN_LOOP_H
#define __PERF_DAEMON_MAIN_LOOP_H

#include "daemon/config-watch.h"
#include "daemon/server.h"

struct daemon {
	struct supervisor	supervisor;
	struct daemon_server	server;
	struct config_watch	config;
	struct loop		loop;
	struct watch		signals, config_events;
	/* Its messages go to BASE/output. */
	bool			has_log;
	/* For a daemon on a terminal, SIGHUP is a hang-up and no reload. */
	bool			on_terminal;
};

/* Call in the process that is to run the loop, with the config read. False after a message. */
bool daemon__open_loop(struct daemon *daemon);
/* Sends stdout and stderr to a new BASE/output. Returns 0 or a negative errno. */
int daemon__open_log(struct daemon *daemon);
/* Returns when the daemon has been told to stop, and its sessions have. */
void daemon__run(struct daemon *daemon);

#endif /* __PERF_DAEMON_MAIN_LOOP_H */
