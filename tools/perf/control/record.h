/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record's control fd, served from its own poll() loop in the main thread; see
 * patches/control.cocci. The snapshot queue has another loop, and does not use this.
 */
#ifndef __PERF_CONTROL_RECORD_H
#define __PERF_CONTROL_RECORD_H

#include "control/channel.h"

struct fdarray;
struct record;

struct record_control {
	/* The caller sets these three, for the commands "snapshot" and "stop". */
	struct record		*rec;
	void			(*snapshot)(struct record *rec);
	volatile int		*done;

	struct control_channel	channel;
	/* The main thread's descriptors, and our two places in them. NULL without --control. */
	struct fdarray		*fds;
	int			in, out;
};

/* @fds has the control fd already. Returns 0 or a negative errno. */
int record_control__start(struct record_control *control, struct evlist *evlist,
			  struct fdarray *fds);
/* Call after the poll(), and before the descriptors that hung up are filtered out. */
void record_control__process(struct record_control *control);
void record_control__exit(struct record_control *control);

#endif /* __PERF_CONTROL_RECORD_H */
