// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>
#include "common/text.h"
#include "util/evlist.h"
#include "util/parse-events.h"
#include "wall/record/options.h"

struct wall_opts wall_opts;

/* The event is added at once, as -G needs one before it. */
int wall__parse_wall(const struct option *option, const char *text __maybe_unused, int unset)
{
	struct evlist *evlist = *(struct evlist **)option->value;

	if (wall_opts.clock || unset)
		return unset && wall_opts.clock ? -1 : 0;
	if (parse_event(evlist, "cpu-clock"))
		return -1;
	wall_opts.clock = evlist__last(evlist);
	return 0;
}

/* The parent cannot ask for this signal: the exec of a perf that has capabilities clears it. */
int wall__parse_companion(const struct option *option __maybe_unused, const char *text,
			  int unset __maybe_unused)
{
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (getppid() != strtol(text, NULL, 10))
		exit(EXIT_FAILURE);
	return 0;
}

int wall__parse_stacks(const struct option *option __maybe_unused, const char *text, int unset)
{
	static const char *const names[] = { "sampled", "every" };
	int choice = unset ? 0 : text__choice(text, names, ARRAY_SIZE(names));

	if (choice < 0)
		fprintf(stderr, "--stacks takes sampled or every, not '%s'\n", text);
	wall_opts.has_stacks = true;
	wall_opts.takes_every_stack = choice > 0;
	return min(choice, 0);
}
