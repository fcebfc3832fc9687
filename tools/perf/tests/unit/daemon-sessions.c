// SPDX-License-Identifier: GPL-2.0
/*
 * The daemon's sessions on a simulated clock. This file stands in for daemon/process.c and
 * daemon/folder.c, and holds the times at which recorders start and are killed against the
 * rules in Documentation/daemon-sessions.txt. As in the daemon, the supervisor is called only
 * when a recorder has ended, or at the time that it has asked for.
 */
#include <linux/kernel.h>
#include <linux/string.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include "common/clock.h"
#include "daemon/folder.h"
#include "daemon/run-line.h"
#include "daemon/supervisor.h"
#include "snapshot/ipc/exit.h"
#include "tests/unit/unit.h"

#define MS		((u64)NSEC_PER_MSEC)
#define SECOND		((u64)NSEC_PER_SEC)
#define NR_SESSIONS	6
#define EXITED(code)	W_EXITCODE(code, 0)

/* The recorder in the folder of the session whose name is the digit of its index. */
static struct recorder {
	/* 0 if there is none. */
	int			pid;
	char			first_word[32];
	int			nr_starts;
	u64			started_at, ends_at, terminated_at, killed_at;
	int			status;
	bool			was_asked_to_stop;
	struct process_work	work;

	/* How it behaves. A @stop_time of NEVER means that it does not end when asked. */
	int			start_error;
	u64			stop_time;
	bool			ignores_fifo, is_waiting, is_unkillable, lost_folder;
	const char		*message;
} recorders[NR_SESSIONS];

static struct supervisor supervisor;
static u64 now, due;
static int last_pid;

static struct recorder *in_folder(const char *folder)
{
	CHECK(strstarts(folder, "/base/session-"));
	return &recorders[folder[strlen(folder) - 1] - '0'];
}

static struct recorder *with_pid(int pid)
{
	return &recorders[abs(pid) % NR_SESSIONS];
}

static void end_at(struct recorder *recorder, u64 time, int status)
{
	recorder->ends_at = time;
	recorder->status = status;
}

static void begin_to_stop(struct recorder *recorder)
{
	if (recorder->stop_time != NEVER)
		recorder->ends_at = min(recorder->ends_at, now + recorder->stop_time);
}

int process__start(const char *perf __maybe_unused, const char *folder, char **words)
{
	struct recorder *recorder = in_folder(folder);

	/* A folder never has two recorders. */
	CHECK_EQ(recorder->pid, 0);
	recorder->nr_starts++;
	recorder->started_at = now;
	if (recorder->start_error)
		return recorder->start_error;
	last_pid += NR_SESSIONS;
	recorder->pid = last_pid + (int)(recorder - recorders);
	recorder->was_asked_to_stop = false;
	recorder->lost_folder = false;
	strlcpy(recorder->first_word, *words, sizeof(recorder->first_word));
	end_at(recorder, NEVER, 0);
	return recorder->pid;
}

void process__signal(int pid, int signo)
{
	struct recorder *recorder = with_pid(pid);

	/* To kill(), 0 and -1 would mean the daemon's group and everyone. */
	CHECK(abs(pid) >= NR_SESSIONS);
	if (signo == SIGTERM) {
		recorder->terminated_at = now;
		begin_to_stop(recorder);
	} else if (signo == SIGKILL) {
		recorder->killed_at = now;
		end_at(recorder, recorder->is_unkillable ? NEVER : now, SIGKILL);
	}
}

int process__send_stop(const char *folder)
{
	struct recorder *recorder = in_folder(folder);

	recorder->was_asked_to_stop = true;
	if (recorder->lost_folder)
		return -1;
	if (!recorder->ignores_fifo)
		begin_to_stop(recorder);
	return (int)(recorder - recorders);
}

bool process__close_control(int fd)
{
	return !recorders[fd].ignores_fifo;
}

struct process_work process__work(int pid)
{
	return with_pid(pid)->work;
}

bool process__waits_for_disk_or_cpu(int pid)
{
	return with_pid(pid)->is_waiting;
}

int folder__lock_holder(const char *folder)
{
	return in_folder(folder)->lost_folder ? -ENOENT : in_folder(folder)->pid;
}

