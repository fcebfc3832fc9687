/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_CONTROL_CHANNEL_H
#define __PERF_CONTROL_CHANNEL_H

#include <linux/list.h>
#include <linux/types.h>
#include <stdbool.h>
#include "common/loop.h"
#include "control/line.h"

struct control_reply;
struct evlist;

/*
 * A control fd and its ack fd. Commands get the channel as their context, and
 * answer once each. It never blocks.
 */
struct control_channel {
	struct control_reader	reader;
	struct evlist		*evlist;
	int			fd, ack_fd;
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
void control__exit(struct control_channel *channel);
bool control__read(struct control_channel *channel);
void control__flush(struct control_channel *channel);
void control__report_losses(const struct control_channel *channel);

/* @error is NULL for success. */
void control__reply(struct control_channel *channel, const char *error);
struct control_reply *control__defer(struct control_channel *channel);
void control__resolve(struct control_channel *channel, struct control_reply *reply,
		      const char *error);

/* The commands that mean the same wherever there are events. */
bool control__toggle(struct control_channel *channel, char *name, bool on);
void control__enable(void *channel, char *arg);
void control__disable(void *channel, char *arg);
void control__evlist(void *channel, char *arg);
void control__ping(void *channel, char *arg);

#define CONTROL_STOP_ARGUMENT	"stop takes no argument"
#define CONTROL_NO_SUCH_EVENT	"no such event; evlist prints their names"

#endif /* __PERF_CONTROL_CHANNEL_H */
