// SPDX-License-Identifier: GPL-2.0
/* The control commands that act on the event list. */
#include <stdio.h>
#include <string.h>
#include "control/channel.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/evsel_fprintf.h"

bool control__toggle(struct control_channel *channel, char *name, bool on)
{
	struct evlist *evlist = channel->evlist;

	if (*name && !evlist__find_evsel_by_str(evlist, name)) {
		control__reply(channel, CONTROL_NO_SUCH_EVENT);
		return false;
	}

	if (*name) {
		(on ? evlist__enable_evsel : evlist__disable_evsel)(evlist, name);
		pr_info("Event %s %sabled\n", name, on ? "en" : "dis");
	} else {
		(on ? evlist__enable : evlist__disable)(evlist);
		pr_info("%s", on ? EVLIST_ENABLED_MSG : EVLIST_DISABLED_MSG);
	}
	control__reply(channel, NULL);
	return true;
}

void control__enable(void *channel, char *arg)
{
	control__toggle(channel, arg, true);
}

void control__disable(void *channel, char *arg)
{
	control__toggle(channel, arg, false);
}

void control__evlist(void *ctx, char *arg)
{
	struct control_channel *channel = ctx;
	struct perf_attr_details details = {
		.verbose	= !strcmp(arg, "-v"),
		.event_group	= !strcmp(arg, "-g"),
		.freq		= !strcmp(arg, "-F"),
	};
	struct evsel *evsel;

	if (*arg && !details.verbose && !details.event_group && !details.freq) {
		control__reply(channel, "evlist takes -v, -g or -F");
		return;
	}
	evlist__for_each_entry(channel->evlist, evsel)
		evsel__fprintf(evsel, &details, stderr);
	control__reply(channel, NULL);
}

void control__ping(void *channel, char *arg __maybe_unused)
{
	control__reply(channel, NULL);
}
