// SPDX-License-Identifier: GPL-2.0
/* What the recorder does for a request, from its socket or from its control fd. */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include "common/clock.h"
#include "common/units.h"
#include "snapshot/recorder.h"

/* Whatever --snapshot-min-interval says. */
#define MIN_GROUP_INTERVAL NSEC_PER_SEC

/* Members have an interval of their own, so that they hold off no trigger. */
static u64 group_interval(const struct snapshot_recorder *recorder)
{
	return max_t(u64, recorder->triggers.min_interval, MIN_GROUP_INTERVAL);
}

static bool is_too_soon(struct snapshot_recorder *recorder, struct error_text *error)
{
	u64 now = clock__ns(recorder->clock);

	if (now >= recorder->group_wait_until)
		return false;
	recorder->nr_group_too_soon++;
	scnprintf(error->s, sizeof(error->s),
		  "no snapshot taken: the group may take one every %s; try again in %s",
		  units__duration(group_interval(recorder)).s,
		  units__duration(recorder->group_wait_until - now).s);
	return true;
}

/* Returns the id, or 0 with an @error. */
static u64 take_now(struct snapshot_recorder *recorder, const struct take *take,
		    struct error_text *error)
{
	struct snapshot *snap;
	const char *reason;

	if (take->by_group && is_too_soon(recorder, error))
		return 0;
	snap = recorder__take(recorder, take, &reason);
	if (snap && take->by_group)
		recorder->group_wait_until = snap->time + group_interval(recorder);
	if (snap)
		return snap->id;
	scnprintf(error->s, sizeof(error->s), "no snapshot taken: %s%s", reason,
		  recorder->stopping ? "" :
		  take->by_group ? "; its owner has to dump or drop some" : "; dump or drop some");
	return 0;
}

static void serve_take(struct snapshot_recorder *recorder, struct client *client,
		       struct request *request)
{
	bool unanswered = request->verb == REQUEST__NOTIFY;
	struct take take = {
		.trigger = unanswered ? "perfctl" : "command", .by_group = client->is_member,
	};
	u64 id;

	strlcpy(take.label, request->label, sizeof(take.label));
	if (take.by_group)
		scnprintf(take.cause, sizeof(take.cause), "uid %u pid %d", client->socket.peer.uid,
			  client->socket.peer.pid);

	/* A member gets no line into the recorder's log. */
	if (unanswered && !take.by_group) {
		recorder__take_unanswered(recorder, &take);
		return;
	}
	id = take_now(recorder, &take, &request->error);
	if (id)
		client__say(client, ANSWER__OUTPUT, "%" PRIu64, id);
}

static bool all_queued(struct snapshot_queue *queue, const struct id_list *list,
		       struct error_text *error)
{
	for (unsigned int i = 0; i < list->nr; i++) {
		if (snapshot_queue__find(queue, list->ids[i]))
			continue;
		scnprintf(error->s, sizeof(error->s),
			  "no snapshot has the id '%" PRIu64 "'; 'perf snapshot list' shows them",
			  list->ids[i]);
		return false;
	}
	return true;
}

/* True if @request now waits. If not, there is an @error, or nothing to write. */
static bool dump(struct snapshot_recorder *recorder, const struct id_list *list,
		 struct dump_request *request, struct error_text *error)
{
	if (!all_queued(&recorder->queue, list, error) || !recorder->queue.length)
		return false;
	if (!dumper__request(&recorder->dumper, request, list->ids, list->nr))
		return true;
	strlcpy(error->s, "out of memory", sizeof(error->s));
	return false;
}

/* All or nothing. */
static void drop(struct snapshot_recorder *recorder, const struct id_list *list,
		 struct error_text *error)
{
	struct snapshot_queue *queue = &recorder->queue;

	if (all_queued(queue, list, error) && !list->nr)
		strlcpy(error->s, "no ids given; 'perf snapshot list' shows them",
			sizeof(error->s));

	for (unsigned int i = 0; i < list->nr && !*error->s; i++) {
		struct snapshot *snap = snapshot_queue__find(queue, list->ids[i]);

		if (snap->writing || snap->wanted)
			scnprintf(error->s, sizeof(error->s),
				  "snapshot %" PRIu64 " is being dumped; remove its file later",
				  snap->id);
	}
	for (unsigned int i = 0; i < list->nr && !*error->s; i++) {
		struct snapshot *snap = snapshot_queue__find(queue, list->ids[i]);

		/* Gone if it was named twice. */
		if (snap) {
			snapshot_queue__remove(queue, snap);
			recorder->nr_dropped++;
		}
	}
}

