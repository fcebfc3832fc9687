// SPDX-License-Identifier: GPL-2.0
/* The recorder's main loop, which takes the place of perf record's, and its orderly end. */
#include <linux/kernel.h>
#include "common/log.h"
#include "snapshot/ipc/exit.h"
#include "snapshot/hooks.h"
#include "snapshot/idle-code.h"
#include "snapshot/recorder.h"
#include "snapshot/signals.h"
#include "util/debug.h"
#include "util/record.h"

/* The most rounds of the loop that serve requests which were waiting at the end. */
#define LAST_REQUESTS 256
/* From the start or a dump until the recorder counts as at rest. */
#define SETTLING_TIME (3ULL * NSEC_PER_SEC)

/* For perf record's atexit() handler, which runs after the recorder has been freed. */
static bool lost_snapshots;

static void on_signal(struct watch *watch, u32 events __maybe_unused)
{
	struct snapshot_recorder *recorder = container_of(watch, struct snapshot_recorder, signals);
	unsigned int nr_takes;
	bool dump;

	snapshot_signals__collect(&nr_takes, &dump);
	while (nr_takes--)
		takes__take_unanswered(&recorder->takes, &(struct take){ .trigger = "signal" });
	if (dump && !recorder->recording.stopped)
		dumper__want_all(&recorder->dumper);
}

int snapshot_recorder__watch(struct snapshot_recorder *recorder)
{
	recorder->signals.ready = on_signal;
	return loop__add(&recorder->loop, &recorder->signals, EPOLLIN) ?:
	       targets__watch(&recorder->targets, &recorder->named, &recorder->loop);
}

static void take_for_ended_target(struct snapshot_recorder *recorder)
{
	struct take take = { .trigger = "ended" };

	scnprintf(take.cause, sizeof(take.cause), "pid %d", recorder->targets.ended_pid);
	log__error("%s has ended; the rest of the target is still recorded", take.cause);
	recorder->targets.ended_pid = 0;
	takes__take_unanswered(&recorder->takes, &take);
}

static void tick(struct snapshot_recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	struct dumper *dumper = &recorder->dumper;
	char buf[128];
	const char *progress = dumper__progress(dumper, buf, sizeof(buf)) ? buf : NULL;
	bool asked_by_client = !list_empty(&dumper->requests);

	if (!recording->stopped) {
		u64 now;

		if (recorder->targets.ended_pid && !recording->stop_asked)
			take_for_ended_target(recorder);
		now = recording__tick(recording);
		take_log__flush(&recorder->takes.log, now);
		survival__tick(&recorder->survival);
		if (recorder->stat_fd >= 0)
			dumper__read_load(dumper, recorder->stat_fd,
					  recorder->takes.triggers.starved_at, now);
	}
	ipc_server__tick(&recorder->commands.server, progress);
	control__flush(&recorder->commands.control);
	/* A client shows the progress itself, and may share the terminal. */
	log__progress(quiet || asked_by_client ? NULL : progress);

	if (recorder->next_tick >= recorder->rests_at) {
		idle_code__release();
		recorder->rests_at = NEVER;
	}

	starvation_guard__expect(&recorder->guard, 2 * recorder->tick);
	recorder->next_tick = clock__ns(CLOCK_MONOTONIC) + recorder->tick;
}

static u64 time_until(u64 deadline, u64 now)
{
	return deadline > now ? deadline - now : 0;
}

/* Not while a dump or a recovery may have written a file whose command is not known yet. */
static void rotate_around_commands(struct snapshot_recorder *recorder)
{
	struct dumper *dumper = &recorder->dumper;

	if (recorder->output.trims_later && recorder->exec.files_changed &&
	    !dumper__is_busy(dumper) && !recorder->survival.is_recovering &&
	    !snapshot_exec__list_files(&recorder->exec, &dumper->spared))
		dumper__trim(dumper);
}

/* A take's line comes before that of its dump, however soon that follows. */
static void advance_dumps(struct snapshot_recorder *recorder)
{
	bool was_writing = recorder->dumper.snap;

	dumper__advance(&recorder->dumper);
	if (!was_writing && recorder->dumper.snap)
		take_log__flush(&recorder->takes.log, clock__ns(recorder->recording.clock));
	if (recorder->dumper.snap)
		recorder->rests_at = recorder->next_tick + SETTLING_TIME;
}

