// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <linux/kernel.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include "common/clock.h"
#include "common/loop.h"
#include "daemon/answers.h"
#include "daemon/folder.h"
#include "daemon/run-line.h"
#include "snapshot/ipc/client.h"
#include "snapshot/ipc/exit.h"

#define PING_TIMEOUT	(2ULL * NSEC_PER_SEC)
/* A recorder may take this long from its start to its first answer. */
#define START_TIMEOUT	(10ULL * NSEC_PER_SEC)
#define PING_STEP_MS	20

static u64 minutes_since(u64 then)
{
	return (clock__ns(CLOCK_MONOTONIC) - then) / NSEC_PER_SEC / 60;
}

static const char *state_name(const struct supervisor *daemon, const struct session *session)
{
	if (session->state == SESSION__RUNNING)
		return "running";
	if (session->state == SESSION__FAILED)
		return "failed";
	if (session->state == SESSION__FINISHED)
		return "finished";
	return daemon->stopping ? "stopping" : DAEMON_RESTARTING;
}

static void print_state(const struct supervisor *daemon, const struct session *session, FILE *out)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	fputs(state_name(daemon, session), out);
	if (session->state == SESSION__FINISHED && session->lost_target)
		fputs(": " SNAPSHOT_TARGET_ENDED, out);
	if (session->state == SESSION__FAILED)
		fprintf(out, ": %s; next start in %" PRIu64 " s", session->failure,
			(u64)DIV_ROUND_UP(max(session->due, now) - now, NSEC_PER_SEC));
}

static void print_field(FILE *out, const char *title, const char *folder, const char *name)
{
	fprintf(out, "  %-8s %s\n", title, name ? folder__path(folder, name).s : folder);
}

static void list_session(const struct supervisor *daemon, const struct session *session,
			 const struct daemon_request *request, FILE *out)
{
	u64 up = session->pid ? minutes_since(session->started) : 0;
	const char *folder = session->folder;
	char sep = request->list.separator;
	struct queue_summary queue;
	int err = session->pid ? snapshot_client__summary(session->pid, &queue) : -ESRCH;

	if (sep)
		fprintf(out, "%d%c%s%c", session->pid ?: -1, sep, session->name, sep);
	else
		fprintf(out, "[%d:%s] perf record ", session->pid ?: -1, session->name);
	run_line__print(session->words, out);

	if (sep) {
		fprintf(out, "%c%s%c%s/output%c%s/control%c%s/ack%c%" PRIu64, sep, folder, sep,
			folder, sep, folder, sep, folder, sep, up);
		if (!err || session->state != SESSION__RUNNING)
			fprintf(out, "%c%s", sep, state_name(daemon, session));
		if (!err)
			fprintf(out, "%c%" PRIu64 "%c%" PRIu64, sep, queue.queued, sep,
				queue.length);
		fputc('\n', out);
		return;
	}

	fputc('\n', out);
	if (request->list.verbose) {
		print_field(out, "base:", folder, NULL);
		print_field(out, "output:", folder, "output");
		print_field(out, "control:", folder, "control");
		print_field(out, "ack:", folder, "ack");
		fprintf(out, "  up:      %" PRIu64 " minutes\n", up);
	}
	if (session->state != SESSION__RUNNING) {
		fputs("  state:   ", out);
		print_state(daemon, session, out);
		fputc('\n', out);
	}
	if (session->nr_failures > 1 || (session->nr_failures && session->state != SESSION__FAILED))
		fprintf(out, "  failures: %u, the last: %s\n", session->nr_failures,
			session->failure);
	if (!err)
		fprintf(out, "  queue:   %" PRIu64 " of %" PRIu64 " queued, %" PRIu64 " taken, %"
			PRIu64 " written, %" PRIu64 " refused, %" PRIu64 " write errors\n",
			queue.queued, queue.length, queue.taken, queue.written, queue.refused,
			queue.write_errors);
	else if (err != -ESRCH)
		fputs("  queue:   no answer\n", out);
}

static void list(const struct supervisor *daemon, const struct daemon_request *request, FILE *out)
{
	u64 up = minutes_since(daemon->started);
	const char *base = daemon->base;
	char sep = request->list.separator;
	struct session *session;

	if (sep)
		fprintf(out, "%d%cdaemon%c%s%c%s/output%c%s/lock%c%" PRIu64 "\n", daemon->pid, sep,
			sep, base, sep, base, sep, base, sep, up);
	else
		fprintf(out, "[%d:daemon] base: %s\n", daemon->pid, base);
	if (!sep && request->list.verbose) {
		print_field(out, "output:", base, "output");
		print_field(out, "lock:", base, "lock");
		fprintf(out, "  up:      %" PRIu64 " minutes\n", up);
	}
	if (!sep && *daemon->config_error)
		fprintf(out, "  config:  not reloaded: %s\n", daemon->config_error);

	list_for_each_entry(session, &daemon->sessions, node) {
		if (session->words)
			list_session(daemon, session, request, out);
	}
}

