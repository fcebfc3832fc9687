/* SPDX-License-Identifier: GPL-2.0 */
/* The client's end of the daemon's socket. These block, and return the command's exit status. */
#ifndef __PERF_DAEMON_CLIENT_H
#define __PERF_DAEMON_CLIENT_H

#include "daemon/protocol.h"

/* Prints the answer. */
int daemon_client__ask(const char *base, const struct daemon_request *request);
/* Returns when each session is up or has failed, and warns of the latter. */
int daemon_client__await_sessions(const char *base);

#endif /* __PERF_DAEMON_CLIENT_H */
