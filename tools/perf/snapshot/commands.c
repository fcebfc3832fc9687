// SPDX-License-Identifier: GPL-2.0
/* What the recorder does for a request, from its socket or from its control fd. */
#include <errno.h>
#include <inttypes.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include "snapshot/recorder.h"

#define SEPARATORS " \t\r,"

struct error_text {
	char	s[512];
};

struct id_list {
	u64		*ids;
	unsigned int	nr;
};

static struct snapshot *take(struct snapshot_recorder *recorder, const char *trigger,
			     const char *text, struct error_text *error)
{
	char label[LABEL_MAX + 1];
	const char *reason = label__parse(text, label);
	struct snapshot *snap;

	if (reason) {
		strlcpy(error->s, reason, sizeof(error->s));
		return NULL;
	}
	snap = recorder__take(recorder, trigger, label, &reason);
	if (!snap)
		scnprintf(error->s, sizeof(error->s), "no snapshot taken: %s%s", reason,
			  recorder->stopping ? "" : "; dump or drop some");
	return snap;
}

/* All or nothing: every id must be queued. The caller frees list->ids either way. */
static bool parse_ids(struct snapshot_queue *queue, char *text, struct id_list *list,
		      struct error_text *error)
{
	char *rest, *end;

	*list = (struct id_list){ .ids = calloc(strlen(text) / 2 + 1, sizeof(u64)) };
	if (!list->ids) {
		strlcpy(error->s, "out of memory", sizeof(error->s));
		return false;
	}
	for (char *word = strtok_r(text, SEPARATORS, &rest); word;
	     word = strtok_r(NULL, SEPARATORS, &rest)) {
		u64 id = strtoull(word, &end, 10);

		if (!isdigit(*word) || *end || !queue__find(queue, id)) {
			scnprintf(error->s, sizeof(error->s),
				  "no snapshot has the id '%.32s'; 'perf snapshot list' shows them",
				  word);
			return false;
		}
		list->ids[list->nr++] = id;
	}
	return true;
}

/* True if @request now waits. If not, there is an @error, or nothing to write. */
static bool dump(struct snapshot_recorder *recorder, char *text, struct dump_request *request,
		 struct error_text *error)
{
	struct id_list list;
	bool waits = parse_ids(&recorder->queue, text, &list, error) && recorder->queue.length;

	if (waits && writer__request(&recorder->writer, request, list.ids, list.nr)) {
		strlcpy(error->s, "out of memory", sizeof(error->s));
		waits = false;
	}
	free(list.ids);
	return waits;
}

static void drop(struct snapshot_recorder *recorder, char *text, struct error_text *error)
{
	struct snapshot_queue *queue = &recorder->queue;
	struct id_list list;

	if (parse_ids(queue, text, &list, error) && !list.nr)
		strlcpy(error->s, "no ids given; 'perf snapshot list' shows them",
			sizeof(error->s));

	for (unsigned int i = 0; i < list.nr && !*error->s; i++) {
		struct snapshot *snap = queue__find(queue, list.ids[i]);

		if (snap->writing || snap->wanted)
			scnprintf(error->s, sizeof(error->s),
				  "snapshot %" PRIu64 " is being dumped; remove its file later",
				  snap->id);
	}
	for (unsigned int i = 0; i < list.nr && !*error->s; i++) {
		struct snapshot *snap = queue__find(queue, list.ids[i]);

		/* Gone if it was named twice. */
		if (snap) {
			queue__remove(queue, snap);
			recorder->nr_dropped++;
		}
	}
	free(list.ids);
}

static void client_dump_result(struct dump_request *request, const char *path, const char *error,
			       const char *warning)
{
	struct client *client = container_of(request, struct client, dump);

	client__say(client, path ? ANSWER__OUTPUT : ANSWER__ERROR, "%s", path ?: error);
	if (warning)
		client__say(client, ANSWER__MESSAGE, "%s", warning);
	client__send_soon(client);
}

static void client_dump_done(struct dump_request *request)
{
	client__end(container_of(request, struct client, dump));
}

