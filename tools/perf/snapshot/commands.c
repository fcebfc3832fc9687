// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include "snapshot/commands.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/record.h"

static void serve_take(struct commands *commands, struct ipc_client *client,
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

	/* A refusal is not logged for the group, whose users could otherwise fill the log. */
	if (unanswered && !take.by_group) {
		takes__take_unanswered(commands->takes, &take);
		return;
	}
	id = takes__take(commands->takes, &take, request->error.s, sizeof(request->error.s));
	if (id)
		ipc_client__say(client, ANSWER__OUTPUT, "%" PRIu64, id);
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
static bool dump(struct dumper *dumper, const struct id_list *list,
		 struct dump_request *request, struct error_text *error)
{
	if (!all_queued(dumper->queue, list, error) || !dumper->queue->length)
		return false;
	if (!dumper__request(dumper, request, list->ids, list->nr))
		return true;
	strlcpy(error->s, "out of memory", sizeof(error->s));
	return false;
}

/* Drops all of the snapshots, or none and sets @error. */
static void drop(struct dumper *dumper, const struct id_list *list, struct error_text *error)
{
	struct snapshot_queue *queue = dumper->queue;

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

		/* It is gone already if it was named twice. */
		if (snap) {
			snapshot_queue__remove(queue, snap);
			queue->nr_dropped++;
		}
	}
}

struct client_dump {
	struct dump_request	request;
	struct ipc_client	*client;
};

static void client_dump_result(struct dump_request *request, const char *path, const char *error,
			       const char *warning)
{
	struct ipc_client *client = container_of(request, struct client_dump, request)->client;

	ipc_client__say(client, path ? ANSWER__OUTPUT : ANSWER__ERROR, "%s", path ?: error);
	if (warning)
		ipc_client__say(client, ANSWER__MESSAGE, "%s", warning);
	socket_client__send_soon(&client->socket);
	if (!request->nr_ids)
		ipc_client__end(client);
}

/* The dump goes on if its client leaves. */
static void client_dump_delete(void *job)
{
	dumper__forget(&((struct client_dump *)job)->request);
	free(job);
}

/* True if the answer comes later. */
static bool serve_dump(struct commands *commands, struct ipc_client *client,
		       struct request *request)
{
	struct client_dump *job = malloc(sizeof(*job));

	if (!job) {
		ipc_client__say(client, ANSWER__ERROR, "out of memory");
		return false;
	}
	*job = (struct client_dump){ { .result = client_dump_result }, client };
	client->job = job;
	client->delete_job = client_dump_delete;
	if (dump(commands->dumper, &request->list, &job->request, &request->error))
		return true;
	if (!*request->error.s)
		ipc_client__say(client, ANSWER__MESSAGE, "the queue is empty");
	return false;
}

static void serve_summary(const struct dumper *dumper, struct ipc_client *client)
{
	const struct snapshot_queue *queue = dumper->queue;

	ipc_client__say(client, ANSWER__OUTPUT, QUEUE_SUMMARY_FORMAT, (u64)queue->length,
			(u64)queue->max_length, queue->nr_taken, dumper->nr_written,
			queue->nr_refused, dumper->nr_errors);
}

static void serve(struct ipc_server *server, struct ipc_client *client, struct request *request)
{
	struct commands *commands = container_of(server, struct commands, server);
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
		serve_take(commands, client, request);
		break;
	case REQUEST__DUMP:
		if (serve_dump(commands, client, request))
			return;
		break;
	case REQUEST__DROP:
		drop(commands->dumper, &request->list, error);
		break;
	case REQUEST__LIST:
		listing__list(&commands->listing, client, request->json);
		break;
	case REQUEST__STATUS:
		listing__status(&commands->listing, client, request->json);
		break;
	case REQUEST__METRICS:
		listing__metrics(&commands->listing, client);
		break;
	case REQUEST__SUMMARY:
		serve_summary(commands->dumper, client);
		break;
	case REQUEST__UNKNOWN:
	default:
		break;
	}

	if (*error->s)
		ipc_client__say(client, ANSWER__ERROR, "%s", error->s);
	ipc_client__end(client);
}

static struct commands *commands_of(struct control_channel *channel)
{
	return container_of(channel, struct commands, control);
}

static void control_snapshot(void *channel, char *arg)
{
	struct take take = { .trigger = "control" };
	const char *problem = label__parse(arg, take.label);
	struct error_text error;

	if (!problem && !takes__take(commands_of(channel)->takes, &take, error.s, sizeof(error.s)))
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
	if (request->nr_ids)
		return;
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
	waiter->channel = channel;
	waiter->reply = control__defer(channel);
	if (!id_list__parse(arg, &list, &waiter->error) ||
	    !dump(commands_of(channel)->dumper, &list, &waiter->request, &waiter->error))
		control_dump_result(&waiter->request, NULL, NULL, NULL);
}

static void control_enable(void *channel, char *arg)
{
	struct commands *commands = commands_of(channel);

	if (commands->takes->recording->stopped) {
		control__reply(channel, "the recorder is exiting");
		return;
	}
	/* Tasks were not followed while the events were off. */
	if (commands->was_disabled)
		task_table__mark_stale(&commands->takes->recording->store.tasks);
	commands->was_disabled &= !!*arg;
	/* Do it before the ack, or a trigger's event right after that would be missed. */
	triggers__set_enabled(&commands->takes->triggers, true);
	control__enable(channel, arg);
}

static void control_disable(void *channel, char *arg)
{
	commands_of(channel)->was_disabled = true;
	control__disable(channel, arg);
}

static void control_stop(void *channel, char *arg)
{
	commands_of(channel)->takes->recording->stop_asked |= !*arg;
	control__reply(channel, *arg ? CONTROL_STOP_ARGUMENT : NULL);
}

static const struct control_command control_commands[] = {
	{ "snapshot",	control_snapshot },
	{ "dump",	control_dump },
	{ "enable",	control_enable },
	{ "disable",	control_disable },
	{ "evlist",	control__evlist },
	{ "ping",	control__ping },
	{ "stop",	control_stop },
	{ NULL,		NULL },
};

int commands__init(struct commands *commands, struct takes *takes, struct dumper *dumper,
		   const struct snapshot_host *host, struct loop *loop)
{
	int err;

	commands->takes = takes;
	commands->dumper = dumper;

	/* From here on, perf record and the evlist's poll array know of no control fd. */
	evlist__finalize_ctlfd(host->evlist);
	control__init(&commands->control, host->evlist, host->opts->ctl_fd, host->opts->ctl_fd_ack,
		      control_commands);
	err = control__watch(&commands->control, loop);
	if (err == -EPERM)
		pr_err("--control must be a pipe, a FIFO or a socket\n");
	return err;
}

int commands__listen(struct commands *commands, struct loop *loop, unsigned int max_clients)
{
	const struct snapshot_opts *opts = commands->listing.opts;

	return ipc_server__open(&commands->server, loop, max_clients,
				opts->group_set ? opts->group : IPC_NO_GROUP, serve);
}

void commands__exit(struct commands *commands)
{
	if (!commands->takes)
		return;
	ipc_server__close(&commands->server);
	control__exit(&commands->control);
}
