/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon process. */
#ifndef __PERF_DAEMON_SUPERVISOR_H
#define __PERF_DAEMON_SUPERVISOR_H

#include "daemon/config.h"
#include "daemon/server.h"
#include "daemon/session.h"
#include "daemon/config-watch.h"

struct supervisor {
	char			*config_path, *base;
	/* With --base, the config's is ignored. */
	bool			base_given;
	char			*configured_base;
	char			perf[PATH_MAX];
	int			pid;
	u64			started;
	/* Its messages go to BASE/output. */
	bool			has_log;
	/* For a daemon on a terminal, SIGHUP is a hang-up. */
	bool			on_terminal;
	int			signal_fd;
	struct config_watch	watch;
	struct daemon_server	server;
	struct list_head	sessions;
	/* Why the config as last saved is not in force, or empty. */
	char			config_error[sizeof(((struct daemon_config *)NULL)->error)];
	bool			stopping, stopped_badly;
};

/* start.c */
int supervisor__start(const char *config, const char *base, bool foreground);
int supervisor__open_log(struct supervisor *daemon);

/* supervisor.c */
void supervisor__configure(struct supervisor *daemon, struct daemon_config *config, u64 now);
void supervisor__run(struct supervisor *daemon);
void supervisor__stop(struct supervisor *daemon, u64 now);

/* answers.c */
void supervisor__answer(const struct supervisor *daemon, struct daemon_request *request, FILE *out);

#endif /* __PERF_DAEMON_SUPERVISOR_H */
