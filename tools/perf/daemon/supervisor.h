/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All sessions of a daemon, and the config that is in force. It brings the sessions in
 * line with each new config. Like session.h, it is given the time and never waits.
 */
#ifndef __PERF_DAEMON_SUPERVISOR_H
#define __PERF_DAEMON_SUPERVISOR_H

#include <limits.h>
#include "daemon/config.h"
#include "daemon/session.h"
#include "util/strbuf.h"

struct supervisor {
	struct list_head	sessions;
	char			*base;
	/* The base as the first config spelt it. NULL with --base, which overrides the config. */
	char			*configured_base;
	/* The binary that the sessions run. */
	char			perf[PATH_MAX];
	/* The daemon's, for the listing. */
	int			pid;
	u64			started;
	/* Why the config as last saved is not in force, or empty. */
	char			config_error[DAEMON_CONFIG_ERROR_SIZE];
	/* The daemon is to exit once no session is left. */
	bool			stopping;
	/* A session could not write all that it had at that stop. */
	bool			stop_failed;
	/* A line for each such session. Whoever passes them on empties this. */
	struct strbuf		stop_failures;
};

/* Takes the run lines out of @config, which must have no error. */
void supervisor__configure(struct supervisor *supervisor, struct daemon_config *config, u64 now);
/* The same, but a config that has an error or another base changes only @config_error. */
void supervisor__reload(struct supervisor *supervisor, struct daemon_config *config, u64 now);
void supervisor__stop(struct supervisor *supervisor, u64 now);
/* A child has been reaped, which need not be a recorder. */
void supervisor__child_ended(struct supervisor *supervisor, int pid, int status, u64 now);
/* Does what is due in each session. Returns when to call again, or NEVER. */
u64 supervisor__advance(struct supervisor *supervisor, u64 now);
void supervisor__exit(struct supervisor *supervisor);

#endif /* __PERF_DAEMON_SUPERVISOR_H */