struct client_dump {
	struct dump_request	request;
	struct client		*client;
};

static void client_dump_result(struct dump_request *request, const char *path, const char *error,
			       const char *warning)
{
	struct client *client = container_of(request, struct client_dump, request)->client;

	client__say(client, path ? ANSWER__OUTPUT : ANSWER__ERROR, "%s", path ?: error);
	if (warning)
		client__say(client, ANSWER__MESSAGE, "%s", warning);
	socket_client__send_soon(&client->socket);
}

static void client_dump_done(struct dump_request *request)
{
	client__end(container_of(request, struct client_dump, request)->client);
}

/* The dump goes on if its client leaves. */
static void client_dump_delete(void *job)
{
	dumper__forget(&((struct client_dump *)job)->request);
	free(job);
}

/* True if the answer comes later. */
static bool serve_dump(struct snapshot_recorder *recorder, struct client *client,
		       struct request *request)
{
	struct client_dump *job = malloc(sizeof(*job));

	if (!job) {
		client__say(client, ANSWER__ERROR, "out of memory");
		return false;
	}
	*job = (struct client_dump){
		{ .result = client_dump_result, .done = client_dump_done }, client,
	};
	client->job = job;
	client->delete_job = client_dump_delete;
	if (dump(recorder, &request->list, &job->request, &request->error))
		return true;
	if (!*request->error.s)
		client__say(client, ANSWER__MESSAGE, "the queue is empty");
	return false;
}

static void serve_summary(const struct snapshot_recorder *recorder, struct client *client)
{
	const struct snapshot_queue *queue = &recorder->queue;

	client__say(client, ANSWER__OUTPUT, QUEUE_SUMMARY_FORMAT, (u64)queue->length,
		    (u64)queue->max_length, queue->nr_taken, recorder->dumper.nr_written,
		    queue->nr_refused, recorder->dumper.nr_errors);
}

void recorder__serve(struct server *server, struct client *client, struct request *request)
{
	struct snapshot_recorder *recorder = container_of(server, struct snapshot_recorder, server);
	struct error_text *error = &request->error;

	if (client->is_member && request->verb != REQUEST__TAKE &&
	    request->verb != REQUEST__NOTIFY) {
		server->nr_denied++;
		strlcpy(error->s, "permission denied: the recorder's group may only take",
			sizeof(error->s));
	}

	switch (*error->s ? REQUEST__UNKNOWN : request->verb) {
	case REQUEST__TAKE:
	case REQUEST__NOTIFY:
		serve_take(recorder, client, request);
		break;
	case REQUEST__DUMP:
		if (serve_dump(recorder, client, request))
			return;
		break;
	case REQUEST__DROP:
		drop(recorder, &request->list, error);
		break;
	case REQUEST__LIST:
		recorder__list(recorder, client, request->json);
		break;
	case REQUEST__STATUS:
		recorder__status(recorder, client, request->json);
		break;
	case REQUEST__SUMMARY:
		serve_summary(recorder, client);
		break;
	case REQUEST__UNKNOWN:
	default:
		break;
	}

	if (*error->s)
		client__say(client, ANSWER__ERROR, "%s", error->s);
	client__end(client);
}

static struct snapshot_recorder *recorder_of(struct control_channel *channel)
{
	return container_of(channel, struct snapshot_recorder, control);
}

static void control_snapshot(void *channel, char *arg)
{
	struct take take = { .trigger = "control" };
	const char *problem = label__parse(arg, take.label);
	struct error_text error;

	if (!problem && !take_now(recorder_of(channel), &take, &error))
		problem = error.s;
	control__reply(channel, problem);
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
	struct id_list list;

	if (!waiter) {
		control__reply(channel, "out of memory");
		return;
	}
	waiter->request.result = control_dump_result;
	waiter->request.done = control_dump_done;
	waiter->channel = channel;
	waiter->reply = control__defer(channel);
	if (!id_list__parse(arg, &list, &waiter->error) ||
	    !dump(recorder_of(channel), &list, &waiter->request, &waiter->error))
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
		task_table__mark_stale(&recorder->tasks);
	recorder->was_disabled &= !!*arg;
	/* Before the ack, or an event right after it would be missed. */
	triggers__set_enabled(&recorder->triggers, true);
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
