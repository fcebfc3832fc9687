// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the collector from perf stat's main loop. perf wakes for three things: a pass, which
 * puts out many rows at once; a read of the polled events; and a restart of leaders.
 */
#include <stdio.h>
#include "common/clock.h"
#include "control/stat.h"
#include "stat/leader/hooks.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/rlimit.h"
#include "util/session.h"

/* Limits of the time between passes. */
#define MAX_PASS	((u64)100 * NSEC_PER_MSEC)
#define MIN_PASS	((u64)5 * NSEC_PER_MSEC)
/* Sleeps are no more exact than this, so perf spins for the last part of a wait to restart. */
#define SPIN		((u64)200 * NSEC_PER_USEC)

static u64 next_row_time(const struct leader_collector *collector, u64 now)
{
	return now + collector->interval - (now - collector->start) % collector->interval;
}

static void schedule_pass(struct leader_stat *stat)
{
	u64 row = stat->collector.next_row + stat->rows_per_pass - 1;

	stat->pass_at = leader_collector__row_due(&stat->collector,
						  min(row, stat->collector.last_row));
}

/* The rows' times count from the first call. */
static void begin(struct leader_stat *stat)
{
	struct leader_collector *collector = &stat->collector;

	if (collector->start)
		return;
	collector->start = clock__ns(CLOCK_MONOTONIC);
	collector->busy_since = collector->start;
	stat->read_at = collector->polled.nr ? leader_collector__row_time(collector, 1) : NEVER;
	schedule_pass(stat);
}

/* Restarts leaders at a row's time. If that is too far off to spin for, it sets @restart_at. */
static void restart(struct leader_stat *stat, u64 now)
{
	struct leader_collector *collector = &stat->collector;
	u64 time = next_row_time(collector, now);

	if (time - now > SPIN && stat->restart_at == NEVER) {
		stat->restart_at = time - SPIN;
		return;
	}
	/* The sleep has ended after the row's time that it was for. */
	if (time - now > SPIN)
		time -= collector->interval;
	while (clock__ns(CLOCK_MONOTONIC) < time)
		;
	leader_cpus__restart(&collector->cpus, time + collector->tolerance / 2);
	stat->restart_at = NEVER;
}

static void schedule_restart(struct leader_stat *stat)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (leader_cpus__need_restart(&stat->collector.cpus, now, stat->collector.tolerance) &&
	    stat->restart_at == NEVER)
		restart(stat, now);
}

/*
 * Each interval that a leader stays throttled is a missing tick. So perf does not wait for a pass,
 * nor for the next row's time if the last one is still near.
 */
static void end_throttling(struct leader_stat *stat)
{
	struct leader_collector *collector = &stat->collector;
	u64 now;

	if (!leader_cpus__poll_throttled(&collector->cpus))
		return;
	now = clock__ns(CLOCK_MONOTONIC);
	if ((now - collector->start) % collector->interval < collector->tolerance)
		leader_cpus__restart(&collector->cpus, 0);
	else if (stat->restart_at == NEVER)
		restart(stat, now);
}

/* Called whenever perf stat has enabled or disabled events. */
static void follow_toggle(void *arg)
{
	struct leader_stat *stat = arg;
	struct leader_collector *collector = &stat->collector;

	if (stat->finished || leader_cpus__follow_evsels(&collector->cpus))
		return;
	if (collector->start) {
		leader_collector__stop(collector);
		leader_cpus__take_final(&collector->cpus, NEVER);
	}
	begin(stat);
	for_each_leader_cpu(&collector->cpus, cpu) {
		struct leader_group *primary = cpu->groups;

		leader_cpu__start(cpu);
		/* A leader ticks an interval after its own start, so its skew is known already. */
		if (primary && primary->running)
			primary->aligner.skew = (primary->aligner.last->time - collector->start) %
						collector->interval;
	}
	schedule_restart(stat);
}

static void finish(struct stat_control *control)
{
	struct leader_stat *stat = control->priv;
	struct evsel *evsel;

	if (stat->finished)
		return;
	stat->finished = true;
	begin(stat);
	leader_collector__finish(&stat->collector);

	/* perf stat prints --summary from the last counts that it has seen. */
	evlist__for_each_entry(stat->evlist, evsel)
		evsel__set_counts(evsel, evsel->prev_raw_counts,
				  stat->collector.output.row.cells + evsel__first_cell(evsel));
	stat->config->stop_read_counter = true;
}

