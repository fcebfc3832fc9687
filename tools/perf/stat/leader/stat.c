// SPDX-License-Identifier: GPL-2.0
/* The time grid: when rows are due, and when perf wakes for them. */
#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/wait.h>
#include "common/clock.h"
#include "control/stat.h"
#include "stat/leader/cpus.h"
#include "stat/leader/hooks.h"
#include "stat/leader/output.h"
#include "stat/leader/polled.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/rlimit.h"
#include "util/session.h"

#define MAX_PASS	((u64)100 * NSEC_PER_MSEC)
#define MIN_PASS	((u64)5 * NSEC_PER_MSEC)
/* No sleep ends more exactly, so this much before a point of the grid is spun. */
#define SPIN		((u64)200 * NSEC_PER_USEC)
/* With no rest for this long, perf cannot keep up with its output. */
#define OVERLOAD	((u64)NSEC_PER_SEC)

struct leader_stat {
	struct leader_setting	setting;
	struct leader_events	events;
	struct leader_cpus	cpus;
	struct polled_events	polled;
	struct leader_output	output;
	/* duration_time is the row's time. */
	struct stat_cell	**durations;

	/* Row N is for the time @start + N * @interval. */
	u64			start, interval, next_row, last_row;
	u64			rows_per_pass;
	/* What perf wakes for, or NEVER. */
	u64			pass_at, read_at, restart_at;
	u64			busy_since;
	bool			was_silent, finished;
};

static u64 row_time(const struct leader_stat *stat, u64 row)
{
	return stat->start + row * stat->interval;
}

static u64 row_due(const struct leader_stat *stat, u64 row)
{
	return row_time(stat, row) + aligner__max_delay(stat->interval);
}

static u64 next_row_time(const struct leader_stat *stat, u64 now)
{
	return row_time(stat, (now - stat->start) / stat->interval + 1);
}

/* How far from the grid a tick may be. To restart another CPU's timer takes some time too. */
static u64 tolerance(const struct leader_stat *stat)
{
	return min(max_t(u64, stat->interval / 8, 50 * NSEC_PER_USEC), MIN_PASS);
}

static void advance(struct leader_stat *stat, u64 time)
{
	leader_cpus__advance(&stat->cpus, time);
	for (size_t i = 0; i < stat->polled.nr; i++)
		aligner__advance(&stat->polled.cells[i].aligner, time);
}

/* Behind a slow reader, rows that say nothing would keep perf from ever catching up. */
static void put_row(struct leader_stat *stat, u64 time, bool may_leave_out)
{
	struct leader_row *row = &stat->output.row;
	bool any = polled__fill(&stat->polled, time, row);

	for_each_leader_cpu(&stat->cpus, cpu) {
		for_each_leader_group(cpu, group)
			any |= aligner__fill(&group->aligner, time, row);
	}
	row->time = time - stat->start;
	for (struct stat_cell **cell = stat->durations; *cell; cell++)
		**cell = (struct stat_cell){ row->time, row->time, row->time };

	if (any || !may_leave_out)
		leader_output__add(&stat->output);
	stat->was_silent = !any;
	stat->next_row++;
}

/* All that are due at @now, but for the last of --interval-count. */
static void put_rows(struct leader_stat *stat, u64 now)
{
	for_each_leader_cpu(&stat->cpus, cpu) {
		for_each_leader_group(cpu, group)
			aligner__poll(&group->aligner);
	}
	while (stat->next_row < stat->last_row && row_due(stat, stat->next_row) <= now &&
	       !stat->output.err) {
		u64 time = row_time(stat, stat->next_row);

		advance(stat, time);
		put_row(stat, time, stat->was_silent &&
			clock__ns(CLOCK_MONOTONIC) > stat->busy_since + OVERLOAD);
	}
	for_each_leader_cpu(&stat->cpus, cpu) {
		for_each_leader_group(cpu, group)
			aligner__release(&group->aligner);
	}
}

/* Once the groups have stopped, there is no late tick to wait for. Returns the time. */
static u64 stop_groups(struct leader_stat *stat)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	leader_cpus__poll(&stat->cpus, now);
	leader_cpus__stop(&stat->cpus);
	put_rows(stat, now + aligner__max_delay(stat->interval) - tolerance(stat));
	return now;
}

