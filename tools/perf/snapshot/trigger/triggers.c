// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include "common/compat.h"
#include "common/log.h"
#include "common/text.h"
#include "common/units.h"
#include "snapshot/trigger/event-trigger.h"
#include "snapshot/trigger/pressure.h"
#include "snapshot/trigger/triggers.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"

#define BY_PRESSURE	"pressure"
#define IO_LABEL	"io-pressure"
#define DEFAULT_INTERVAL (60ULL * NSEC_PER_SEC)
/* The kernel may report a stall two of its windows late. */
#define OWN_IO_DELAY	(4ULL * NSEC_PER_SEC)
/* How long a trigger rests after a refused take, in place of its interval. */
#define AFTER_REFUSAL	(200ULL * NSEC_PER_MSEC)

/* It is either a pressure trigger, with an open descriptor, or an event trigger, with an evlist. */
struct snapshot_trigger {
	struct triggers		*triggers;
	struct take		take;
	struct pressure_trigger	pressure;
	u64			nr_stalls;
	/* It takes nothing before this time. 0 once that has passed. */
	u64			quiet_until;
	struct event_trigger	event;
};

#define triggers__for_each(triggers, trigger) \
	for ((trigger) = (triggers)->all; (trigger) < (triggers)->all + (triggers)->nr; (trigger)++)

static void set_quiet_until(struct snapshot_trigger *trigger, u64 time)
{
	trigger->quiet_until = time;
	if (trigger->event.evlist)
		event_trigger__mute(&trigger->event, time);
}

static void fire(struct snapshot_trigger *trigger, u64 now)
{
	struct triggers *triggers = trigger->triggers;
	u64 wait;

	if (now < trigger->quiet_until || !evlist__enabled(triggers->recorded))
		return;
	triggers->nr_takes++;
	wait = triggers->take(triggers, &trigger->take) ? triggers->min_interval : AFTER_REFUSAL;
	if (wait)
		set_quiet_until(trigger, now + wait);
}

static void on_pressure(struct watch *watch, u32 events)
{
	struct snapshot_trigger *trigger = container_of(watch, struct snapshot_trigger,
							pressure.watch);
	enum pressure_resource resource = trigger->pressure.limit.resource;
	struct triggers *triggers = trigger->triggers;
	u64 now = clock__ns(triggers->clock);

	if (events & EPOLLERR) {
		pressure_trigger__removed(&trigger->pressure);
		return;
	}
	if (!pressure_trigger__confirm(&trigger->pressure) || !evlist__enabled(triggers->recorded))
		return;

	trigger->nr_stalls++;
	if (resource == PRESSURE__CPU)
		triggers->starved_at = now;
	if (resource != PRESSURE__IO || now >= triggers->own_io_until)
		fire(trigger, now);
}

static void on_hits(struct reopener *reopener)
{
	struct snapshot_trigger *trigger = container_of(reopener, struct snapshot_trigger,
							event.reopener);

	if (event_trigger__read(&trigger->event))
		fire(trigger, clock__ns(trigger->triggers->clock));
}

static void on_event(struct evlist_watch *watch, int index __maybe_unused,
		     bool hung_up __maybe_unused)
{
	on_hits(&container_of(watch, struct event_trigger, watch)->reopener);
}

static struct units_text percent_of(const struct pressure_limit *limit)
{
	return limit->share % 100 ? units__decimal(limit->share, 2) :
				    units__decimal(limit->share / 100, 0);
}

static int arm_pressure(struct snapshot_trigger *trigger, const struct pressure_limit *limit)
{
	const char *name = pressure_names[limit->resource], *cgroup, *last;
	struct take *take = &trigger->take;
	int err;

	trigger->pressure.watch.ready = on_pressure;
	trigger->pressure.name = take->cause;
	err = pressure_trigger__open(&trigger->pressure, limit, trigger->triggers->loop);
	trigger->triggers->pressure_window = (u64)trigger->pressure.window * NSEC_PER_USEC;

	cgroup = trigger->pressure.cgroup ?: "";
	scnprintf(take->cause, sizeof(take->cause), "%s:%s%s%s", name, percent_of(limit).s,
		  *cgroup ? "@" : "", cgroup);
	text__tame(take->cause);
	/* A label is short, and goes into the file's name. */
	last = basename(cgroup);
	scnprintf(take->label, sizeof(take->label), "%s-pressure%s%s", name, *last ? "@" : "",
		  last);
	text__tame(take->label);
	take->trigger = BY_PRESSURE;
	return err;
}

static int arm_event(struct snapshot_trigger *trigger, const struct event_opt *event,
		     struct record_opts *opts)
{
	struct triggers *triggers = trigger->triggers;
	const char *filter = evlist__last(event->evlist)->filter;
	struct take *take = &trigger->take;
	int err;

	scnprintf(take->cause, sizeof(take->cause), "%s%s%s", event->name, filter ? " if " : "",
		  filter ?: "");
	text__tame(take->cause);
	strlcpy(take->label, event->name, sizeof(take->label));
	text__tame(take->label);
	take->trigger = "event";

