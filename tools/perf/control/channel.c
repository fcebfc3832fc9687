// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "control/channel.h"
#include "util/debug.h"
#include "util/evlist.h"

#define MAX_UNSENT	4096
#define MAX_REASON	512

struct control_reply {
	struct list_head	node;
	/* False while the command is still at work. */
	bool			ready;
	/* The line to send, or NULL for an ack. */
	char			*error;
};

static __thread volatile bool is_replying;

/* Ignores SIGPIPE only for replies: perf and its workloads must still end in a pipeline. */
static void on_sigpipe(int signo)
{
	if (is_replying)
		return;
	signal(signo, SIG_DFL);
	raise(signo);
}

static void reject(void *channel, const char *reason)
{
	control__reply(channel, reason);
}

void control__init(struct control_channel *channel, struct evlist *evlist, int fd, int ack_fd,
		   const struct control_command *commands)
{
	struct stat file;

	*channel = (struct control_channel){
		.reader = { .commands = commands, .reject = reject, .ctx = channel },
		.evlist = evlist, .fd = fd, .ack_fd = ack_fd, .output.fd = -1,
	};
	INIT_LIST_HEAD(&channel->replies);
	if (ack_fd < 0)
		return;
	/* In a pipe with O_DIRECT each write takes a page, so has_room() must ask each time. */
	channel->is_pipe = !fstat(ack_fd, &file) && S_ISFIFO(file.st_mode) &&
			   !(fcntl(ack_fd, F_GETFL) & O_DIRECT);
	if (signal(SIGPIPE, on_sigpipe) == SIG_IGN)
		signal(SIGPIPE, SIG_IGN);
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
	if (channel->output.fd >= 0)
		close(channel->output.fd);
}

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
	if (channel->reader.len &&
	    (size < (ssize_t)sizeof(buf) || !fd__is_ready(channel->fd, POLLIN, 0)))
		control_reader__pause(&channel->reader);
	return true;
}

static ssize_t write_reply(int fd, const void *data, size_t size)
{
	ssize_t written;

	is_replying = true;
	written = write(fd, data, size);
	is_replying = false;
	return written < 0 ? -errno : written;
}

/*
 * Whether a write would not block. O_NONBLOCK would act on the client's descriptor too, so
 * this asks poll(). A writable pipe has a page free, which saves asking before each ack.
 */
static bool has_room(struct control_channel *channel, size_t size)
{
	if (channel->ack_fd < 0)
		return true;
	if (channel->room < size) {
		if (!fd__is_ready(channel->ack_fd, POLLOUT, 0))
			return false;
		channel->room = size + (channel->is_pipe ? PIPE_BUF / 16 : 0);
	}
	channel->room -= size;
	return true;
}

/* Sends an @error's line, or else an ack. Returns false if the ack fd is too full. */
static bool send_reply(struct control_channel *channel, const char *error)
{
	size_t size = error ? strlen(error) : sizeof(EVLIST_CTL_CMD_ACK_TAG);
	ssize_t written = 0;

	if (!has_room(channel, size))
		return false;
	if (channel->ack_fd >= 0)
		written = write_reply(channel->ack_fd, error ?: EVLIST_CTL_CMD_ACK_TAG, size);
	if (written == -EAGAIN || written == -EINTR)
		return false;
	channel->nr_dropped += written < 0;
	return true;
}

/* Returns false if the ack fd is too full for the replies that are ready. */
static bool send_replies(struct control_channel *channel)
{
	struct control_reply *reply, *next;

	list_for_each_entry_safe(reply, next, &channel->replies, node) {
		if (!reply->ready)
			break;
		if (!send_reply(channel, reply->error))
			return false;
		reply__delete(channel, reply);
	}
	return true;
}

void control__flush(struct control_channel *channel)
{
	struct watch *output = &channel->output;
	bool is_full = !send_replies(channel);

	if (is_full && channel->loop && output->fd < 0) {
		/* A copy, since a socket may be both ends, and a loop takes a descriptor once. */
		output->fd = fcntl(channel->ack_fd, F_DUPFD_CLOEXEC, 0);
		loop__add(channel->loop, output, EPOLLOUT);
	} else if (!is_full && output->fd >= 0) {
		loop__remove(channel->loop, output);
		close(output->fd);
		output->fd = -1;
	}
}

static void on_output(struct watch *watch, u32 events __maybe_unused)
{
	control__flush(container_of(watch, struct control_channel, output));
}

static void on_input(struct watch *watch, u32 events __maybe_unused)
{
	struct control_channel *channel = container_of(watch, struct control_channel, input);

	if (!control__read(channel))
		loop__remove(channel->loop, watch);
}

int control__watch(struct control_channel *channel, struct loop *loop)
{
	channel->loop = loop;
	channel->input = (struct watch){ channel->fd, on_input };
	channel->output.ready = on_output;
	return channel->fd < 0 ? 0 : loop__add(loop, &channel->input, EPOLLIN);
}

void control__finish(struct control_channel *channel)
{
	u64 lost;

	control__flush(channel);
	lost = channel->nr_dropped + channel->nr_replies;
	if (lost)
		pr_warning("Control replies that the client did not take: %" PRIu64 "\n", lost);
	control__exit(channel);
}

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
		/* Without the memory for an error, send nothing rather than an ack. */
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
	if (error || channel->nr_replies || !send_reply(channel, NULL))
		control__resolve(channel, control__defer(channel), error);
}
