/* SPDX-License-Identifier: GPL-2.0 */
/* What perf.c and perf record call for perf wall; see patches/wall.cocci. */
#ifndef __PERF_WALL_RECORD_HOOKS_H
#define __PERF_WALL_RECORD_HOOKS_H

#include "wall/record/options.h"

/* struct record is private to builtin-record.c, so only a macro can read it. */
#define WALL_HOST(rec, user_name) (&(struct wall_host){						\
	.opts = &(rec)->opts, .evlist = (rec)->evlist, .source = &(rec)->source,		\
	.switch_in = &(rec)->switch_in_opts, .user = (user_name), .done = &done,		\
	.switch_output = (rec)->switch_output.set || (rec)->switch_output_event_set })

int cmd_wall(int argc, const char **argv);
/* Call when the options are parsed. Returns 0, or non-zero after a message. */
int wall__prepare_record(const struct wall_host *host);
/* Call in each round. Writes a record if the events have come on or gone off, or if it is @last. */
int wall__note_toggles(struct evlist *evlist, bool last, struct record_writer writer);

#endif /* __PERF_WALL_RECORD_HOOKS_H */