struct last_message folder__last_message(const char *folder)
{
	struct last_message last = {};

	strlcpy(last.text, in_folder(folder)->message ?: "", sizeof(last.text));
	return last;
}

static void run_until(u64 end)
{
	for (due = now;;) {
		struct recorder *first = recorders;
		u64 first_end = NEVER;

		for (struct recorder *r = recorders; r < recorders + NR_SESSIONS; r++) {
			if (r->pid && r->ends_at < first_end) {
				first = r;
				first_end = r->ends_at;
			}
		}
		if (min(due, first_end) > end)
			break;
		now = min(due, first_end);
		if (now == first_end) {
			int pid = first->pid;

			first->pid = 0;
			/* A higher pid is an orphan's, which is no child of the daemon. */
			if (pid < last_pid + NR_SESSIONS)
				supervisor__child_ended(&supervisor, pid, first->status, now);
		}
		due = supervisor__advance(&supervisor, now);
		CHECK(due > now);
	}
	now = end;
}

/* @runs has a run line for each session, or NULL. */
static void reload_with(const char *const *runs, const char *base, const char *error)
{
	struct daemon_config config = { .base = strdup(base) };
	const char *end, *problem;

	INIT_LIST_HEAD(&config.sessions);
	strlcpy(config.error, error, sizeof(config.error));
	for (int i = 0; i < NR_SESSIONS; i++) {
		struct session_config *session = runs[i] ? calloc(1, sizeof(*session) + 2) : NULL;

		if (!session)
			continue;
		*session->name = (char)('0' + i);
		session->words = run_line__split(runs[i], &end, &problem);
		list_add_tail(&session->node, &config.sessions);
	}
	supervisor__reload(&supervisor, &config, now);
	daemon_config__exit(&config);
	run_until(now);
}

static void reload(const char *run)
{
	const char *runs[NR_SESSIONS] = { run };

	reload_with(runs, "/base", "");
}

/* As told to 'perf daemon stop'. */
static int nr_failed_stops(void)
{
	const char *at = supervisor.stop_failures.len ? supervisor.stop_failures.buf : "";
	int nr = 0;

	for (; (at = strstr(at, "its queue may need recovery\n")); at++)
		nr++;
	CHECK_EQ(supervisor.stop_failed, nr > 0);
	return nr;
}

/* Returns the recorder of the session that reload() configures. */
static struct recorder *new_daemon(void)
{
	if (supervisor.base)
		supervisor__exit(&supervisor);
	supervisor = (struct supervisor){
		.sessions = LIST_HEAD_INIT(supervisor.sessions),
		.base = strdup("/base"), .configured_base = strdup("/base"),
	};
	memset(recorders, 0, sizeof(recorders));
	now = SECOND + unit__random(1000000) * MS;
	return recorders;
}

static struct session *the_session(void)
{
	CHECK(list_is_singular(&supervisor.sessions));
	return list_first_entry(&supervisor.sessions, struct session, node);
}

static void expect_start_at(struct recorder *recorder, u64 time)
{
	int nr_starts = recorder->nr_starts;

	run_until(time);
	CHECK_EQ(recorder->nr_starts, nr_starts + 1);
	CHECK_EQ(recorder->started_at, time);
}

UNIT_TEST(daemon_restarts_back_off)
{
	static const u64 waits[] = { 2, 4, 8, 16, 32, 64, 128, 256, 300 };
	struct recorder *recorder = new_daemon();
	size_t streak = 0, nr_at_cap = 0;

	reload("-a");
	for (int i = 1; i <= 500; i++) {
		bool is_long = recorder->pid && !unit__random(12);
		u64 run = is_long ? 300 * SECOND + MS : unit__random(300000) * MS;

		/* With no recorder, the start itself has just failed. */
		if (recorder->pid) {
			end_at(recorder, now + run, unit__random(2) ? SIGSEGV : EXITED(1));
			run_until(now + run);
		}
		CHECK_EQ(the_session()->state, SESSION__FAILED);
		CHECK_EQ(the_session()->nr_failures, i);
		streak = is_long ? 0 : streak;
		nr_at_cap += streak >= ARRAY_SIZE(waits);
		recorder->start_error = unit__random(4) ? 0 : -ENOSPC;
		expect_start_at(recorder, now + waits[min(streak, ARRAY_SIZE(waits) - 1)] * SECOND);
		streak++;
	}
	CHECK(nr_at_cap);

	/* A new run line is tried at once, and starts with the shortest wait. */
	recorder->start_error = -ENOSPC;
	reload("-g");
	CHECK_EQ(recorder->started_at, now);
	expect_start_at(recorder, now + 2 * SECOND);
}

