// SPDX-License-Identifier: GPL-2.0
#include <api/fd/array.h>
#include <linux/kernel.h>
#include <poll.h>
#include "common/compat.h"
#include "control/record.h"
#include "util/evlist.h"

static struct record_control *control_of(void *channel)
{
	return container_of((struct control_channel *)channel, struct record_control, channel);
}

static void snapshot(void *channel, char *arg __maybe_unused)
{
	struct record_control *control = control_of(channel);

	control->snapshot(control->rec);
	control__reply(channel, NULL);
}

static void stop(void *channel, char *arg)
{
	if (!*arg)
		*control_of(channel)->done = 1;
	control__reply(channel, *arg ? CONTROL_STOP_ARGUMENT : NULL);
}

static const struct control_command commands[] = {
	{ "enable",	control__enable },
	{ "disable",	control__disable },
	{ "snapshot",	snapshot },
	{ "evlist",	control__evlist },
	{ "ping",	control__ping },
	{ "stop",	stop },
	{}
};

int record_control__start(struct record_control *control, struct evlist *evlist,
			  struct fdarray *fds)
{
	int fd = evlist__ctl_fd_fd(evlist);

	if (!evlist__ctlfd_initialized(evlist))
		return 0;
	control->out = fdarray__add(fds, -1, 0, fdarray_flag__nonfilterable);
	if (control->out < 0)
		return control->out;
	while (fds->entries[control->in].fd != fd)
		control->in++;
	control__init(&control->channel, evlist, fd, evlist__ctl_fd_ack(evlist), commands);
	control->fds = fds;
	return 0;
}

void record_control__process(struct record_control *control)
{
	struct control_channel *channel = &control->channel;
	struct pollfd *in, *out;

	if (!control->fds)
		return;
	in = &control->fds->entries[control->in];
	out = &control->fds->entries[control->out];
	if (out->revents)
		control__flush(channel);
	if (in->revents && !control__read(channel)) {
		/* perf record fails unless this entry and the event list's copy agree. */
		*in = (struct pollfd){ .fd = -1 };
		evlist__finalize_ctlfd(channel->evlist);
	}
	in->revents = 0;
	*out = (struct pollfd){
		.fd = channel->nr_replies ? channel->ack_fd : -1, .events = POLLOUT,
	};
}

void record_control__exit(struct record_control *control)
{
	if (control->fds)
		control__finish(&control->channel);
	control->fds = NULL;
}
