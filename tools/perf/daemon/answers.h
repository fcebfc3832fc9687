/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The answers to the listing, ping and signal. They may wait for recorders, so they are
 * for a forked child, which has its own copy of the sessions.
 */
#ifndef __PERF_DAEMON_ANSWERS_H
#define __PERF_DAEMON_ANSWERS_H

#include "daemon/protocol.h"
#include "daemon/supervisor.h"

void daemon__answer(const struct supervisor *daemon, struct daemon_request *request, FILE *out);

#endif /* __PERF_DAEMON_ANSWERS_H */
