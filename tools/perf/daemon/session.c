// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <syslog.h>
#include "common/clock.h"
#include "daemon/folder.h"
#include "daemon/run-line.h"
#include "daemon/session.h"
#include "snapshot/ipc/exit.h"
#include "util/debug.h"

#define MIN_BACKOFF		(2ULL * NSEC_PER_SEC)
#define MAX_BACKOFF		(300ULL * NSEC_PER_SEC)
/* How often a recorder that is stopping is looked at. */
#define STOP_TICK		(100ULL * NSEC_PER_MSEC)
/* The time that a recorder has to lock its folder, to read "stop", or to die of SIGKILL. */
#define GRACE			(5ULL * NSEC_PER_SEC)
/* A recorder that is stopping is killed after this long without progress. */
#define STALL_LIMIT		(20ULL * NSEC_PER_SEC)
/* One sync to slow flash shows no progress until it is over. */
#define STALL_LIMIT_WAITING	(90ULL * NSEC_PER_SEC)
/* This much CPU time is progress. A recorder that only waits uses less within either limit. */
#define PROGRESS_CPU_TICKS	5
/*
 * perf's own errors are negative, and so give exit statuses from here up. A lower one is
 * the workload's, such as a shell's 128 plus a signal.
 */
#define FIRST_PERF_ERROR	193

struct session *session__new(const char *base, const char *name)
{
	size_t len = snprintf(NULL, 0, SESSION_FOLDER, base, name);
	struct session *session = calloc(1, sizeof(*session) + len + 1);

	if (!session)
		return NULL;
	INIT_LIST_HEAD(&session->node);
	snprintf(session->folder, len + 1, SESSION_FOLDER, base, name);
	session->name = session->folder + len - strlen(name);
	return session;
}

void session__delete(struct session *session)
{
	list_del(&session->node);
	free(session->words);
	free(session);
}

static void __printf(2, 3) note_failure(struct session *session, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(session->failure, sizeof(session->failure), fmt, args);
	va_end(args);
	session->nr_failures++;
	pr_err("session '%s' failed: %s\n", session->name, session->failure);
	/* If a full disk is the cause, the log cannot be written either. */
	if (fflush(debug_file()) || ferror(debug_file()))
		syslog(LOG_DAEMON | LOG_ERR, "session '%s' failed: %s", session->name,
		       session->failure);
	clearerr(debug_file());
}

/* The wait doubles with each failure, and starts over after a run longer than the longest wait. */
static void back_off(struct session *session, u64 now)
{
	if (now - session->started > MAX_BACKOFF)
		session->backoff = 0;
	session->backoff = clamp(2 * session->backoff, (u64)MIN_BACKOFF, (u64)MAX_BACKOFF);
	session->due = now + session->backoff;
	session->state = SESSION__FAILED;
	session->pid = 0;
}

/* A daemon that was killed has not read the recorder's log, which is about to be replaced. */
static void log_earlier_loss(const struct session *session)
{
	struct last_message last = folder__last_message(session->folder);

	if (strstr(last.text, SNAPSHOT_LEFT) || strstr(last.text, SNAPSHOT_LOST))
		pr_err("session '%s' had ended with: %s\n", session->name, last.text);
}

static void launch(struct session *session, const char *perf, u64 now)
{
	int holder = folder__lock_holder(session->folder);

	session->started = now;
	session->stop.failed = false;
	session->is_orphan = holder > 0;
	session->has_queue = run_line__has_option(session->words, "--snapshot-queue");
	if (!session->is_orphan && session->state == SESSION__NEW)
		log_earlier_loss(session);
	session->pid = session->is_orphan ? holder :
		       process__start(perf, session->folder, session->words);
	if (session->pid < 0) {
		note_failure(session, "cannot start in %s: %s", session->folder,
			     session->pid == FOLDER_IS_FOREIGN ?
			     "it is another user's, in a base that others may write to" :
			     strerror(-session->pid));
		back_off(session, now);
		return;
	}

	session->state = SESSION__RUNNING;
	if (session->is_orphan) {
		pr_info("session '%s' still has the recorder %d of an earlier daemon\n",
			session->name, session->pid);
		session__stop(session, now);
		return;
	}
	pr_info("session '%s' started (pid %d): perf record ", session->name, session->pid);
	run_line__print(session->words, debug_file());
	fputc('\n', debug_file());
}

/* By the control FIFO: with no queue, an exit by SIGTERM would not tell of a failed write. */
void session__stop(struct session *session, u64 now)
{
	if (session->state != SESSION__RUNNING)
		return;
	session->state = SESSION__STOPPING;
	session->stop = (typeof(session->stop)){
		.asked_at = now, .progress_at = now, .work = process__work(session->pid),
		.control_fd = process__send_stop(session->folder),
	};
	if (session->stop.control_fd < 0)
		process__signal(session->pid, SIGTERM);
	process__signal(session->pid, SIGCONT);
}

static void finish_stop(struct session *session)
{
	if (!session->stop.failed)
		pr_info("session '%s' stopped\n", session->name);
	if (session->stop.control_fd >= 0)
		process__close_control(session->stop.control_fd);
	session->state = SESSION__NEW;
	session->pid = 0;
	session->due = 0;
}