	trigger->event.reopener.readable = on_hits;
	trigger->event.reopener.loop = triggers->loop;
	trigger->event.watch.ready = on_event;
	err = event_trigger__open(&trigger->event, event, opts,
				  evlist__workload_pid(triggers->recorded));
	if (err)
		return err;
	list_add_tail(&trigger->event.reopener.node, &triggers->coverage->reopeners);
	err = evlist_watch__start(&trigger->event.watch, event->evlist, triggers->loop);
	if (err)
		pr_err("Cannot wait for the trigger %s: %s\n", take->cause, strerror(-err));
	return err;
}

static struct snapshot_trigger *add(struct triggers *triggers)
{
	struct snapshot_trigger *trigger = &triggers->all[triggers->nr++];

	trigger->triggers = triggers;
	trigger->pressure.watch.fd = -1;
	return trigger;
}

int triggers__arm(struct triggers *triggers, const struct trigger_opts *opts,
		  struct record_opts *record_opts)
{
	int err = 0;

	triggers->enabled = !record_opts->target.initial_delay;
	/* perf does not set this when it is an exec that enables the events. */
	evlist__set_enabled(triggers->recorded, triggers->enabled);
	triggers->min_interval = opts->min_interval_set ? opts->min_interval : DEFAULT_INTERVAL;
	if (!opts->nr_pressures && !opts->nr_events)
		return 0;
	triggers->all = calloc(opts->nr_pressures + opts->nr_events, sizeof(*triggers->all));
	if (!triggers->all)
		return -ENOMEM;

	for (unsigned int i = 0; i < opts->nr_events && !err; i++)
		err = arm_event(add(triggers), &opts->events[i], record_opts);
	for (unsigned int i = 0; i < opts->nr_pressures && !err; i++)
		err = arm_pressure(add(triggers), &opts->pressures[i]);
	return err;
}

void triggers__announce(const struct triggers *triggers)
{
	struct snapshot_trigger *trigger;

	triggers__for_each(triggers, trigger) {
		const char *cause = trigger->take.cause, *cgroup = strchrnul(cause, '@');

		if (trigger->event.evlist)
			log__info("Takes on %s", cause);
		else
			log__info("Takes on pressure of %.*s%% within %s%s%s",
				  (int)(cgroup - cause), cause,
				  units__duration(triggers->pressure_window).s,
				  *cgroup ? " in the cgroup " : "", cgroup + !!*cgroup);
		pressure_trigger__log_wait(&trigger->pressure);
	}
}

void triggers__set_enabled(struct triggers *triggers, bool enabled)
{
	struct snapshot_trigger *trigger;

	if (triggers->enabled == enabled)
		return;
	triggers->enabled = enabled;
	triggers__for_each(triggers, trigger) {
		if (trigger->event.evlist && enabled)
			evlist__enable(trigger->event.evlist);
		else if (trigger->event.evlist)
			evlist__disable(trigger->event.evlist);
	}
}

void triggers__disarm(struct triggers *triggers)
{
	struct snapshot_trigger *trigger;

	triggers__for_each(triggers, trigger) {
		pressure_trigger__close(&trigger->pressure);
		evlist_watch__stop(&trigger->event.watch);
	}
	triggers__set_enabled(triggers, false);
}

void triggers__exit(struct triggers *triggers)
{
	struct snapshot_trigger *trigger;

	triggers__for_each(triggers, trigger) {
		pressure_trigger__close(&trigger->pressure);
		evlist_watch__exit(&trigger->event.watch);
		reopener__exit(&trigger->event.reopener);
	}
	free(triggers->all);
}

u64 triggers__advance(struct triggers *triggers, const struct snapshot *writing, u64 now)
{
	struct snapshot_trigger *trigger;
	u64 due = NEVER;

	/* On a slow disk, each such snapshot's dump would set off the next, for ever. */
	if (writing && !strcmp(writing->take.trigger, BY_PRESSURE) &&
	    strstarts(writing->take.label, IO_LABEL))
		triggers->own_io_until = now + OWN_IO_DELAY;

	triggers__set_enabled(triggers, evlist__enabled(triggers->recorded));
	triggers__for_each(triggers, trigger) {
		pressure_trigger__poll(&trigger->pressure, now);
		if (trigger->quiet_until > now)
			due = min(due, trigger->quiet_until);
		else if (trigger->quiet_until)
			set_quiet_until(trigger, 0);
	}
	return due;
}

u64 triggers__nr_suppressed(const struct triggers *triggers)
{
	struct snapshot_trigger *trigger;
	u64 total = 0;

	triggers__for_each(triggers, trigger)
		total += trigger->event.evlist ? event_trigger__nr_hits(&trigger->event) :
						 trigger->nr_stalls;
	return total - triggers->nr_takes;
}

unsigned int triggers__nr_waiting(const struct triggers *triggers)
{
	struct snapshot_trigger *trigger;
	unsigned int nr = 0;

	triggers__for_each(triggers, trigger)
		nr += !!trigger->pressure.err;
	return nr;
}
