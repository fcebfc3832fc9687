/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Answers requests, which come from 'perf snapshot' and libperfctl over the socket, and from the
 * control fd. Main thread only; nothing here blocks.
 */
#ifndef __PERF_SNAPSHOT_COMMANDS_H
#define __PERF_SNAPSHOT_COMMANDS_H

#include "snapshot/listing.h"

struct commands {
	struct takes		*takes;
	struct dumper		*dumper;
	/* The caller fills it in. */
	struct listing		listing;
	struct ipc_server	server;
	struct control_channel	control;
	/* Some event has been disabled over the control fd, so tasks may have gone unseen. */
	bool			was_disabled;
};

/* These two return 0 or a negative errno. The first takes the control fd from the evlist. */
int commands__init(struct commands *commands, struct takes *takes, struct dumper *dumper,
		   const struct snapshot_host *host, struct loop *loop);
int commands__listen(struct commands *commands, struct loop *loop, unsigned int max_clients);
/* It does nothing to a zeroed struct. */
void commands__exit(struct commands *commands);

#endif /* __PERF_SNAPSHOT_COMMANDS_H */
