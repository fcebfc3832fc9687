/* SPDX-License-Identifier: GPL-2.0 */
/* What perf calls; see patches/wall.cocci. */
#ifndef __PERF_WALL_HOOKS_H
#define __PERF_WALL_HOOKS_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <subcmd/parse-options.h>

struct evlist;
struct record_opts;

/* In place of a THROTTLE or UNTHROTTLE record's stream id. */
#define WALL_TOGGLE_STREAM_ID 0

struct wall_toggles {
	bool	wanted, has_begun, are_on;
};

#define OPT_WALL_TOGGLES(toggles) {									\
	.type = OPTION_BOOLEAN, .long_name = "mark-span", .value = &(toggles)->wanted,		\
	.help = "for perf wall: note when the events are on", .flags = PARSE_OPT_HIDDEN }

int cmd_wall(int argc, const char **argv);
int wall__record(int argc, const char **argv);
/* Under perf wall record, once the target is known, unless --call-graph has said. */
int wall__choose_call_graph(const struct wall_toggles *toggles, struct record_opts *opts);
/* Writes a mark if the events have come on or gone off, as they do the @last time. */
int wall_toggles__update(struct wall_toggles *toggles, struct evlist *evlist, bool last,
			 int (*write)(void *ctx, void *record, size_t size), void *ctx);

#endif /* __PERF_WALL_HOOKS_H */
