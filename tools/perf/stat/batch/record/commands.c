// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "stat/batch/record/commands.h"

static struct batch_commands *commands_of(void *channel)
{
	return stat_control__of(channel)->priv;
}

static void queue_batch(struct batch_commands *commands)
{
	struct batch_counters *counters = &commands->counters;

	batch_counters__end(counters);
	if (commands->wants_probe)
		perfctl_speed_probe__update(&commands->probe, counters->time);
	counters->batch.probe_ns = commands->probe.ns;
	batch_collector__push(commands->collector, &counters->batch, counters->counted);
}

/* Unless there is a @problem, reads the counters. Then replies, and returns whether it read. */
static bool mark_boundary(void *channel, const char *problem)
{
	if (!problem && stat_control__of(channel)->stopped)
		problem = CONTROL_IS_STOPPING;
	if (!problem)
		batch_counters__read(&commands_of(channel)->counters);
	control__reply(channel, problem);
	return !problem;
}

static const char *check_event(const struct batch_counters *counters, const char *name)
{
	for (const struct batch_event *event = counters->events; *name && event->evsel; event++) {
		if (!strcmp(event->name, name))
			return NULL;
	}
	return *name ? CONTROL_NO_SUCH_EVENT : NULL;
}

/* As without --batch, it is no error to enable or disable twice. */
static void enable(void *channel, char *name)
{
	struct batch_commands *commands = commands_of(channel);
	struct batch_counters *counters = &commands->counters;

	if (!mark_boundary(channel, check_event(counters, name)))
		return;
	if (!counters->open)
		batch_counters__begin(counters, commands->kind, "");
	batch_counters__switch(counters, name, true);
}

static void disable(void *channel, char *name)
{
	struct batch_commands *commands = commands_of(channel);
	struct batch_counters *counters = &commands->counters;

	if (!counters->open)
		control__reply(channel, check_event(counters, name));
	else if (mark_boundary(channel, check_event(counters, name)) &&
		 !batch_counters__switch(counters, name, false))
		queue_batch(commands);
}

static void next(void *channel, char *arg)
{
	struct batch_commands *commands = commands_of(channel);
	char label[LABEL_MAX + 1];

	if (!mark_boundary(channel, label__parse(arg, label)))
		return;
	if (commands->counters.open)
		queue_batch(commands);
	batch_counters__begin(&commands->counters, commands->kind, label);
	batch_counters__switch(&commands->counters, "", true);
}

static void begin(void *channel, char *arg)
{
	if (commands_of(channel)->counters.open)
		control__reply(channel, "a batch is open; send 'batch end' or 'batch next'");
	else
		next(channel, arg);
}

static const char *parse_items(const char *arg, u64 *items)
{
	char bare[LABEL_MAX + 1];

	errno = 0;
	if (!label__parse(arg, bare) && !bare[strspn(bare, "0123456789")]) {
		*items = strtoull(bare, NULL, 10);
		if (!*bare || !errno)
			return NULL;
	}
	return "the number of items is a whole number from 0 to 18446744073709551615";
}

static void end(void *channel, char *arg)
{
	struct batch_commands *commands = commands_of(channel);
	u64 items = 0;

	if (!mark_boundary(channel, commands->counters.open ? parse_items(arg, &items) :
							  "no batch is open"))
		return;
	commands->counters.batch.items = items;
	queue_batch(commands);
}

static void other_batch(void *channel, char *arg __maybe_unused)
{
	control__reply(channel, "batch takes begin, end or next");
}

static void evlist(void *channel, char *arg)
{
	pthread_mutex_t *lock = &commands_of(channel)->collector->names_lock;

	pthread_mutex_lock(lock);
	control__evlist(channel, arg);
	pthread_mutex_unlock(lock);
}

static void end_incomplete(struct stat_control *control)
{
	struct batch_commands *commands = control->priv;

	if (!commands->counters.open)
		return;
	batch_counters__read(&commands->counters);
	commands->counters.batch.kind = BATCH__INCOMPLETE;
	queue_batch(commands);
}

static const struct control_command table[] = {
	{ "enable",		enable },
	{ "disable",		disable },
	{ "batch begin",	begin },
	{ "batch end",		end },
	{ "batch next",		next },
	{ "batch",		other_batch },
	{ "evlist",		evlist },
	{ "ping",		control__ping },
	{ "stop",		stat_control__stop },
	{}
};

void batch_commands__install(struct batch_commands *commands, struct stat_control *control)
{
	control->commands = table;
	control->wants_speed = true;
	control->stopping = end_incomplete;
	control->priv = commands;
}

static void end_whole(struct stat_control *control)
{
	struct batch_commands *commands = control->priv;

	if (!commands->counters.open)
		return;
	batch_counters__read(&commands->counters);
	queue_batch(commands);
}

void batch_commands__count_whole(struct batch_commands *commands, struct stat_control *control,
				 bool starts_at_exec)
{
	struct batch_counters *counters = &commands->counters;

	if (starts_at_exec)
		counters->time = clock__ns(CLOCK_MONOTONIC);
	else
		batch_counters__read(counters);
	batch_counters__begin(counters, BATCH__COMPLETE, "whole command");
	batch_counters__switch(counters, "", true);
	control->stopping = end_whole;
}
