// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include "common/hash.h"
#include "util/callchain.h"
#include "util/data.h"
#include "util/debug.h"
#include "util/intlist.h"
#include "util/session.h"
#include "util/strlist.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "wall/reader.h"

void wall_input__init(struct wall_input *input, const struct wall_selection *selection)
{
	*input = (struct wall_input){ .selection = selection };
	wall_names__init(&input->names);
	wall_timeline__init(&input->timeline);
	idmap__init(&input->holders);
}

void wall_input__exit(struct wall_input *input)
{
	wall_timeline__exit(&input->timeline);
	wall_names__exit(&input->names);
	idmap__free(&input->holders);
	free(input->gaps.all);
}

static bool selects_thread(const struct wall_thread *thread)
{
	return (!symbol_conf.pid_list || intlist__has_entry(symbol_conf.pid_list, thread->pid)) &&
	       (!symbol_conf.tid_list || intlist__has_entry(symbol_conf.tid_list, thread->tid)) &&
	       (!symbol_conf.comm_list ||
		strlist__has_entry(symbol_conf.comm_list, thread->raw_comm));
}

bool wall_reader__selects(const struct wall_reader *reader, const struct wall_thread *thread,
			  u64 time)
{
	return selects_thread(thread) &&
	       !perf_time__ranges_skip_sample(reader->ranges, reader->nr_ranges, time);
}

static void clip(void *ctx, const struct wall_span *span)
{
	const struct wall_reader *reader = ctx;
	const struct wall_sink *sink = reader->sink;

	if (!selects_thread(span->thread))
		return;
	if (!reader->nr_ranges)
		sink->span(sink->ctx, span);
	for (int i = 0; i < reader->nr_ranges; i++) {
		struct wall_span part = *span;

		part.start = max(part.start, reader->ranges[i].start);
		part.end = min(part.end, reader->ranges[i].end ?: part.end);
		if (part.start < part.end)
			sink->span(sink->ctx, &part);
	}
}

static int process(struct wall_reader *reader)
{
	const char *times = reader->input->selection->times;
	int room, err;

	callchain_param.order = ORDER_CALLEE;
	symbol_conf.use_callchain = true;
	symbol_conf.inline_name = false;
	if (symbol__init(&reader->session->header.env))
		return -EINVAL;
	if (times && perf_time__parse_for_ranges(times, reader->session, &reader->ranges, &room,
						 &reader->nr_ranges))
		return -EINVAL;

	err = perf_session__process_events(reader->session);
	if (err) {
		pr_err("cannot read all of %s\n", reader->input->selection->path);
		return err;
	}
	if (!reader->knows_events) {
		pr_err("no thread ran while %s was recorded\n", reader->input->selection->path);
		return -EINVAL;
	}
	/* A thread that perf attached to may never have run. */
	if (!reader->has_switch_ins && !reader->has_switch_records) {
		pr_err("%s does not say when its threads got a CPU. Record with 'perf wall record',\n"
		       "'perf sched record', --switch-in or --switch-events.\n",
		       reader->input->selection->path);
		return -EINVAL;
	}
	wall_timeline__pause(&reader->input->timeline, reader->last_time);
	wall_reader__find_last_gaps(reader);
	return 0;
}

int wall_input__read(struct wall_input *input, const struct wall_sink *sink)
{
	struct wall_reader reader = { .input = input, .sink = sink };
	struct perf_data data = {
		.path = input->selection->path, .force = input->selection->force,
		.mode = PERF_DATA_MODE_READ,
	};
	int err;

	wall_timeline__exit(&input->timeline);
	idmap__free(&input->holders);
	input->timeline = (struct wall_timeline){
		.gaps = &input->gaps, .emit = clip, .ctx = &reader,
	};
	input->nr_lost = 0;
	wall_timeline__init(&input->timeline);
	idmap__init(&reader.aliases);
	idmap__init(&reader.rings);
	wall_reader__set_handlers(&reader);

	reader.session = perf_session__new(&data, &reader.tool);
	if (IS_ERR(reader.session))
		return PTR_ERR(reader.session);
	err = process(&reader);

	input->must_read_again = reader.found_gaps.nr && !input->gaps.nr;
	free(input->gaps.all);
	input->gaps = reader.found_gaps;
	wall_gaps__sort(&input->gaps);
	free(reader.ranges);
	hashmap__clear(&reader.aliases);
	idmap__free(&reader.rings);
	perf_session__delete(reader.session);
	return err;
}

void wall_input__warn(const struct wall_input *input)
{
	if (input->nr_lost)
		pr_err("%llu records were lost; the time that they affect is shown as unknown.\n",
		       (unsigned long long)input->nr_lost);
	if (!input->timeline.has_wakeups)
		pr_err("This file has no wake-ups: no wakers, and the wait for a CPU after one counts as blocked.\n");
	if (!input->has_switch_samples)
		pr_err("This file has no sched_switch: no preemptors, no stacks of waits, and sleep is not told from I/O.\n");
	else if (!input->has_wait_stacks)
		pr_err("This file has no stacks of waits.\n");
}
