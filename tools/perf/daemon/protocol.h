/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A connection to BASE/control carries one request, and text in return until the daemon
 * closes it. A distribution's perf finds the same config and socket as we do, so both
 * are as it expects them, and the way a line starts is all that tells a failure.
 */
#ifndef __PERF_DAEMON_PROTOCOL_H
#define __PERF_DAEMON_PROTOCOL_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>

#define DAEMON_FAILED		"failed: "
#define DAEMON_WARNING		"warning: "
#define DAEMON_NO_PING		"FAIL "
#define DAEMON_RESTARTING	"restarting"
#define DAEMON_EVERY_SESSION	"all"
#define DAEMON_NAME_SIZE	64

#define daemon__complain(fmt, ...) fprintf(stderr, DAEMON_FAILED fmt "\n", ##__VA_ARGS__)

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

/* False after a message. */
static inline bool daemon__address(struct sockaddr_un *addr, const char *base)
{
	int room = sizeof(addr->sun_path) - 2, len;

	*addr = (struct sockaddr_un){ .sun_family = AF_UNIX };
	len = snprintf(addr->sun_path, sizeof(addr->sun_path), "%s/control", base);
	if (len > room)
		daemon__complain("the base '%s' is too long for a socket's path, by %d bytes", base,
				 len - room);
	return len <= room;
}

#endif /* __PERF_DAEMON_PROTOCOL_H */
