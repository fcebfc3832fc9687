// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include "common/array.h"
#include "common/compat.h"
#include "common/text.h"
#include "export/samples/events.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/strbuf.h"
#include "wall/format.h"

/* The name may lack the event's modifiers, its terms, or its PMU or subsystem. */
static bool has_name(struct evsel *evsel, const char *name)
{
	const char *full = evsel__name(evsel);

	for (const char *at = full; *name && (at = strstr(at, name)); at++) {
		if ((at == full || strchr(":/", at[-1])) && strchr(":/,", at[strlen(name)]))
			return true;
	}
	return false;
}

struct event_state *chosen_events__state(struct chosen_events *events, struct evsel *evsel)
{
	size_t idx = evsel->core.idx;
	struct event_state *state;

	if (!array__make_room(&events->states, &events->capacity, idx))
		return NULL;
	state = &events->states[idx];
	if (!state->is_known)
		state->is_chosen = events->name ? has_name(evsel, events->name) :
						  cpu_time__counts(&events->meter, evsel);
	state->is_known = true;
	return state;
}

/* Their periods are not what a reader would take them for: only perf wall's reader knows them. */
static bool is_of_wall(struct evsel *evsel)
{
	return evsel__name_is(evsel, WALL_WAIT_EVENT) || evsel__name_is(evsel, WALL_WAKER_EVENT) ||
	       evsel__name_is(evsel, WALL_SCHEDULE_EVENT);
}

/* Prints @start and the events; or if @has_counts, those with samples that were not chosen. */
static void list_events(struct chosen_events *events, const char *start, bool has_counts)
{
	struct strbuf list = STRBUF_INIT;
	struct evsel *evsel;

	evlist__for_each_entry(events->evlist, evsel) {
		const struct event_state *state = chosen_events__state(events, evsel);

		if (!state || evsel__is_dummy_event(evsel) || is_of_wall(evsel) ||
		    (has_counts && (state->is_chosen || !state->nr_samples)))
			continue;
		strbuf_addf(&list, "%s%s", list.len ? ", " : "", evsel__name(evsel));
		if (has_counts)
			strbuf_addf(&list, " (%" PRIu64 ")", state->nr_samples);
	}
	if (list.len) {
		text__tame(list.buf);
		pr_err("%s %s.\n", start, list.buf);
	}
	strbuf_release(&list);
}

static int choose_first(struct chosen_events *events)
{
	struct evsel *evsel;

	evlist__for_each_entry(events->evlist, evsel) {
		if (evsel__is_dummy_event(evsel))
			continue;
		events->name = evsel__name(evsel);
		pr_err("This file has no samples of CPU time, so the weights are the counts of its first event.\n");
		return 0;
	}
	pr_err("This file has no event that takes samples. Record with -e cpu-clock or -e cycles.\n");
	return -ENOENT;
}

int chosen_events__init(struct chosen_events *events, struct evlist *evlist, bool needs_time)
{
	bool has_timer = cpu_time__init(&events->meter, evlist);
	struct evsel *evsel;

	events->evlist = evlist;
	if (!events->name && (has_timer || !needs_time))
		return has_timer ? 0 : choose_first(events);
	evlist__for_each_entry(evlist, evsel) {
		if (events->name && has_name(evsel, events->name))
			return 0;
	}
	if (events->name)
		pr_err("This file has no event '%s'.\n", events->name);
	else
		pr_err("This file cannot give CPU time: none of its events is a clock or counts cycles.\n"
		       "Record with -e cpu-clock or -e cycles, or weigh by an event's counts.\n");
	list_events(events, "--event can choose from:", false);
	return -EINVAL;
}

void chosen_events__exit(struct chosen_events *events)
{
	free(events->states);
}

int chosen_events__conclude(struct chosen_events *events)
{
	u64 nr_chosen = 0, nr_taken = 0;

	for (size_t i = 0; i < events->capacity; i++) {
		nr_chosen += events->states[i].is_chosen ? events->states[i].nr_samples : 0;
		nr_taken += events->states[i].nr_taken;
	}
	if (!nr_chosen)
		pr_err("This file has no samples of %s.\n",
		       events->name ? "that event" : "CPU time");
	else if (!nr_taken)
		pr_err("No thread has a sample in what is selected.\n");
	list_events(events, "--event can export the samples that are left out:", true);
	if (evlist__find_evsel_by_str(events->evlist, WALL_WAIT_EVENT))
		pr_err("The time that threads waited is left out; --weight=wall has it.\n");
	return nr_taken ? 0 : -ENOENT;
}