static void schedule_pass(struct leader_stat *stat)
{
	u64 row = stat->next_row + stat->rows_per_pass - 1;

	stat->pass_at = row_due(stat, min(row, stat->last_row));
}

static void begin(struct leader_stat *stat)
{
	if (stat->start)
		return;
	stat->start = clock__ns(CLOCK_MONOTONIC);
	stat->busy_since = stat->start;
	stat->read_at = stat->polled.nr ? row_time(stat, 1) : NEVER;
	schedule_pass(stat);
}

/* Returns when to try again, if the next point of the grid is too far away to spin for. */
static u64 restart(struct leader_stat *stat, u64 now)
{
	u64 point = next_row_time(stat, now);

	if (point - now > SPIN && stat->restart_at == NEVER)
		return point - SPIN;
	/* The sleep has ended too late. */
	if (point - now > SPIN)
		point -= stat->interval;
	while (clock__ns(CLOCK_MONOTONIC) < point)
		;
	leader_cpus__restart(&stat->cpus, point + tolerance(stat) / 2);
	return NEVER;
}

static void schedule_restart(struct leader_stat *stat)
{
	u64 now = clock__ns(CLOCK_MONOTONIC);

	if (leader_cpus__need_restart(&stat->cpus, now, tolerance(stat)) &&
	    stat->restart_at == NEVER)
		stat->restart_at = restart(stat, now);
}

/* A leader ticks an interval after its start, wherever on the grid that was. */
static void start_groups(struct leader_stat *stat)
{
	leader_cpus__start(&stat->cpus);
	for_each_leader_cpu(&stat->cpus, cpu) {
		struct leader_group *primary = cpu->groups;

		if (primary && primary->running)
			primary->aligner.skew = (primary->aligner.last->time - stat->start) %
						stat->interval;
	}
	schedule_restart(stat);
}

static void follow_toggle(void *arg)
{
	struct leader_stat *stat = arg;

	if (stat->finished || leader_cpus__follow_evsels(&stat->cpus))
		return;
	if (stat->start) {
		stop_groups(stat);
		leader_cpus__take_final(&stat->cpus, NEVER);
	}
	begin(stat);
	start_groups(stat);
}

/* Upstream prints --summary from the last counts that it has seen. */
static void leave_totals(struct leader_stat *stat)
{
	const struct stat_cell *cells = stat->output.row.cells;
	struct evsel *evsel;

	evlist__for_each_entry(stat->setting.evlist, evsel)
		evsel__set_counts(evsel, evsel->prev_raw_counts, cells + evsel__first_cell(evsel));
	stat->setting.config->stop_read_counter = true;
}

/* The last row has an ordinary read, so no count is left behind a missing tick. */
static void finish(struct stat_control *control)
{
	struct leader_stat *stat = control->priv;
	u64 now, end = NEVER;

	if (stat->finished)
		return;
	stat->finished = true;
	begin(stat);
	now = stop_groups(stat);
	/* With --interval-count, the run has ended on the grid, some time ago. */
	if (stat->next_row == stat->last_row && now >= row_time(stat, stat->last_row)) {
		now = row_time(stat, stat->last_row);
		end = now;
		advance(stat, now);
	}
	leader_cpus__take_final(&stat->cpus, end);
	polled__take_final(&stat->polled, end);
	put_row(stat, now, false);
	leave_totals(stat);
	leader_output__flush(&stat->output);
}

static u64 wake(struct stat_control *control, u64 now)
{
	struct leader_stat *stat = control->priv;
	u64 next;

	if (now >= stat->restart_at)
		stat->restart_at = restart(stat, now);
	begin(stat);
	if (now >= stat->read_at) {
		polled__read(&stat->polled);
		stat->read_at = next_row_time(stat, now);
	}
	if (now >= stat->pass_at)
		leader_cpus__poll(&stat->cpus, now);
	/* The counts that perf has read wait in short queues. */
	if (now >= stat->pass_at || stat->polled.nr)
		put_rows(stat, now);
	if (now >= stat->pass_at) {
		leader_output__flush(&stat->output);
		if (stat->output.err ||
		    (stat->next_row == stat->last_row && now >= row_due(stat, stat->last_row))) {
			finish(control);
			return 0;
		}
		schedule_pass(stat);
		schedule_restart(stat);
		if (stat->pass_at > clock__ns(CLOCK_MONOTONIC))
			stat->busy_since = stat->pass_at;
	}
	next = min(stat->read_at, stat->restart_at);
	return min(stat->pass_at, next);
}

