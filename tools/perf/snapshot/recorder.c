// SPDX-License-Identifier: GPL-2.0
/* The main loop of perf record --snapshot-queue. */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <malloc.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>
#include <api/fd/array.h>
#include <internal/mmap.h>
#include "common/clock.h"
#include "common/log.h"
#include "snapshot/exit.h"
#include "snapshot/hooks.h"
#include "snapshot/recorder.h"
#include "snapshot/signals.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"

#define LOOKUPS_PER_TICK	32
#define LAST_REQUESTS		256
#define TRIM_SIZE		(1 << 20)
#define SWEEP_SOON		(2ULL * NSEC_PER_SEC)
#define SWEEP_ANYWAY		(60ULL * NSEC_PER_SEC)

/* For an atexit() handler, which runs when the recorder has been freed. */
static bool lost_snapshots;

static void look_up(struct memory_store *store, u32 pid, u32 tid, u64 time)
{
	struct snapshot_recorder *recorder = container_of(store, struct snapshot_recorder, store);

	procfs__look_up(&recorder->procfs, store, pid, tid, time);
	if (!--recorder->lookups_left)
		store->look_up = NULL;
}

/* Returns a ring that has overflowed, if any may have. */
static const struct ring *read_rings(struct snapshot_recorder *recorder, u64 now, bool is_take)
{
	const struct ring *full = NULL;
	u64 until;

	do {
		const struct ring *found;

		until = min(switch_in_rings__fill(&recorder->switch_ins, is_take), now);
		found = rings__drain(&recorder->rings, until, memory_store__add, &recorder->store);
		full = full ?: found;
	} while (until < now);
	return full;
}

/* Returns the time up to which history is now complete. */
static u64 drain(struct snapshot_recorder *recorder, bool may_read_proc)
{
	struct memory_store *store = &recorder->store;
	u64 now = clock__ns(recorder->clock);
	const struct ring *full;

	store->look_up = may_read_proc && recorder->lookups_left ? look_up : NULL;
	full = read_rings(recorder, now, !may_read_proc);
	hashmap__clear(&recorder->procfs.changes);
	if (full) {
		history__stalled(&recorder->history, min(full->time, now), now);
		memory_store__lost_so_far(store, reopener__nr_lost(&recorder->reopener), full->cpu,
					  now);
	}
	snapshot_queue__follow(&recorder->queue, now);
	recorder->drain_due = false;
	return now;
}

static struct snapshot *mark(const struct snapshot_recorder *recorder, struct snapshot *snap,
			     const struct take *take)
{
	if (!snap)
		return NULL;
	snap->wall_time = clock__ns(CLOCK_REALTIME);
	snap->take = *take;
	strlcpy(snap->gap, coverage__gap_within(&recorder->coverage, snap->time - snap->view.start),
		sizeof(snap->gap));
	return snap;
}

/* Prints nothing, since stderr may be a file. */
struct snapshot *recorder__take(struct snapshot_recorder *recorder, const struct take *take,
				const char **refusal)
{
	struct snapshot_queue *queue = &recorder->queue;
	u64 now;

	if (recorder->stopping) {
		queue->nr_refused++;
		*refusal = "the recorder is exiting";
		return NULL;
	}
	now = drain(recorder, false);
	return mark(recorder, take->by_group ? snapshot_queue__take_for_group(queue, now, refusal) :
						snapshot_queue__take(queue, now, refusal), take);
}

/* Nobody waits for an answer. Say a refusal once, and count the rest. */
bool recorder__take_unanswered(struct snapshot_recorder *recorder, const struct take *take)
{
	const char *refusal;
	bool taken = recorder__take(recorder, take, &refusal);

	if (!taken && !recorder->refusal_shown)
		log__error("no snapshot taken: %s", refusal);
	recorder->refusal_shown = !taken;
	return taken;
}

static bool on_trigger(struct triggers *triggers, const struct take *take)
{
	return recorder__take_unanswered(container_of(triggers, struct snapshot_recorder, triggers),
					 take);
}

static void on_signal(struct watch *watch, u32 events __maybe_unused)
{
	struct snapshot_recorder *recorder = container_of(watch, struct snapshot_recorder,
							  signal_watch);
	unsigned int takes;
	bool dump;

	snapshot_signals__collect(&takes, &dump);
	while (takes--)
		recorder__take_unanswered(recorder, &(struct take){ .trigger = "signal" });
	if (dump && !recorder->stopping)
		dumper__want_all(&recorder->dumper);
}

