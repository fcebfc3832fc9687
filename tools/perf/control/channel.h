/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CONTROL_CHANNEL_H
#define __PERF_CONTROL_CHANNEL_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "control/line.h"

struct control_reply;
struct evlist;

/*
 * A control fd and its ack fd. Commands get the channel as their context, and
 * answer once each. It never blocks. The caller must ignore SIGPIPE.
 */
struct control_channel {
	struct control_reader	reader;
	struct evlist		*evlist;
	int			fd, ack_fd;
	/* Unsent, in the order of their commands. */
	struct list_head	replies;
	unsigned int		nr_replies;
	/* Replies that were given up, as the client does not read them. */
	u64			nr_dropped;
};

void control__init(struct control_channel *channel, struct evlist *evlist, int fd, int ack_fd,
		   const struct control_command *commands);
void control__exit(struct control_channel *channel);
bool control__read(struct control_channel *channel);
void control__flush(struct control_channel *channel);

/* @error is NULL for success. */
void control__reply(struct control_channel *channel, const char *error);
struct control_reply *control__defer(struct control_channel *channel);
void control__resolve(struct control_channel *channel, struct control_reply *reply,
		      const char *error);

/* The commands that mean the same wherever there are events. */
void control__enable(void *channel, char *arg);
void control__disable(void *channel, char *arg);
void control__evlist(void *channel, char *arg);
void control__ping(void *channel, char *arg);

#endif /* __PERF_CONTROL_CHANNEL_H */