/* Returns false if the output has failed, or only the last row of --interval-count is left. */
static bool pass(struct leader_stat *stat, u64 now)
{
	struct leader_collector *collector = &stat->collector;

	leader_cpus__poll(&collector->cpus, now);
	leader_collector__put_rows(collector, now);
	leader_output__flush(&collector->output);
	if (collector->output.err ||
	    (collector->next_row == collector->last_row &&
	     now >= leader_collector__row_due(collector, collector->last_row)))
		return false;
	schedule_pass(stat);
	schedule_restart(stat);
	if (stat->pass_at > clock__ns(CLOCK_MONOTONIC))
		collector->busy_since = stat->pass_at;
	return true;
}

static u64 wake(struct stat_control *control, u64 now)
{
	struct leader_stat *stat = control->priv;
	struct leader_collector *collector = &stat->collector;
	u64 next;

	if (now >= stat->restart_at)
		restart(stat, now);
	begin(stat);
	if (!collector->cpus.loop)
		leader_cpus__watch(&collector->cpus, &control->loop);
	end_throttling(stat);
	if (now >= stat->read_at) {
		polled__read(&collector->polled);
		stat->read_at = next_row_time(collector, now);
	}
	if (now < stat->pass_at) {
		/* The queues of polled counts are too short to wait for a pass. */
		if (collector->polled.nr)
			leader_collector__put_rows(collector, now);
	} else if (!pass(stat, now)) {
		finish(control);
		return 0;
	}
	next = min(stat->read_at, stat->restart_at);
	return min(stat->pass_at, next);
}

/*
 * The kernel throttles the leader of an idle CPU at a fixed time after each restart. A pass
 * takes one row more than a quarter of that time, so the fourth comes just after it.
 */
static u64 rows_per_pass(const struct leader_cpus *cpus, u64 interval)
{
	u64 time = min(max(cpus->throttle_time / 4, MIN_PASS), MAX_PASS);

	time = min(time, cpus->ring_time / 4);
	return time / interval + (time >= 4 * interval || time < interval);
}

static int check_events(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_bpf(evsel) || perf_cpu_map__has_any_cpu(evsel__cpus(evsel))) {
			fprintf(stderr, "--leader-sampling cannot count %s on CPUs: leave it out\n",
				evsel__name(evsel));
			return -1;
		}
		/* perf stat opens its events disabled, but does not note that here. */
		evsel->disabled = true;
	}
	return 0;
}

int leader_stat__start(struct leader_stat *stat, struct evlist *evlist,
		       struct perf_stat_config *config, struct target *target,
		       struct stat_control *control, struct perf_session *session,
		       u64 *bytes_written)
{
	struct perf_data *data = session ? session->data : NULL;
	struct leader_collector *collector = &stat->collector;
	struct leader_output *output = &collector->output;

	if (!stat->opts.event)
		return 0;
	collector->interval = stat->opts.interval;
	collector->next_row = 1;
	collector->last_row = config->times > 0 ? (u64)config->times : UINT64_MAX;
	rlimit__increase_nofile(&(enum rlimit_action){ NO_CHANGE });
	/* The printer reads the CPUs' topology, so it comes before the groups use up the files. */
	if (check_events(evlist) ||
	    (!quiet && !(data && data->is_pipe) &&
	     leader_printer__init(&output->printer, evlist, target, config)) ||
	    leader_collector__open(collector, evlist, stat->opts.event) ||
	    (data && leader_store__init(&output->store, evlist, data, bytes_written))) {
		leader_collector__exit(collector);
		return -1;
	}
	stat->evlist = evlist;
	stat->config = config;
	stat->restart_at = NEVER;
	stat->rows_per_pass = rows_per_pass(&collector->cpus, collector->interval);

	toggle_watch__start(&stat->toggles, evlist, follow_toggle, stat);
	control->wake = wake;
	control->stopping = finish;
	control->priv = stat;
	stat_control__catch_signals(control);
	return 0;
}

u64 leader_stat__elapsed(const struct leader_stat *stat, u64 measured)
{
	return stat->evlist ? stat->collector.output.row.time : measured;
}

int leader_stat__exit(struct leader_stat *stat, int status)
{
	if (!stat->evlist)
		return status;
	toggle_watch__stop(&stat->toggles);
	status = leader_output__finish(&stat->collector.output) ? 1 :
		 stat_control__exit_status() ?: status;
	leader_collector__exit(&stat->collector);
	return status;
}