UNIT_TEST(daemon_session_ends)
{
	static const struct {
		int		status;
		const char	*message;
		/* NULL if the session has finished. */
		const char	*failure;
	} cases[] = {
		{ EXITED(0),	"",	NULL },
		{ EXITED(0),	SNAPSHOT_TARGET_ENDED, NULL },
		{ SIGTERM,	SNAPSHOT_TARGET_ENDED, NULL },
		{ EXITED(1),	"why",	"exit status 1: why" },
		{ SIGTERM,	"",	"killed by signal 15" },
		{ SIGKILL,	"",	"killed by signal 9; its queue may need recovery" },
		{ EXITED(199),	"",	"exit status 199; its queue may need recovery" },
		{ EXITED(199),	SNAPSHOT_LOST, "exit status 199: " SNAPSHOT_LOST },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct recorder *recorder = new_daemon();
		bool fails = cases[i].failure;

		reload("--snapshot-queue=4");
		recorder->message = cases[i].message;
		end_at(recorder, now + SECOND, cases[i].status);
		run_until(now + 1000 * SECOND);
		CHECK_EQ(the_session()->state, fails ? SESSION__RUNNING : SESSION__FINISHED);
		CHECK_EQ(the_session()->lost_target, !fails && *cases[i].message);
		CHECK_STR(the_session()->failure, cases[i].failure ?: "");
		/* Only a crash can have left the workload behind. */
		CHECK_EQ(!!recorder->terminated_at, cases[i].status == SIGKILL);
		CHECK_EQ(due, NEVER);

		/* A finished session runs again at a reload, and a running one is left alone. */
		CHECK_EQ(recorder->nr_starts, 1 + fails);
		reload("--snapshot-queue=4");
		CHECK_EQ(recorder->nr_starts, 2);
	}
}

static void check_soon_after(u64 time, u64 earliest)
{
	CHECK(time >= earliest && time <= earliest + 200 * MS);
}

UNIT_TEST(daemon_stop_waits_for_progress_only)
{
	for (int round = 0; round < 60; round++) {
		struct recorder *recorder = new_daemon();
		u64 limit = round % 2 ? 90 * SECOND : 20 * SECOND, last_progress;

		recorder->stop_time = NEVER;
		recorder->is_waiting = round % 2;
		recorder->work = (struct process_work){ unit__random(999), unit__random(999) };
		reload("-a");
		run_until(now + 1000 * SECOND);
		supervisor__stop(&supervisor, now);

		for (int i = (int)unit__random(6); i > 0; i--) {
			run_until(now + unit__random(limit / MS - 300) * MS);
			if (unit__random(2))
				recorder->work.bytes_written++;
			else
				recorder->work.cpu_ticks += 5;
		}
		last_progress = now;
		/* A recorder that only waits uses a little CPU time too. */
		run_until(now + limit / 2);
		recorder->work.cpu_ticks += unit__random(5);
		run_until(now + 1000 * SECOND);

		check_soon_after(recorder->killed_at, last_progress + limit);
		CHECK_EQ(nr_failed_stops(), 1);
		CHECK(list_empty(&supervisor.sessions));
	}
}