static bool follows_task(const struct fdarray *fds, long index)
{
	return !(fds->priv[index].flags & fdarray_flag__nonfilterable);
}

/* A workload's end is told by SIGCHLD instead, when it is known how it ended. */
bool recorder__target_has_ended(const struct snapshot_recorder *recorder)
{
	return !recorder->nr_live_events && target__has_task(&recorder->host.opts->target);
}

static void on_event(struct watch *watch, u32 events)
{
	struct evlist_watch *entry = container_of(watch, struct evlist_watch, watch);
	struct snapshot_recorder *recorder = entry->recorder;

	recorder->drain_due = true;
	if (!(events & (EPOLLHUP | EPOLLERR)))
		return;
	loop__remove(&recorder->loop, watch);
	recorder->nr_live_events -= follows_task(&recorder->host.evlist->core.pollfd,
						 entry - recorder->evlist_watches);
	recorder->stop_asked |= recorder__target_has_ended(recorder);
}

/* The take is left to the next tick, so that tasks that end together get one snapshot. */
static void on_target_ended(struct targets *targets, pid_t pid)
{
	struct snapshot_recorder *recorder = container_of(targets, struct snapshot_recorder,
							  targets);
	u64 soon = clock__ns(CLOCK_MONOTONIC) + recorder->history.window / 10;

	recorder->ended_pid = recorder->ended_pid ?: pid;
	recorder->next_tick = min(recorder->next_tick, soon);
}

static void take_for_ended_target(struct snapshot_recorder *recorder)
{
	struct take take = { .trigger = "ended" };

	scnprintf(take.cause, sizeof(take.cause), "pid %d", recorder->ended_pid);
	log__error("%s has ended; the rest of the target is still recorded", take.cause);
	recorder->ended_pid = 0;
	recorder__take_unanswered(recorder, &take);
}

/* perf record's own descriptors: the one that its signals wake, -D's, and --switch-in's. */
static void on_other(struct watch *watch, u32 events __maybe_unused)
{
	struct evlist_watch *entry = container_of(watch, struct evlist_watch, watch);
	struct snapshot_recorder *recorder = entry->recorder;
	struct evlist *evlist = recorder->host.evlist;

	recorder->drain_due |= recorder->switch_ins.nr_rings;
	evlist->core.pollfd.entries[entry - recorder->evlist_watches].revents = POLLIN;
	if (event_enable_timer__process(evlist->eet))
		recorder->stop_asked = true;
}

int recorder__watch_all(struct snapshot_recorder *recorder)
{
	struct evlist *evlist = recorder->host.evlist;
	const struct fdarray *fds = &evlist->core.pollfd;
	int err;

	recorder->triggers = (struct triggers){
		.take = on_trigger, .clock = recorder->clock, .loop = &recorder->loop,
	};
	recorder->targets = (struct targets){
		.ended = on_target_ended, .loop = &recorder->loop,
	};
	recorder->signal_watch.ready = on_signal;
	err = loop__add(&recorder->loop, &recorder->signal_watch, EPOLLIN);
	recorder->evlist_watches = calloc(fds->nr, sizeof(*recorder->evlist_watches));
	if (!recorder->evlist_watches)
		return -ENOMEM;

	for (int i = 0; i < fds->nr && !err; i++) {
		bool is_event = !(fds->priv[i].flags & fdarray_flag__non_perf_event);
		struct watch *watch = &recorder->evlist_watches[i].watch;

		if (i == evlist->ctl_fd.pos) {
			err = control__watch(&recorder->control, &recorder->loop);
			if (err == -EPERM)
				pr_err("--control must be a pipe, a FIFO or a socket\n");
			continue;
		}
		recorder->evlist_watches[i].recorder = recorder;
		*watch = (struct watch){ fds->entries[i].fd, is_event ? on_event : on_other };
		recorder->nr_live_events += follows_task(fds, i);
		err = loop__add(&recorder->loop, watch, EPOLLIN);
	}
	return err ?: targets__watch(&recorder->targets, &recorder->host.opts->target);
}

