/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a snapshot recorder and its clients say to each other.
 *
 * The recorder listens on the abstract socket PERFCTL_SOCKET "UID/PID/RANDOM".
 * With --snapshot-group, "/gGID" follows, which tells members that they may ask.
 * Such a name leaves nothing stale and needs no writable folder, and nobody can
 * take it first. Both ends check who the other is with SO_PEERCRED.
 *
 * A connection carries one request: a line with the verb and its arguments. Each
 * line of the answer starts with an answer_tag, and the rest is ready to print,
 * so the two ends need not be of one release.
 */
#ifndef __PERF_SNAPSHOT_IPC_PROTOCOL_H
#define __PERF_SNAPSHOT_IPC_PROTOCOL_H

#include <inttypes.h>
#include <linux/types.h>
/* tools/lib is not on perf's include path. */
#include "../lib/perfctl/recorders.h"

#define REQUEST_MAX	32768

enum answer_tag {
	/* For stdout. */
	ANSWER__OUTPUT		= 'O',
	/* For stderr. */
	ANSWER__MESSAGE		= 'M',
	/* For a terminal, in place of the one before. */
	ANSWER__PROGRESS	= 'P',
	ANSWER__ERROR		= 'E',
	/* The last line. The request failed if there was an error. */
	ANSWER__END		= '.',
};

/*
 * The request "summary" is perf daemon's. Its output is one line with these
 * numbers, in this order and with a space between.
 */
struct queue_summary {
	u64	queued, length, taken, written, refused, write_errors;
};

#define QUEUE_SUMMARY_FORMAT "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64

#endif /* __PERF_SNAPSHOT_IPC_PROTOCOL_H */
