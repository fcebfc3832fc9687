// SPDX-License-Identifier: GPL-2.0
#include <byteswap.h>
#include <errno.h>
#include <math.h>
#include "common/array.h"
#include "common/compat.h"
#include "common/text.h"
#include "export/overview.h"
#include "export/samples/counters.h"
#include "stat/leader/missing.h"
#include "stat/leader/store.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/time-utils.h"

struct counter_track {
	u64			id;
	struct evsel		*evsel;
	u32			cpu;
	/* NULL if it is not drawn. */
	char			*name;
	/* The counts in this row; and those that are drawn, up to @time, where it has @value. */
	struct stat_cell	now, drawn;
	u64			time;
	double			value;
	bool			has_mark, was_disabled;
};

struct counter_cpu {
	/* Its tick in this row, or 0. */
	u64		time;
	/* Its gravest mark in this row, and the one whose slice is open. */
	enum tick_mark	mark, shown;
	bool		is_named;
};

/* Each CPU is a process, as only processes have counters. */
static struct trace_point cpu_at(size_t cpu, u64 time)
{
	int pid = OVERVIEW_PID + 1 + (int)cpu;

	return (struct trace_point){ pid, pid, time };
}

static int fail(int err)
{
	pr_err(err == -ENOMEM ? "Memory is short.\n" : "The rows of this file are damaged.\n");
	return err;
}

/* An event that is counted twice gets a number, or a viewer would mix the two tracks. */
static char *name_track(struct evsel *evsel)
{
	const char *unit = evsel->unit ?: "";
	char number[16] = "", *name;
	struct evsel *other;
	int nr = 1;

	evlist__for_each_entry(evsel->evlist, other) {
		if (other == evsel)
			break;
		nr += evsel__name_is(other, evsel__name(evsel));
	}
	if (nr > 1)
		snprintf(number, sizeof(number), " #%d", nr);
	if (asprintf(&name, "%s%s%s%s per second", evsel__name(evsel), number, *unit ? ", " : "",
		     unit) < 0)
		return NULL;
	text__tame(name);
	return name;
}

static int add_track(struct counter_tracks *counters, struct evsel *evsel,
		     const struct perf_record_stat *record)
{
	const struct event_state *state;
	struct counter_track *track;

	if (!evsel || record->cpu > UINT16_MAX)
		return -EINVAL;
	state = chosen_events__state(counters->events, evsel);
	if (!state || !array__make_room(&counters->tracks, &counters->capacity, counters->nr) ||
	    !array__make_room(&counters->cpus, &counters->nr_cpus, (size_t)record->cpu) ||
	    !array__make_room(&counters->read_times, &counters->nr_events, (size_t)evsel->core.idx))
		return -ENOMEM;
	track = &counters->tracks[counters->nr++];
	*track = (struct counter_track){
		.id = record->id, .evsel = evsel, .cpu = record->cpu, .value = NAN,
	};
	if (counters->events->name ? !state->is_chosen : evsel__name_is(evsel, "duration_time"))
		return 0;
	track->name = counters->nr > 1 && track[-1].evsel == evsel ? strdup(track[-1].name) :
								     name_track(evsel);
	return track->name ? 0 : -ENOMEM;
}

/* Every row has the same records in the same order. */
static int add_count(struct counter_tracks *counters, struct evlist *evlist,
		     const struct perf_record_stat *record)
{
	u16 misc = record->header.misc;
	enum tick_mark mark = misc < TICK__NR_MARKS ? misc : TICK__LOST;
	struct counter_track *track;
	int err = 0;

	if (record->header.size < sizeof(*record))
		return -EINVAL;
	if (!counters->nr_rows)
		err = add_track(counters, evlist__id2evsel(evlist, record->id), record);
	if (err || counters->next == counters->nr)
		return err ?: -EINVAL;
	track = &counters->tracks[counters->next++];
	track->now = (struct stat_cell){ record->val, record->ena, record->run };
	track->has_mark = mark;
	if (track->name && mark > counters->cpus[track->cpu].mark)
		counters->cpus[track->cpu].mark = mark;
	return track->id == record->id ? 0 : -EINVAL;
}

/* Notes when the row's counts were taken. Returns when the rows start, or 0 if it is not stored. */
static u64 read_stamps(struct counter_tracks *counters, const struct leader_round *round, bool swap)
{
	size_t size = round->round.header.size;

	if (size < sizeof(*round))
		return 0;
	for (size_t i = 0; i < (size - sizeof(*round)) / sizeof(*round->stamps); i++) {
		struct leader_stamp stamp = round->stamps[i];

		if (swap)
			stamp = (struct leader_stamp){
				bswap_32(stamp.cpu), bswap_32(stamp.event), bswap_64(stamp.time),
			};
		if (stamp.cpu < counters->nr_cpus)
			counters->cpus[stamp.cpu].time = stamp.time;
		if (stamp.event < counters->nr_events)
			counters->read_times[stamp.event] = stamp.time;
	}
	return swap ? bswap_64(round->start) : round->start;
}

static bool is_selected(const struct counter_tracks *counters, u64 time)
{
	return !perf_time__ranges_skip_sample(counters->ranges, counters->nr_ranges, time);
}

