/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the daemon and its clients say to each other. A connection to BASE/control carries
 * one request, and text in return until the daemon closes it. A distribution's perf finds
 * the same config and socket as we do, so the request has upstream's layout, and only the
 * start of a line can tell of a failure.
 */
#ifndef __PERF_DAEMON_PROTOCOL_H
#define __PERF_DAEMON_PROTOCOL_H

#include <sys/socket.h>
#include <sys/un.h>
#include "util/debug.h"

#define DAEMON_FAILED		"failed: "
#define DAEMON_WARNING		"warning: "
#define DAEMON_NO_PING		"FAIL "
#define DAEMON_RESTARTING	"restarting"
#define DAEMON_JUST_ENDED	"has just ended"
#define DAEMON_EVERY_SESSION	"all"
#define DAEMON_NAME_SIZE	64

enum daemon_verb { DAEMON__LIST, DAEMON__SIGNAL, DAEMON__STOP, DAEMON__PING };

struct daemon_request {
	int	verb;
	union {
		struct {
			int	verbose;
			char	separator;
		} list;
		struct {
			int	number;
			char	session[DAEMON_NAME_SIZE];
		} signal;
		struct {
			char	session[DAEMON_NAME_SIZE];
		} ping;
	};
};

/* Fills in the address of the socket in @base. False after a message. */
static inline bool daemon__address(struct sockaddr_un *addr, const char *base)
{
	int room = sizeof(addr->sun_path) - 2, len;

	*addr = (struct sockaddr_un){ .sun_family = AF_UNIX };
	len = snprintf(addr->sun_path, sizeof(addr->sun_path), "%s/control", base);
	if (len > room)
		pr_err(DAEMON_FAILED
		       "the base '%s' is too long for a socket's path, by %d bytes\n", base,
		       len - room);
	return len <= room;
}

#endif /* __PERF_DAEMON_PROTOCOL_H */