/* Waits for a descriptor or the nearest deadline, and does what is then due. */
static void run_once(struct snapshot_recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	const struct snapshot_queue *queue = &recording->store.queue;
	u64 wait = time_until(recorder->next_tick, clock__ns(CLOCK_MONOTONIC));
	u64 now = clock__ns(recording->clock);
	u64 deadline = triggers__advance(&recorder->takes.triggers,
					 dumper__writing(&recorder->dumper), now);
	u64 due = time_until(min(deadline, queue->deadline), now);

	loop__wait(&recorder->loop, recording->stopped ? wait : min(wait, due));

	/* A tick takes the snapshot, soon, so that targets that end together get only one. */
	if (recorder->targets.ended_pid && !recording->stopped)
		recorder->next_tick = min(recorder->next_tick, clock__ns(CLOCK_MONOTONIC) +
					  recording->store.history.window / 10);
	recording->drain_due |= clock__ns(recording->clock) >= queue->deadline;
	if (clock__ns(CLOCK_MONOTONIC) >= recorder->next_tick) {
		tick(recorder);
	} else if (recording->drain_due && !recording->stopped) {
		recording__drain(recording, false);
		binary_holder__submit(&recording->holder);
	}
	children__advance(&recorder->children);
	snapshot_exec__advance(&recorder->exec);
	rotate_around_commands(recorder);
	advance_dumps(recorder);
	starvation_guard__relax(&recorder->guard);
}

/* The trigger of a snapshot of the last window, or NULL if none is to be taken. */
static const char *last_trigger(const struct snapshot_recorder *recorder)
{
	const char *fate = snapshot_signals__workload_fate();

	if (snapshot_signals__exec_failed())
		return NULL;
	/* Only a task's parent can learn whether it crashed, so any end of a target counts. */
	if (recorder->targets.ended_pid || recording__target_has_ended(&recorder->recording))
		return "ended";
	if (fate)
		return fate;
	/* With triggers, no take means no incident, and a file would only rotate one away. */
	return recorder->recording.store.queue.nr_taken || recorder->takes.triggers.nr ? NULL :
											 "exit";
}

static void stop_recording(struct snapshot_recorder *recorder)
{
	struct recording *recording = &recorder->recording;
	const char *trigger;
	u64 now;

	evlist_watch__stop(&recording->watch);
	/* A take that was asked for just before the end still counts. */
	for (int i = 0; i < LAST_REQUESTS && loop__wait(&recorder->loop, 0); i++)
		;

	triggers__disarm(&recorder->takes.triggers);
	now = recording__stop(recording);
	snapshot_queue__end_aftermaths(&recording->store.queue);
	trigger = last_trigger(recorder);
	if (trigger)
		takes__take_last(&recorder->takes, trigger, now);
	history__stop_storing(&recording->store.history);
	take_log__flush(&recorder->takes.log, NEVER);
}

static void finish_children(struct snapshot_recorder *recorder)
{
	struct children *children = &recorder->children;

	children->deadline = clock__ns(CLOCK_MONOTONIC) + CHILDREN_EXIT_GRACE;
	while (children->nr_running || dumper__is_busy(&recorder->dumper))
		run_once(recorder);
	if (children->nr_unreaped)
		snapshot_signals__end_workload();
}

int snapshot_recorder__run(struct snapshot_recorder *recorder, const volatile int *done)
{
	starvation_guard__start(&recorder->guard);
	log__start_thread();
	log__limit(recorder->output.max_files || recorder->output.max_bytes);
	coverage__check(&recorder->recording.coverage);
	recorder->rests_at = clock__ns(CLOCK_MONOTONIC) + SETTLING_TIME;
	while (!*done && !recorder->recording.stop_asked)
		run_once(recorder);

	/* The last messages must get through: nothing else tells what is lost at the end. */
	log__limit(false);
	stop_recording(recorder);
	dumper__finish(&recorder->dumper);
	dumper__advance(&recorder->dumper);
	while (survival__finish(&recorder->survival) || dumper__is_busy(&recorder->dumper))
		run_once(recorder);
	finish_children(recorder);

	starvation_guard__stop(&recorder->guard);
	ipc_server__close(&recorder->commands.server);
	control__flush(&recorder->commands.control);
	log__stop_thread();
	if (!snapshot_signals__exec_failed())
		listing__summarize(&recorder->commands.listing);
	lost_snapshots = recorder->recording.store.queue.length;
	/* perf record takes a negative value for a failure, and exits with its low byte. */
	return lost_snapshots ? SNAPSHOT_EXIT_LOST - 256 : 0;
}

bool snapshot_recorder__lost_snapshots(void)
{
	return lost_snapshots;
}
