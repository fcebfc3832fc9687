// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <internal/lib.h>
#include <string.h>
#include <unistd.h>
#include "common/spawn.h"
#include "stat/batch/record/calibrate.h"
#include "util/evlist.h"

#define NR_EMPTY_BATCHES 101

struct pipes {
	int	commands[2], replies[2];
};

static bool ask(const struct pipes *pipes, const char *command)
{
	char ack[sizeof(EVLIST_CTL_CMD_ACK_TAG)];

	return writen(pipes->commands[1], command, strlen(command)) > 0 &&
	       readn(pipes->replies[0], ack, sizeof(ack)) > 0;
}

static void *play_client(void *arg)
{
	const struct pipes *pipes = arg;

	for (int i = 0; i < NR_EMPTY_BATCHES; i++) {
		if (!ask(pipes, "enable\n") || !ask(pipes, "disable\n"))
			break;
	}
	close(pipes->commands[1]);
	return NULL;
}

int batch__calibrate(struct batch_commands *commands, struct stat_control *control)
{
	struct control_channel *channel = &control->channel;
	struct evlist *evlist = commands->counters.evlist;
	struct pipes pipes = { { -1, -1 }, { -1, -1 } };
	pthread_t client = 0;
	int err;

	if (pipe2(pipes.commands, O_CLOEXEC) || pipe2(pipes.replies, O_CLOEXEC))
		err = -errno;
	else
		err = spawn_thread(&client, play_client, &pipes);

	if (err) {
		close(pipes.commands[1]);
	} else {
		control__init(channel, evlist, pipes.commands[0], pipes.replies[1],
			      control->commands);
		commands->kind = BATCH__EMPTY;
		while (control__read(channel))
			;
		commands->kind = BATCH__COMPLETE;
		pthread_join(client, NULL);
		control__exit(channel);
		*channel = (struct control_channel){};
	}
	close(pipes.commands[0]);
	close(pipes.replies[0]);
	close(pipes.replies[1]);
	return err;
}
