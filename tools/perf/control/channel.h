/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control fd of --control, and its ack fd. Each command gets the channel as its
 * context, and replies once. Replies are queued and sent in the order of their commands,
 * so no call blocks, whatever the client does. For the main thread.
 */
#ifndef __PERF_CONTROL_CHANNEL_H
#define __PERF_CONTROL_CHANNEL_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "common/loop.h"
#include "control/line.h"

struct control_reply;
struct evlist;

struct control_channel {
	struct control_reader	reader;
	struct evlist		*evlist;
	int			fd, ack_fd;
	/* The ack fd is a pipe in which small writes share a page. */
	bool			is_pipe;
	/* Bytes that the ack fd is known to take without blocking. */
	size_t			room;
	/* Unsent, in the order of their commands. */
	struct list_head	replies;
	unsigned int		nr_replies;
	/* Replies that were given up, as the client does not read them. */
	u64			nr_dropped;
	/* Set by control__watch(). @output has a descriptor only while the ack fd is full. */
	struct loop		*loop;
	struct watch		input, output;
};

void control__init(struct control_channel *channel, struct evlist *evlist, int fd, int ack_fd,
		   const struct control_command *commands);
/* Lets @loop serve the channel. Returns 0, or loop__add()'s error. */
int control__watch(struct control_channel *channel, struct loop *loop);
/* Runs the commands that have come. Call when the fd is readable. False once it is closed. */
bool control__read(struct control_channel *channel);
/* Sends the replies that the ack fd has room for. */
void control__flush(struct control_channel *channel);
/* Flushes, warns of the replies that the client has not taken, and calls control__exit(). */
void control__finish(struct control_channel *channel);
void control__exit(struct control_channel *channel);

/* @error is NULL for success. */
void control__reply(struct control_channel *channel, const char *error);
/* Keeps a place for a later reply. May return NULL, which control__resolve() accepts. */
struct control_reply *control__defer(struct control_channel *channel);
void control__resolve(struct control_channel *channel, struct control_reply *reply,
		      const char *error);

/* Enables or disables the event @name, or all if that is empty, and replies. False if unknown. */
bool control__toggle(struct control_channel *channel, char *name, bool on);
/* The commands that mean the same in every tool; events.c has them. */
void control__enable(void *channel, char *arg);
void control__disable(void *channel, char *arg);
void control__evlist(void *channel, char *arg);
void control__ping(void *channel, char *arg);

#define CONTROL_STOP_ARGUMENT	"stop takes no argument"
#define CONTROL_IS_STOPPING	"perf is stopping"
#define CONTROL_NO_SUCH_EVENT	"no such event; evlist prints their names"

#endif /* __PERF_CONTROL_CHANNEL_H */
