/* SPDX-License-Identifier: GPL-2.0 */
/* perf record's options --wall, --stacks and --tree. */
#ifndef __PERF_WALL_RECORD_OPTIONS_H
#define __PERF_WALL_RECORD_OPTIONS_H

#include "common/companion-option.h"
#include "sched/switch-in/hooks.h"

struct wall_opts {
	/* The event of CPU samples. It is NULL without --wall. */
	struct evsel	*clock;
	bool		has_stacks, takes_every_stack, tree;
	/* The recording uses perf events, and so needs notes of when those are on. */
	bool		notes_toggles;
};

extern struct wall_opts wall_opts;

/* The parts of perf record that --wall works with. */
struct wall_host {
	struct record_opts	*opts;
	struct evlist		*evlist;
	struct record_source	**source;
	struct switch_in_opts	*switch_in;
	/* Of -u. */
	const char		**user;
	bool			switch_output;
	/* Setting it ends the recording. */
	volatile int		*done;
};

int wall__parse_wall(const struct option *option, const char *text, int unset);
int wall__parse_stacks(const struct option *option, const char *text, int unset);
int wall__parse_companion(const struct option *option, const char *text, int unset);

#define OPT_WALL_DETAILS() OPT_LIST(								\
	OPT_BOOLEAN(0, "tree", &wall_opts.tree, "with -p: also the existing descendants"),	\
	OPT_CALLBACK(0, "stacks", NULL, "sampled|every", "which waits get a stack",		\
		     wall__parse_stacks))

#define OPT_WALL(evlist) OPT_LIST(								\
	OPT_CALLBACK_NOOPT(0, "wall", evlist, NULL, "record what perf wall needs",		\
			   wall__parse_wall),							\
	{ .type = OPTION_CALLBACK, .long_name = COMPANION_OPTION, .argh = "pid:id",		\
	  .help = "end with that parent", .callback = wall__parse_companion,			\
	  .flags = PARSE_OPT_HIDDEN | PARSE_OPT_NONEG },					\
	OPT_WALL_DETAILS())

#endif /* __PERF_WALL_RECORD_OPTIONS_H */
