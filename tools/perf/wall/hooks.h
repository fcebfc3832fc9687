/* SPDX-License-Identifier: GPL-2.0 */
/* What perf.c and perf record call for perf wall; see patches/wall.cocci. */
#ifndef __PERF_WALL_HOOKS_H
#define __PERF_WALL_HOOKS_H

#include "sched/switch-in/hooks.h"

/* The stream id of the records that toggles.c writes. No event has it. */
#define WALL_TOGGLE_STREAM_ID 0

struct wall_toggles {
	/* perf record runs for perf wall record. */
	bool	wanted;
	/* Whether the file has been told anything yet, and what. */
	bool	has_begun, are_on;
};

#define OPT_WALL_TOGGLES(toggles) {								\
	.type = OPTION_BOOLEAN, .long_name = "mark-span", .value = &(toggles)->wanted,		\
	.help = "for perf wall: note when the events are on", .flags = PARSE_OPT_HIDDEN }

int cmd_wall(int argc, const char **argv);
int wall__record(int argc, const char **argv);
/* Call once the target is known. Sets perf wall record's default, unless --call-graph was given. */
int wall__choose_call_graph(const struct wall_toggles *toggles, struct record_opts *opts);
/* Call in each round. Writes a record if the events have come on or gone off, or if it is @last. */
int wall_toggles__update(struct wall_toggles *toggles, struct evlist *evlist, bool last,
			 struct record_writer writer);

#endif /* __PERF_WALL_HOOKS_H */