/*
 * One row more than a quarter of the time to a throttling: the fourth pass after a
 * restart then comes just after the next, where a CPU stays idle.
 */
static u64 rows_per_pass(const struct leader_stat *stat)
{
	u64 pass = min(max(stat->cpus.throttle_time / 4, MIN_PASS), MAX_PASS);

	pass = min(pass, stat->cpus.ring_time / 4);
	return pass / stat->interval + (pass >= 4 * stat->interval || pass < stat->interval);
}

static int open_output(struct leader_stat *stat)
{
	const struct leader_setting *setting = &stat->setting;
	struct leader_output *output = &stat->output;
	struct evlist *evlist = setting->evlist;
	struct perf_data *data = setting->session ? setting->session->data : NULL;
	struct stat_cell **duration;
	struct evsel *evsel;

	stat->durations = calloc(evlist->core.nr_entries + 1, sizeof(void *));
	if (!stat->durations || leader_output__init(output, evlist) ||
	    polled__init(&stat->polled, evlist, &stat->cpus, stat->interval))
		return -ENOMEM;
	if (data && leader_store__init(&output->store, evlist, data, setting->bytes_written))
		return -ENOMEM;
	if (!quiet && !(data && data->is_pipe) &&
	    leader_printer__init(&output->printer, evlist, setting->target, setting->config))
		return -ENOMEM;

	duration = stat->durations;
	evlist__for_each_entry(evlist, evsel) {
		if (evsel__tool_event(evsel) == PERF_TOOL_DURATION_TIME)
			*duration++ = &output->row.cells[evsel__first_cell(evsel)];
	}
	return 0;
}

static void delete(struct leader_stat *stat)
{
	stat->setting.evlist->toggled = NULL;
	leader_output__exit(&stat->output);
	polled__exit(&stat->polled);
	leader_cpus__exit(&stat->cpus);
	leader_events__exit(&stat->events);
	free(stat->durations);
	free(stat);
}

int leader_stat__new(struct leader_stat **result, const struct leader_opts *opts,
		     const struct leader_setting *setting)
{
	struct evlist *evlist = setting->evlist;
	int times = setting->config->times;
	struct leader_stat *stat;
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__is_bpf(evsel) || perf_cpu_map__has_any_cpu(evsel__cpus(evsel))) {
			fprintf(stderr, "--leader-sampling cannot count %s on CPUs: leave it out\n",
				evsel__name(evsel));
			return -1;
		}
		/* perf stat opens them so, but does not say. */
		evsel->disabled = true;
	}
	rlimit__increase_nofile(&(enum rlimit_action){ NO_CHANGE });
	stat = malloc(sizeof(*stat));
	if (!stat)
		return -1;
	*stat = (struct leader_stat){
		.setting = *setting, .interval = opts->interval, .restart_at = NEVER,
		.next_row = 1, .last_row = times > 0 ? (u64)times : UINT64_MAX,
	};
	if (leader_events__init(&stat->events, opts->event, opts->interval) ||
	    leader_cpus__open(&stat->cpus, evlist, &stat->events) ||
	    leader_cpus__map(&stat->cpus, &stat->events) || open_output(stat)) {
		delete(stat);
		return -1;
	}
	stat->rows_per_pass = rows_per_pass(stat);

	evlist->toggled = follow_toggle;
	evlist->toggled_arg = stat;
	setting->control->wake = wake;
	setting->control->stopping = finish;
	setting->control->priv = stat;
	stat_control__catch_signals(setting->control);
	*result = stat;
	return 0;
}

u64 leader_stat__elapsed(const struct leader_stat *stat)
{
	return stat->output.row.time;
}

int leader_stat__delete(struct leader_stat *stat, int status)
{
	if (!stat)
		return status;
	leader_output__finish(&stat->output);
	status = stat->output.err ? 1 : stat_control__exit_status() ?: status;
	delete(stat);
	return status;
}