static void note_exit(struct session *session, int status, const struct last_message *last)
{
	const char *loss = session->has_queue ? "; its queue may need recovery" : "";

	/* A recorder writes its queue, and then dies of the signal that it or its workload got. */
	if (WIFSIGNALED(status)) {
		note_failure(session, "killed by signal %d%s", WTERMSIG(status),
			     last->has_written || WTERMSIG(status) == SIGTERM ? "" : loss);
		return;
	}
	/* Add the loss only where the recorder could not tell of it, as on a full disk. */
	if ((WEXITSTATUS(status) != SNAPSHOT_EXIT_LOST && session->state != SESSION__STOPPING) ||
	    strstr(last->text, SNAPSHOT_LEFT) || strstr(last->text, SNAPSHOT_LOST))
		loss = "";
	note_failure(session, "exit status %d%s%s%s", WEXITSTATUS(status), *last->text ? ": " : "",
		     last->text, loss);
}

void session__ended(struct session *session, int status, u64 now)
{
	struct last_message last = folder__last_message(session->folder);
	/* perf record ends as its workload does, which it stops with SIGTERM. */
	bool stopped_well = WIFSIGNALED(status) ? WTERMSIG(status) == SIGTERM :
						  WEXITSTATUS(status) < FIRST_PERF_ERROR;

	/* A workload that has outlived its recorder would run beside the next one. */
	if (WIFSIGNALED(status) && WTERMSIG(status) != SIGTERM)
		process__signal(-session->pid, SIGTERM);

	/* Such a session is not started again: the target's pid may by then be another's. */
	session->lost_target = stopped_well && strstr(last.text, SNAPSHOT_TARGET_ENDED);

	if (session->state == SESSION__STOPPING) {
		if (!stopped_well && !session->stop.failed)
			note_exit(session, status, &last);
		session->stop.failed |= !stopped_well;
		finish_stop(session);
	} else if (status && !session->lost_target) {
		note_exit(session, status, &last);
		back_off(session, now);
	} else {
		pr_info("session '%s' finished%s\n", session->name,
			session->lost_target ? ": " SNAPSHOT_TARGET_ENDED : "");
		session->state = SESSION__FINISHED;
		session->pid = 0;
	}
}

/* Tells a recorder that will never end from one that is slow to write. */
static bool has_stalled(struct session *session, u64 now)
{
	struct process_work work = process__work(session->pid);
	u64 idle;

	if (work.bytes_written != session->stop.work.bytes_written ||
	    work.cpu_ticks >= session->stop.work.cpu_ticks + PROGRESS_CPU_TICKS) {
		session->stop.work = work;
		session->stop.progress_at = now;
	}
	idle = now - session->stop.progress_at;
	return idle >= STALL_LIMIT_WAITING ||
	       (idle >= STALL_LIMIT && !process__waits_for_disk_or_cpu(session->pid));
}

static void advance_stop(struct session *session, u64 now)
{
	/* No SIGCHLD tells of an orphan's end, but its lock does. */
	if (session->is_orphan && folder__lock_holder(session->folder) != session->pid) {
		finish_stop(session);
		return;
	}
	if (session->stop.control_fd >= 0 && now - session->stop.asked_at > GRACE) {
		/* Our FIFO is not read if the run line has a --control of its own. */
		if (!process__close_control(session->stop.control_fd))
			process__signal(session->pid, SIGTERM);
		session->stop.control_fd = -1;
	}
	if (!session->stop.killed_at && has_stalled(session, now)) {
		note_failure(session,
			     "killed, as it made no progress in stopping; its queue may need recovery");
		session->stop.failed = true;
		session->stop.killed_at = now;
		process__signal(-session->pid, SIGKILL);
	}
}

u64 session__advance(struct session *session, const char *perf, u64 now)
{
	if (session->state == SESSION__RUNNING && now - session->started > GRACE &&
	    folder__lock_holder(session->folder) == -ENOENT) {
		pr_err("session '%s' has lost its folder, and is restarted\n", session->name);
		session__stop(session, now);
	}
	if (session->state == SESSION__STOPPING)
		advance_stop(session, now);
	if (session->state == SESSION__NEW || session->state == SESSION__FAILED) {
		if (!perf || !session->words)
			return NEVER;
		if (now >= session->due)
			launch(session, perf, now);
	}

	if (session->state == SESSION__FAILED)
		return session->due;
	if (session->state != SESSION__STOPPING)
		return NEVER;
	/* The recorder is stuck in the kernel. No second one may start, but the daemon may exit. */
	if (session->stop.killed_at && now - session->stop.killed_at > GRACE && !perf)
		return NEVER;
	return now + STOP_TICK;
}

void session__configure(struct session *session, char **words, u64 now)
{
	if (!run_line__equal(session->words, words)) {
		session__stop(session, now);
		session->backoff = 0;
		session->nr_failures = 0;
	}
	if (!session->pid) {
		session->state = SESSION__NEW;
		session->due = 0;
	}
	free(session->words);
	session->words = words;
}
