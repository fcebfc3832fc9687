/* SPDX-License-Identifier: GPL-2.0 */
/* What the rest of perf calls in daemon/: the command, and perf snapshot's --session. */
#ifndef __PERF_DAEMON_HOOKS_H
#define __PERF_DAEMON_HOOKS_H

#include <stdbool.h>
#include "common/option-list.h"

int daemon__command(int argc, const char **argv);

struct daemon_choice {
	const char	*session, *config, *base;
};

#define OPT_DAEMON_CHOICE(choice) OPT_LIST(							\
	OPT_STRING(0, "session", &(choice)->session, "name", "the perf daemon session to ask"),	\
	OPT_STRING(0, "config", &(choice)->config, "file", "that daemon's config"),		\
	OPT_STRING(0, "base", &(choice)->base, "dir", "that daemon's base"))

/* If a session was chosen, sets *@pid to its recorder's. False after a message. */
bool daemon__choose_recorder(const struct daemon_choice *choice, int *pid);

#endif /* __PERF_DAEMON_HOOKS_H */