UNIT_TEST(daemon_stop_signals_only_if_the_fifo_is_not_read)
{
	for (int round = 0; round < 4; round++) {
		struct recorder *recorder = new_daemon();
		bool fails = round & 2;
		u64 asked_at = now;

		recorder->ignores_fifo = round & 1;
		recorder->stop_time = 10 * SECOND;
		reload("--snapshot-queue");
		/* 143 is a workload's status, and 228 is perf's own for -ENOSPC. */
		recorder->status = EXITED(fails ? 228 : 143);
		supervisor__stop(&supervisor, now);
		run_until(now + 1000 * SECOND);

		if (recorder->ignores_fifo)
			check_soon_after(recorder->terminated_at, asked_at + 5 * SECOND);
		else
			CHECK_EQ(recorder->terminated_at, 0);
		CHECK(!recorder->killed_at && !recorder->pid && list_empty(&supervisor.sessions));
		CHECK_EQ(nr_failed_stops(), fails);
	}
}

UNIT_TEST(daemon_outlasts_a_recorder_that_cannot_be_killed)
{
	struct recorder *recorder = new_daemon();

	recorder->stop_time = NEVER;
	recorder->is_unkillable = true;
	reload("-a");
	reload("-g");
	run_until(now + 1000 * SECOND);
	CHECK(recorder->killed_at);
	CHECK_EQ(recorder->nr_starts, 1);
	CHECK_EQ(the_session()->nr_failures, 1);

	supervisor__stop(&supervisor, now);
	run_until(now);
	CHECK(list_empty(&supervisor.sessions));
	CHECK_EQ(nr_failed_stops(), 1);

	/* The next daemon finds it as an orphan, and goes on looking for its end. */
	recorder->pid += 1000 * NR_SESSIONS;
	supervisor.stopping = false;
	reload("-g");
	run_until(now + 1000 * SECOND);
	CHECK(due != NEVER && recorder->nr_starts == 1);
	end_at(recorder, now + SECOND, SIGKILL);
	expect_start_at(recorder, now + SECOND);
}

UNIT_TEST(daemon_replaces_orphans_and_recorders_without_a_folder)
{
	struct recorder *recorder = new_daemon();
	u64 asked_at = now;

	*recorder = (struct recorder){
		.pid = 1000 * NR_SESSIONS, .ends_at = NEVER, .stop_time = 7 * SECOND,
	};
	reload("-a");
	run_until(now + 100 * SECOND);
	CHECK_EQ(recorder->nr_starts, 1);
	check_soon_after(recorder->started_at, asked_at + 7 * SECOND);

	recorder->lost_folder = true;
	expect_start_at(recorder, now + 7 * SECOND);
	CHECK_EQ(the_session()->nr_failures, 0);
}

/* Reloads come faster than recorders stop, so sessions are changed back and re-added meanwhile. */
UNIT_TEST(daemon_reloads_touch_only_what_changed)
{
	static const char *const choices[] = { NULL, "-a", "-g", "-a -g" };
	const char *in_force[NR_SESSIONS] = {}, *runs[NR_SESSIONS];

	new_daemon();
	for (int round = 0; round < 1000; round++) {
		bool has_error = !unit__random(8), moves_base = !unit__random(8);
		struct recorder before[NR_SESSIONS];

		for (int i = 0; i < NR_SESSIONS; i++) {
			runs[i] = unit__random(3) ? in_force[i] : choices[unit__random(4)];
			recorders[i].stop_time = MS + unit__random(3000) * MS;
		}
		memcpy(before, recorders, sizeof(before));
		reload_with(runs, moves_base ? "/other" : "/base", has_error ? "bad" : "");
		CHECK_EQ(!!*supervisor.config_error, has_error || moves_base);

		for (int i = 0; i < NR_SESSIONS; i++) {
			bool changes = !has_error && !moves_base && runs[i] != in_force[i];

			in_force[i] = changes ? runs[i] : in_force[i];
			if (!before[i].pid)
				continue;
			CHECK_EQ(recorders[i].pid, before[i].pid);
			CHECK_EQ(recorders[i].was_asked_to_stop,
				 before[i].was_asked_to_stop || changes);
		}

		run_until(now + (round % 4 ? unit__random(2000) * MS : 4 * SECOND));
		for (int i = 0; i < NR_SESSIONS && round % 4 == 0; i++) {
			CHECK_EQ(!!recorders[i].pid, !!in_force[i]);
			CHECK(!in_force[i] || strstarts(in_force[i], recorders[i].first_word));
			CHECK(!in_force[i] || !recorders[i].was_asked_to_stop);
		}
	}
}
