// SPDX-License-Identifier: GPL-2.0
/*
 * perf batch record --wall: runs 'perf record --wall' on the same target, as a child that is
 * steered over a control fd. Both use CLOCK_MONOTONIC.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <internal/lib.h>
#include <limits.h>
#include <linux/kernel.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include "common/companion-option.h"
#include "common/compat.h"
#include "stat/batch/record/hooks.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/target.h"

/* In the child. */
#define CONTROL_FD	3
#define CONTROL_OPTION	"--control=fd:3,3"

struct wall_recorder {
	struct batch_companion	companion;
	/* 0 unless it has been started, and not yet waited for. */
	pid_t			pid;
	int			control;
	char			path[PATH_MAX + sizeof(BATCH_WALL_SUFFIX)];
};

#define recorder_of(pointer) container_of(pointer, struct wall_recorder, companion)

/*
 * It has a session of its own, so that it outlasts Ctrl-C and sees the workload's last batches. It
 * gets none of perf's descriptors, since a client may be waiting for a pipe to close.
 */
static int spawn(struct wall_recorder *recorder, const char **argv, int control)
{
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attr;
	int err;

	posix_spawnattr_init(&attr);
	posix_spawnattr_setflags(&attr, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&files);
	err = posix_spawn_file_actions_adddup2(&files, control, CONTROL_FD) ?:
	      posix_spawn_file_actions_addclosefrom_np(&files, CONTROL_FD + 1) ?:
	      posix_spawn(&recorder->pid, "/proc/self/exe", &files, &attr, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attr);
	return err;
}

/* Returns 0 or an errno. */
static int launch(struct wall_recorder *recorder, const struct batch_stat *batches)
{
	struct target *target = batches->target;
	char companion[64], workload[16];
	const char *argv[16] = {
		"perf", "record", "--wall", companion, CONTROL_OPTION, "-o", recorder->path,
	}, **next = argv + 7;
	int ends[2], err;

	snprintf(companion, sizeof(companion), "--" COMPANION_OPTION "=%d:%" PRIu64, getpid(),
		 batches->origin.time_of_day);
	snprintf(workload, sizeof(workload), "%d", evlist__workload_pid(batches->evlist));
	if (quiet)
		*next++ = "--quiet";
	else if (verbose > 0)
		*next++ = "-v";
	/* A server's batches, and the locks that they wait for, are often in its children. */
	if (target->pid)
		*next++ = "--tree";
	if (!target__has_task(target) && target__has_cpu(target)) {
		*next++ = "-a";
	} else {
		*next++ = !target->pid && target->tid ? "-t" : "-p";
		*next++ = target->pid ?: target->tid ?: workload;
	}

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return errno;
	recorder->control = ends[0];
	err = spawn(recorder, argv, ends[1]);
	close(ends[1]);
	if (err)
		close(ends[0]);
	return err;
}

static bool tell(const struct wall_recorder *recorder, const char *command)
{
	return send(recorder->control, command, strlen(command), MSG_NOSIGNAL) > 0;
}

/* Returns whether it has ended well. */
static bool await_end(struct wall_recorder *recorder)
{
	/* perf stat's handler would forget the signal that has stopped perf. */
	sighandler_t handler = signal(SIGCHLD, SIG_DFL);
	int status = -1;

	tell(recorder, "stop\n");
	while (waitpid(recorder->pid, &status, 0) < 0 && errno == EINTR)
		;
	signal(SIGCHLD, handler);
	close(recorder->control);
	recorder->pid = 0;
	return !status;
}

static int stop_recorder(struct batch_companion *companion)
{
	struct wall_recorder *recorder = recorder_of(companion);

	if (!recorder->pid || await_end(recorder))
		return 0;
	fprintf(stderr,
		"perf batch: the recorder of --wall failed or was killed, so '%s' is not whole\n",
		recorder->path);
	return -1;
}

static int start_recorder(struct batch_companion *companion, const struct batch_stat *batches)
{
	struct wall_recorder *recorder = recorder_of(companion);
	char reply[sizeof(EVLIST_CTL_CMD_ACK_TAG)];
	struct stat file;
	int err;

	if (stat(batches->opts.path, &file) || !S_ISREG(file.st_mode)) {
		fprintf(stderr, "--wall puts its file beside the first: give -o a regular file\n");
		return -1;
	}
	snprintf(recorder->path, sizeof(recorder->path), "%s" BATCH_WALL_SUFFIX,
		 batches->opts.path);
	err = launch(recorder, batches);
	if (err) {
		fprintf(stderr, "perf: cannot start the recorder of --wall: %s\n", strerror(err));
		return -1;
	}
	if (tell(recorder, "ping\n") && readn(recorder->control, reply, sizeof(reply)) > 0)
		return 0;
	await_end(recorder);
	fprintf(stderr, "perf: the recorder of --wall did not start%s\n",
		quiet ? "; leave out --quiet to see why" : "");
	return -1;
}

int batch_wall__parse(const struct option *option, const char *text __maybe_unused, int unset)
{
	static struct wall_recorder recorder;

	recorder.companion = (struct batch_companion){ start_recorder, stop_recorder };
	*(struct batch_companion **)option->value = unset ? NULL : &recorder.companion;
	return 0;
}