static bool is_alive(const struct session *session)
{
	return !kill(session->pid, 0);
}

/* Sends a ping down the FIFO @control. Returns whether an ack came in time. */
static bool await_ack(const struct session *session, int control, int ack)
{
	u64 deadline = max(clock__ns(CLOCK_MONOTONIC) + PING_TIMEOUT,
			   session->started + START_TIMEOUT);
	bool asked = false;
	char reply[64];

	while (clock__ns(CLOCK_MONOTONIC) < deadline && is_alive(session)) {
		/* Children ping one at a time, or each might take another's ack. */
		if (!asked && !flock(ack, LOCK_EX | LOCK_NB)) {
			folder__drain_fifo(ack);
			asked = write(control, "ping\n", strlen("ping\n")) > 0;
		}
		if (fd__is_ready(asked ? ack : -1, POLLIN, PING_STEP_MS) &&
		    read(ack, reply, sizeof(reply)) > 0)
			return true;
	}
	return false;
}

/* Pings, and then sends @sig if that is not 0. Returns NULL, or what went wrong. */
static const char *ping_and_signal(const struct session *session, int sig)
{
	int control = folder__open_fifo(session->folder, "control");
	int ack = folder__open_fifo(session->folder, "ack");
	/* A recorder that answers has set up its handlers, and has handled any earlier signal. */
	bool answered = control >= 0 && ack >= 0 && await_ack(session, control, ack);
	struct queue_summary before, after;
	const char *problem = NULL;

	if (!is_alive(session)) {
		problem = DAEMON_JUST_ENDED;
	} else if (!sig) {
		problem = answered ? NULL : "no answer";
	} else {
		bool has_queue = answered && !snapshot_client__summary(session->pid, &before);

		/* The second ping wakes a recorder that got the signal just before it slept. */
		if (kill(session->pid, sig))
			problem = DAEMON_JUST_ENDED;
		else if (!answered && session->has_queue)
			problem = "no answer; it has the signal, and may yet take";
		else if (answered && await_ack(session, control, ack) && has_queue &&
			 !snapshot_client__summary(session->pid, &after) &&
			 after.refused > before.refused)
			problem = "refused the take; dump or drop some snapshots";
	}
	if (control >= 0)
		close(control);
	if (ack >= 0)
		close(ack);
	return problem;
}

static void answer_for(const struct supervisor *daemon, const struct session *session, int sig,
		       FILE *out)
{
	bool is_running = session->state == SESSION__RUNNING;
	const char *problem = is_running ? ping_and_signal(session, sig) : "";

	if (!problem && sig) {
		fprintf(out, "signal %d sent to session '%s [%d]'\n", sig, session->name,
			session->pid);
	} else if (!problem) {
		fprintf(out, "OK   %s\n", session->name);
	} else {
		fprintf(out, sig ? DAEMON_FAILED "session '%s' (%s" : DAEMON_NO_PING "%s (%s",
			session->name, problem);
		if (!is_running)
			print_state(daemon, session, out);
		fputs(")\n", out);
	}
}

static bool ran_to_its_end(const struct session *session)
{
	return session->state == SESSION__FINISHED && !session->lost_target;
}

static void answer_by_name(const struct supervisor *daemon, char *name, int sig, FILE *out)
{
	bool all, any_unfinished = false, found = false;
	struct session *session;

	name[DAEMON_NAME_SIZE - 1] = '\0';
	all = !strcasecmp(name, DAEMON_EVERY_SESSION);
	list_for_each_entry(session, &daemon->sessions, node)
		any_unfinished |= session->words && !ran_to_its_end(session);

	list_for_each_entry(session, &daemon->sessions, node) {
		/* A session that ran to its end is no fault while others go on. */
		if (!session->words ||
		    (all ? ran_to_its_end(session) && any_unfinished :
			   strncasecmp(name, session->name, DAEMON_NAME_SIZE - 1) != 0))
			continue;
		answer_for(daemon, session, sig, out);
		found = true;
	}
	if (!found)
		fprintf(out, sig ? DAEMON_FAILED "session '%s' (%s)\n" : DAEMON_NO_PING "%s (%s)\n",
			name, all ? "the config has none" : "not found");
}

void daemon__answer(const struct supervisor *daemon, struct daemon_request *request, FILE *out)
{
	if (request->verb == DAEMON__LIST)
		list(daemon, request, out);
	else if (request->verb == DAEMON__PING)
		answer_by_name(daemon, request->ping.session, 0, out);
	else if (request->verb == DAEMON__SIGNAL && request->signal.number == SIGUSR2)
		answer_by_name(daemon, request->signal.session, SIGUSR2, out);
	else
		fputs(DAEMON_FAILED "unknown request\n", out);
}
