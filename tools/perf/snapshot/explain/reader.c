// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/err.h>
#include "common/compat.h"
#include "common/hash.h"
#include "fixes/truncated-file.h"
#include "sched/busy-cpus.h"
#include "snapshot/explain/reader.h"
#include "snapshot/explain/subjects.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/tool.h"
#include "wall/format.h"

#define NR_RINGS 1024

struct reader {
	struct perf_tool	tool;
	struct explain_input	*input;
	struct subjects		subjects;
	struct cpu_time		meter;
	/* By CPU. Samples that name none share the last. */
	struct ring_times	rings[NR_RINGS];
	/* Of the timer's samples, the idle task's included. */
	u64			first_time, last_time;
	bool			samples_idle;
};

static bool has_time(const struct perf_sample *sample)
{
	return sample->time && sample->time != UINT64_MAX;
}

static int on_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
		     struct perf_sample *sample, struct machine *machine)
{
	struct reader *reader = container_of(tool, struct reader, tool);
	u64 span;

	if (!has_time(sample))
		return 0;
	ring_times__add(&reader->rings[sample->cpu % NR_RINGS], sample->time);
	if (!cpu_time__counts(&reader->meter, sample->evsel))
		return 0;
	span = cpu_time__of(&reader->meter, sample);
	reader->first_time = min(reader->first_time, sample->time);
	reader->last_time = max(reader->last_time, sample->time);
	reader->samples_idle |= !span;
	if (span && !subjects__add_sample(&reader->subjects, machine, sample, span))
		return -ENOMEM;
	return 0;
}

static int on_lost(const struct perf_tool *tool, union perf_event *event,
		   struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	struct reader *reader = container_of(tool, struct reader, tool);
	struct gap gap = ring_times__gap(reader->rings[sample->cpu % NR_RINGS], sample->time,
					 reader->meter.period);

	reader->input->nr_lost += event->lost.lost;
	gap.nr_lost = event->lost.lost;
	return !has_time(sample) || gaps__add(&reader->input->usage.gaps, gap) ? 0 : -ENOMEM;
}

static int on_task_record(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	container_of(tool, struct reader, tool)->subjects.epoch++;
	return perf_event__process(tool, event, sample, machine);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, true);
	tool->ordering_requires_timestamps = true;
	/* The screen reports the lost records, with what they mean for the result. */
	tool->no_warn = true;
	tool->sample = COMPAT_CALLBACK(sample, on_sample);
	tool->lost = on_lost;
	tool->mmap = on_task_record;
	tool->mmap2 = on_task_record;
	tool->comm = on_task_record;
	tool->fork = on_task_record;
	tool->exit = on_task_record;
	tool->namespaces = perf_event__process_namespaces;
	tool->cgroup = perf_event__process_cgroup;
}

static bool has_schedule(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel__name_is(evsel, WALL_SCHEDULE_EVENT) ||
		    (evsel__name_is(evsel, SWITCH_EVENT) && !evsel->core.attr.freq))
			return true;
	}
	return evlist__has_switch_records(evlist);
}

static int check_events(struct reader *reader, struct perf_session *session, const char *path)
{
	const u64 needed = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	if (perf_data__is_pipe(session->data)) {
		pr_err("%s is in the format of a pipe. Record to a file, or convert it with 'perf inject'.\n",
		       path);
		return -EINVAL;
	}
	reader->input->has_schedule = has_schedule(session->evlist);
	if (!cpu_time__init(&reader->meter, session->evlist)) {
		pr_err("%s has no samples of CPU time. Record with -e cycles or -e cpu-clock%s.\n",
		       path, reader->input->has_schedule ? ", or try 'perf wall report'" : "");
		return -EINVAL;
	}
	if ((reader->meter.timer->core.attr.sample_type & needed) != needed) {
		pr_err("%s has no timestamps. Record with -T.\n", path);
		return -EINVAL;
	}
	return 0;
}

/*
 * A task that sleeps has no samples, so only the header can tell that it was being recorded. But
 * where even idle CPUs have samples, a time without any was not recorded.
 */
static void set_times(const struct reader *reader, const struct perf_env *env)
{
	struct explain_input *input = reader->input;
	struct usage *usage = &input->usage;
	u64 start, end;

	usage->period = reader->meter.period;
	usage->trigger = input->header.time;
	usage->start = min(reader->first_time - 1, reader->last_time);
	usage->end = reader->last_time;
	if (perf_env__snapshot_window(env, &start, &end) && !reader->samples_idle &&
	    !input->is_partial) {
		usage->start = start;
		usage->end = end;
	}
	input->wall_start = perf_env__wall_time(env, usage->start);
}

static int process(struct reader *reader, struct perf_session *session, const char *path)
{
	struct perf_env *env = &session->header.env;
	int err = check_events(reader, session, path);

	if (err || symbol__init(env))
		return -EINVAL;
	/* A snapshot is in order already. And a sort would lose what it holds at a cut. */
	if (snapshot_header__read(&reader->input->header, env) || perf_input_is_cut_short)
		reader->tool.ordered_events = false;
	err = perf_session__process_events(session);
	if (err == -ENOMEM || !subjects__finish(&reader->subjects, &session->machines.host)) {
		pr_err("cannot read %s: out of memory\n", path);
		return -ENOMEM;
	}
	if (err)
		pr_err("cannot read all of %s, so only its start is explained\n", path);
	reader->input->is_partial = err;
	set_times(reader, env);
	if (reader->input->usage.end)
		return 0;
	pr_err("%s has no samples\n", path);
	return -ENODATA;
}

int explain_input__read(struct explain_input *input, const char *path, bool force)
{
	struct perf_data data = { .path = path, .force = force, .mode = PERF_DATA_MODE_READ };
	struct reader reader = { .input = input, .first_time = UINT64_MAX };
	struct perf_session *session;
	int err;

	memset(input, 0, sizeof(*input));
	textmap__init(&input->names);
	init_tool(&reader.tool);
	session = perf_session__new(&data, &reader.tool);
	if (IS_ERR(session))
		return (int)PTR_ERR(session);
	subjects__init(&reader.subjects, &input->usage, &input->names, &session->header.env);
	err = process(&reader, session, path);
	subjects__exit(&reader.subjects);
	perf_session__delete(session);
	return err;
}

void explain_input__exit(struct explain_input *input)
{
	free(input->usage.subjects);
	free(input->usage.samples);
	free(input->usage.gaps.all);
	idmap__free(&input->names);
}