static void on_late_ring(struct reopener *reopener, struct perf_mmap *ring)
{
	struct snapshot_recorder *recorder = container_of(reopener, struct snapshot_recorder,
							  reopener);

	recorder__add_ring(recorder, ring);
	recorder->budget.tables += (u64)ring->mask + 1;
}

static void on_late_records(struct reopener *reopener)
{
	container_of(reopener, struct snapshot_recorder, reopener)->drain_due = true;
}

static void drain_before_reopening(struct coverage *coverage)
{
	drain(container_of(coverage, struct snapshot_recorder, coverage), true);
}

static void on_missed_tasks(struct coverage *coverage)
{
	task_table__mark_stale(&container_of(coverage, struct snapshot_recorder, coverage)->tasks);
}

/* Once the triggers are armed. */
int recorder__watch_coverage(struct snapshot_recorder *recorder)
{
	struct coverage *coverage = &recorder->coverage;

	recorder->reopener = (struct reopener){
		.mapped = on_late_ring, .readable = on_late_records,
		.loop = &recorder->loop, .file_ids = &recorder->rings.file_ids,
	};
	coverage->drain = drain_before_reopening;
	coverage->missed_tasks = on_missed_tasks;
	coverage->switch_ins = &recorder->switch_ins;
	coverage->reopeners[0] = &recorder->reopener;
	coverage->nr_reopeners = 1 + triggers__reopeners(&recorder->triggers,
							 coverage->reopeners + 1);
	return reopener__init(&recorder->reopener, recorder->host.evlist) ?:
	       coverage__start(coverage, &recorder->loop);
}