static void name_cpu(struct counter_tracks *counters, size_t cpu)
{
	int pid = cpu_at(cpu, 0).pid;
	char name[32];

	if (counters->cpus[cpu].is_named)
		return;
	counters->cpus[cpu].is_named = true;
	snprintf(name, sizeof(name), "CPU %zu", cpu);
	trace_json__name_process(counters->trace, pid, name);
}

static void set_value(struct counter_tracks *counters, struct counter_track *track, double value)
{
	name_cpu(counters, track->cpu);
	trace_json__counter(counters->trace, cpu_at(track->cpu, 0).pid, track->time, track->name,
			    value);
	track->value = value;
}

static void end_track(struct counter_tracks *counters, struct counter_track *track)
{
	if (!isnan(track->value))
		set_value(counters, track, 0);
	track->value = NAN;
}

/* Continues the track up to @time. A counter keeps its value, so only a change is written. */
static void draw(struct counter_tracks *counters, struct counter_track *track, u64 time,
		 double count)
{
	double value = count * 1e9 / (double)(time - track->time);

	if (!is_selected(counters, time) || !isfinite(value)) {
		end_track(counters, track);
	} else {
		if (value != track->value)
			set_value(counters, track, value);
		counters->nr_drawn++;
	}
	track->time = time;
}

/* @time is the row's own, which stands in for a missing stamp. */
static void add_tick(struct counter_tracks *counters, struct counter_track *track, u64 time)
{
	struct stat_cell more = stat_cell__diff(track->now, track->drawn);
	double count = (double)(s64)more.val * track->evsel->scale;

	/* A multiplexed event that has not run gets its rate when it has, over the whole time. */
	if (!more.run && !more.val) {
		track->was_disabled |= !more.ena && !track->has_mark;
		return;
	}
	time = counters->read_times[track->evsel->core.idx] ?:
	       counters->cpus[track->cpu].time ?: time;
	time = max(time, track->time + 1);
	if (track->was_disabled && more.ena && more.ena < time - track->time)
		draw(counters, track, time - more.ena, 0);
	if (more.run && more.run < more.ena)
		count *= (double)more.ena / (double)more.run;
	draw(counters, track, time, count);
	track->drawn = track->now;
	track->was_disabled = false;
}

/* A slice covers the rows that have no tick for one reason. */
static void show_mark(struct counter_tracks *counters, size_t number, enum tick_mark mark)
{
	struct trace_point at = cpu_at(number, counters->time);
	struct counter_cpu *cpu = &counters->cpus[number];

	if (mark == cpu->shown)
		return;
	name_cpu(counters, number);
	trace_json__end_slice(counters->trace, at, tick_mark__names[cpu->shown]);
	trace_json__begin_slice(counters->trace, at,
				(struct trace_slice){ .name = tick_mark__names[mark] });
	cpu->shown = mark;
}

static int add_row(struct counter_tracks *counters, const struct leader_round *round, bool swap)
{
	u64 start = read_stamps(counters, round, swap), time = start + round->round.time;

	if (counters->next != counters->nr)
		return -EINVAL;
	if (!counters->nr_rows++) {
		counters->time = start;
		for (size_t i = 0; i < counters->nr; i++)
			counters->tracks[i].time = start;
	}
	for (size_t i = 0; i < counters->nr; i++) {
		if (counters->tracks[i].name)
			add_tick(counters, &counters->tracks[i], time);
	}
	for (size_t i = 0; i < counters->nr_cpus; i++) {
		struct counter_cpu *cpu = &counters->cpus[i];

		show_mark(counters, i, is_selected(counters, time) ? cpu->mark : TICK__NO_MARK);
		cpu->mark = TICK__NO_MARK;
		cpu->time = 0;
	}
	for (size_t i = 0; i < counters->nr_events; i++)
		counters->read_times[i] = 0;
	counters->time = max(counters->time, time);
	counters->next = 0;
	return 0;
}

int counter_tracks__add(struct counter_tracks *counters, struct perf_session *session,
			const union perf_event *event)
{
	bool is_round = event->header.type == PERF_RECORD_STAT_ROUND;
	int err;

	if (is_round ? !event->header.misc : event->stat.cpu == UINT32_MAX) {
		pr_err("Counts can be exported only from 'perf stat record --leader-sampling'.\n");
		return -EINVAL;
	}
	if (is_round && event->header.misc != LEADER_ROUND_VERSION) {
		pr_err("Rows of version %u need a newer perf.\n", event->header.misc);
		return -EINVAL;
	}
	err = is_round ? add_row(counters, (const void *)event, session->header.needs_swap) :
			 add_count(counters, session->evlist, &event->stat);
	return err ? fail(err) : 0;
}

int counter_tracks__finish(struct counter_tracks *counters)
{
	for (size_t i = 0; i < counters->nr; i++)
		end_track(counters, &counters->tracks[i]);
	for (size_t i = 0; i < counters->nr_cpus; i++)
		show_mark(counters, i, TICK__NO_MARK);
	if (counters->nr_drawn)
		return 0;
	pr_err("No event has a count in what is selected.\n");
	return -ENOENT;
}

void counter_tracks__exit(struct counter_tracks *counters)
{
	for (size_t i = 0; i < counters->nr; i++)
		free(counters->tracks[i].name);
	free(counters->tracks);
	free(counters->cpus);
	free(counters->read_times);
}
