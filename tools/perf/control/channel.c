// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "control/channel.h"
#include "util/evlist.h"

#define MAX_UNSENT	4096
#define MAX_REASON	512

struct control_reply {
	struct list_head	node;
	bool			ready;
	/* The line to send, or NULL for an ack. */
	char			*error;
};

static bool is_ready(int fd, short events)
{
	struct pollfd entry = { .fd = fd, .events = events };

	return poll(&entry, 1, 0) > 0;
}

static void reject(void *channel, const char *reason)
{
	control__reply(channel, reason);
}

void control__init(struct control_channel *channel, struct evlist *evlist, int fd, int ack_fd,
		   const struct control_command *commands)
{
	*channel = (struct control_channel){
		.reader = { .commands = commands, .reject = reject, .ctx = channel },
		.evlist = evlist, .fd = fd, .ack_fd = ack_fd,
	};
	INIT_LIST_HEAD(&channel->replies);
}

static void reply__delete(struct control_channel *channel, struct control_reply *reply)
{
	list_del(&reply->node);
	channel->nr_replies--;
	free(reply->error);
	free(reply);
}

void control__exit(struct control_channel *channel)
{
	struct control_reply *reply, *next;

	list_for_each_entry_safe(reply, next, &channel->replies, node)
		reply__delete(channel, reply);
}

/* Call when the fd is readable. False once the client has closed it. */
bool control__read(struct control_channel *channel)
{
	char buf[PIPE_BUF];
	ssize_t size = read(channel->fd, buf, sizeof(buf));

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return true;
	if (size <= 0) {
		control_reader__end_line(&channel->reader);
		return false;
	}
	control_reader__feed(&channel->reader, buf, size);
	if (channel->reader.len && (size < (ssize_t)sizeof(buf) || !is_ready(channel->fd, POLLIN)))
		control_reader__pause(&channel->reader);
	return true;
}

/* The fd's flags are shared with the client, so ask poll() and leave them alone. */
void control__flush(struct control_channel *channel)
{
	struct control_reply *reply, *next;

	list_for_each_entry_safe(reply, next, &channel->replies, node) {
		const char *text = reply->error ?: EVLIST_CTL_CMD_ACK_TAG;
		size_t size = reply->error ? strlen(text) : sizeof(EVLIST_CTL_CMD_ACK_TAG);

		if (!reply->ready || (channel->ack_fd >= 0 && !is_ready(channel->ack_fd, POLLOUT)))
			return;
		if (channel->ack_fd >= 0 && write(channel->ack_fd, text, size) < 0) {
			if (errno == EAGAIN || errno == EINTR)
				return;
			channel->nr_dropped++;
		}
		reply__delete(channel, reply);
	}
}

/* Keeps a place in line for an answer that comes later. May return NULL. */
struct control_reply *control__defer(struct control_channel *channel)
{
	struct control_reply *reply = NULL;

	if (channel->nr_replies < MAX_UNSENT)
		reply = calloc(1, sizeof(*reply));
	if (!reply) {
		channel->nr_dropped++;
		return NULL;
	}
	list_add_tail(&reply->node, &channel->replies);
	channel->nr_replies++;
	return reply;
}

void control__resolve(struct control_channel *channel, struct control_reply *reply,
		      const char *error)
{
	if (reply) {
		reply->ready = true;
		/* An ack would be a lie. */
		if (error && asprintf(&reply->error, "error: %.*s\n", MAX_REASON, error) < 0) {
			reply->error = NULL;
			reply__delete(channel, reply);
			channel->nr_dropped++;
		}
	}
	control__flush(channel);
}

void control__reply(struct control_channel *channel, const char *error)
{
	control__resolve(channel, control__defer(channel), error);
}