/* After a fork storm, malloc would keep what the cap no longer counts. */
static void trim_heap(struct snapshot_recorder *recorder)
{
	u64 tables = recorder->budget.tables;

	recorder->tables_peak = max(recorder->tables_peak, tables);
	if (recorder->tables_peak - tables < max_t(u64, TRIM_SIZE, tables))
		return;
	recorder->tables_peak = tables;
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

/* The load is read only while there is something to write. */
static void watch_load(struct snapshot_recorder *recorder, u64 now)
{
	struct idle_meter *meter = &recorder->idle;
	struct dumper *dumper = &recorder->dumper;
	struct cpu_times times;
	char text[256] = "";

	if (!recorder->queue.length) {
		*meter = (struct idle_meter){};
	} else if (idle_meter__is_due(meter, dumper->snap && !dumper->pause.paused, now)) {
		times.own = clock__ns(CLOCK_PROCESS_CPUTIME_ID);
		if (pread(recorder->stat_fd, text, sizeof(text) - 1, 0) > 0 &&
		    cpu_times__parse(text, NSEC_PER_SEC / sysconf(_SC_CLK_TCK), &times))
			idle_meter__add(meter, &times, now);
	}
	/* Tasks may starve on a few CPUs of many. */
	idle_meter__busy_at(meter, recorder->triggers.starved_at);
	dumper->quiet = idle_meter__is_quiet(meter);
}

static void maintain(struct snapshot_recorder *recorder)
{
	struct task_table *tasks = &recorder->tasks;
	u64 now;

	if (recorder->ended_pid && !recorder->stop_asked)
		take_for_ended_target(recorder);
	coverage__tick(&recorder->coverage);
	recorder->lookups_left = LOOKUPS_PER_TICK;
	now = drain(recorder, true);
	if (now - recorder->last_sweep > (tasks->needs_sweep ? SWEEP_SOON : SWEEP_ANYWAY)) {
		task_table__sweep(tasks, procfs__is_alive, now);
		recorder->last_sweep = now;
	}
	task_table__expire(tasks, now);
	history__age(&recorder->history, now);
	history__prefault(&recorder->history);
	trim_heap(recorder);
	if (recorder->stat_fd >= 0)
		watch_load(recorder, now);
	binary_holder__submit(&recorder->holder);
}

static void tick(struct snapshot_recorder *recorder)
{
	char buf[128];
	const char *progress = dumper__progress(&recorder->dumper, buf, sizeof(buf)) ? buf : NULL;
	bool asked_by_client = !list_empty(&recorder->dumper.requests);

	if (!recorder->stopping)
		maintain(recorder);
	server__tick(&recorder->server, progress);
	control__flush(&recorder->control);
	/* A client shows its own, and may share the terminal. */
	log__progress(quiet || asked_by_client ? NULL : progress);

	starvation_guard__expect(&recorder->guard, 2 * recorder->tick);
	recorder->next_tick = clock__ns(CLOCK_MONOTONIC) + recorder->tick;
}

static u64 time_until(u64 deadline, u64 now)
{
	return deadline > now ? deadline - now : 0;
}

static void wait_and_dispatch(struct snapshot_recorder *recorder)
{
	const struct dumper *dumper = &recorder->dumper;
	const struct snapshot *writing = dumper->pause.paused ? NULL : dumper->snap;
	u64 wait = time_until(recorder->next_tick, clock__ns(CLOCK_MONOTONIC));
	u64 now = clock__ns(recorder->clock);
	u64 deadline = triggers__advance(&recorder->triggers, writing, now);
	u64 due = time_until(min(deadline, recorder->queue.deadline), now);

	if (!recorder->stopping)
		wait = min(wait, due);
	loop__wait(&recorder->loop, wait);

	recorder->drain_due |= clock__ns(recorder->clock) >= recorder->queue.deadline;
	if (clock__ns(CLOCK_MONOTONIC) >= recorder->next_tick) {
		tick(recorder);
	} else if (recorder->drain_due && !recorder->stopping) {
		drain(recorder, true);
		binary_holder__submit(&recorder->holder);
	}
	dumper__advance(&recorder->dumper);
	starvation_guard__relax(&recorder->guard);
}

/* Why the last window is to be written, or NULL if it is not. */
static const char *last_trigger(const struct snapshot_recorder *recorder)
{
	const char *fate = snapshot_signals__workload_fate();

	if (snapshot_signals__exec_failed())
		return NULL;
	/* Only its parent can learn whether it crashed. */
	if (recorder->ended_pid || recorder__target_has_ended(recorder))
		return "ended";
	/* With triggers, no take means no incident; a file would only rotate one away. */
	return fate ?: recorder->queue.nr_taken || recorder->triggers.nr ? NULL : "exit";
}

static void stop_recording(struct snapshot_recorder *recorder)
{
	const struct fdarray *fds = &recorder->host.evlist->core.pollfd;
	struct take last = {};
	u64 now;

	for (int i = 0; i < fds->nr; i++) {
		if (recorder->evlist_watches[i].recorder)
			loop__remove(&recorder->loop, &recorder->evlist_watches[i].watch);
	}
	/* A take asked for just before the end still counts. */
	for (int i = 0; i < LAST_REQUESTS && loop__wait(&recorder->loop, 0); i++)
		;

	recorder->coverage.is_stopped = true;
	triggers__disarm(&recorder->triggers);
	evlist__disable(recorder->host.evlist);
	now = drain(recorder, true);
	snapshot_queue__end_aftermaths(&recorder->queue);
	last.trigger = last_trigger(recorder);
	if (last.trigger)
		mark(recorder, snapshot_queue__add(&recorder->queue, now), &last);
	recorder->stopping = true;
}

/* Returns when recording has ended and the queue is written, or negative if some of it is lost. */
int snapshot_recorder__run(struct snapshot_recorder *recorder, const volatile int *done)
{
	starvation_guard__start(&recorder->guard);
	log__start_thread();
	log__limit(recorder->host.max_files);
	coverage__check(&recorder->coverage);
	while (!*done && !recorder->stop_asked)
		wait_and_dispatch(recorder);

	/* What is lost at the end is told nowhere else. */
	log__limit(false);
	stop_recording(recorder);
	dumper__finish(&recorder->dumper);
	dumper__advance(&recorder->dumper);
	while (recorder->dumper.snap)
		wait_and_dispatch(recorder);

	starvation_guard__stop(&recorder->guard);
	server__close(&recorder->server);
	control__flush(&recorder->control);
	log__stop_thread();
	if (!snapshot_signals__exec_failed())
		recorder__summarize(recorder);
	lost_snapshots = recorder->queue.length;
	/* perf exits with the low byte. */
	return lost_snapshots ? SNAPSHOT_EXIT_LOST - 256 : 0;
}

bool snapshot_recorder__lost_snapshots(void)
{
	return lost_snapshots;
}