void recorder__serve(struct server *server, struct client *client, char *line)
{
	struct snapshot_recorder *recorder = container_of(server, struct snapshot_recorder, server);
	const char *verb = strsep(&line, " ");
	char none[] = "", *args = line ?: none;
	struct error_text error = {};

	if (!strcmp(verb, "take")) {
		struct snapshot *snap = take(recorder, "command", args, &error);

		if (snap)
			client__say(client, ANSWER__OUTPUT, "%" PRIu64, snap->id);
	} else if (!strcmp(verb, PERFCTL_VERB)) {
		char label[LABEL_MAX + 1];

		label__mend(args, label);
		recorder__take_unanswered(recorder, "perfctl", label);
	} else if (!strcmp(verb, "dump")) {
		client->dump.result = client_dump_result;
		client->dump.done = client_dump_done;
		if (dump(recorder, args, &client->dump, &error))
			return;
		if (!*error.s)
			client__say(client, ANSWER__MESSAGE, "the queue is empty");
	} else if (!strcmp(verb, "drop")) {
		drop(recorder, args, &error);
	} else if (!strcmp(verb, "list")) {
		recorder__list(recorder, client, !strcmp(args, "-j"));
	} else if (!strcmp(verb, "status")) {
		recorder__status(recorder, client, !strcmp(args, "-j"));
	} else {
		strlcpy(error.s, "the recorder does not know that request", sizeof(error.s));
	}

	if (*error.s)
		client__say(client, ANSWER__ERROR, "%s", error.s);
	client__end(client);
}

static struct snapshot_recorder *recorder_of(struct control_channel *channel)
{
	return container_of(channel, struct snapshot_recorder, control);
}

static void control_snapshot(void *channel, char *arg)
{
	struct error_text error;
	bool taken = take(recorder_of(channel), "control", arg, &error);

	control__reply(channel, taken ? NULL : error.s);
}

struct control_dump {
	struct dump_request	request;
	struct control_channel	*channel;
	struct control_reply	*reply;
	struct error_text	error;
};

static void control_dump_result(struct dump_request *request, const char *path __maybe_unused,
				const char *error, const char *warning __maybe_unused)
{
	struct control_dump *waiter = container_of(request, struct control_dump, request);

	if (error && !*waiter->error.s)
		strlcpy(waiter->error.s, error, sizeof(waiter->error.s));
}

static void control_dump_done(struct dump_request *request)
{
	struct control_dump *waiter = container_of(request, struct control_dump, request);

	control__resolve(waiter->channel, waiter->reply, *waiter->error.s ? waiter->error.s : NULL);
	free(waiter);
}

/* The ack comes when the files are durable. Later commands run meanwhile. */
static void control_dump(void *channel, char *arg)
{
	struct control_dump *waiter = calloc(1, sizeof(*waiter));

	if (!waiter) {
		control__reply(channel, "out of memory");
		return;
	}
	waiter->request.result = control_dump_result;
	waiter->request.done = control_dump_done;
	waiter->channel = channel;
	waiter->reply = control__defer(channel);
	if (!dump(recorder_of(channel), arg, &waiter->request, &waiter->error))
		control_dump_done(&waiter->request);
}

static void control_enable(void *channel, char *arg)
{
	struct snapshot_recorder *recorder = recorder_of(channel);

	if (recorder->stopping) {
		control__reply(channel, "the recorder is exiting");
		return;
	}
	/* Tasks were not followed while the events were off. */
	if (recorder->was_disabled)
		task_table__doubt(&recorder->tasks);
	recorder->was_disabled &= !!*arg;
	control__enable(channel, arg);
}

static void control_disable(void *channel, char *arg)
{
	recorder_of(channel)->was_disabled = true;
	control__disable(channel, arg);
}

static void control_stop(void *channel, char *arg)
{
	recorder_of(channel)->stop_asked |= !*arg;
	control__reply(channel, *arg ? CONTROL_STOP_ARGUMENT : NULL);
}

const struct control_command recorder__control_commands[] = {
	{ "snapshot",	control_snapshot },
	{ "dump",	control_dump },
	{ "enable",	control_enable },
	{ "disable",	control_disable },
	{ "evlist",	control__evlist },
	{ "ping",	control__ping },
	{ "stop",	control_stop },
	{ NULL,		NULL },
};
