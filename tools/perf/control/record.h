/* SPDX-License-Identifier: GPL-2.0 */
/* perf record's control fd; see patches/control.cocci. The snapshot queue has its own loop. */
#ifndef __PERF_CONTROL_RECORD_H
#define __PERF_CONTROL_RECORD_H

#include "control/channel.h"

struct fdarray;
struct record;

struct record_control {
	struct record		*rec;
	void			(*snapshot)(struct record *rec);
	volatile int		*done;

	struct control_channel	channel;
	/* The main thread's descriptors, and our two places in them. NULL without --control. */
	struct fdarray		*fds;
	int			in, out;
};

int record_control__start(struct record_control *control, struct evlist *evlist,
			  struct fdarray *fds);
/* Call between the poll and the filtering of what hung up. */
void record_control__process(struct record_control *control);
void record_control__exit(struct record_control *control);

#endif /* __PERF_CONTROL_RECORD_H */
