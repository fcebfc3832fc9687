// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/err.h>
#include <linux/zalloc.h>
#include "unwind/mode.h"
#include "util/callchain.h"
#include "util/debug.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/time-utils.h"
#include "wall/input.h"

static int process(struct wall_reader *reader, struct wall_selection *selection)
{
	int room, err;

	callchain_param.order = ORDER_CALLEE;
	symbol_conf.use_callchain = true;
	symbol_conf.inline_name = false;
	unwind_follows_jit = true;
	if (symbol__init(&reader->session->header.env))
		return -EINVAL;
	if (selection->times &&
	    perf_time__parse_for_ranges(selection->times, reader->session, &selection->ranges,
					&room, &selection->nr_ranges))
		return -EINVAL;

	err = perf_session__process_events(reader->session);
	if (err) {
		pr_err("cannot read all of %s\n", selection->path);
		return err;
	}
	if (!reader->knows_events) {
		pr_err("no thread ran while %s was recorded\n", selection->path);
		return -EINVAL;
	}
	/* It is enough that switch records were asked for: the threads may never have run. */
	if (!reader->has_switch_ins && !reader->has_switch_records) {
		pr_err("%s does not say when its threads got a CPU. Record with 'perf wall record',\n"
		       "'perf sched record', --switch-in or --switch-events.\n", selection->path);
		return -EINVAL;
	}
	wall_timeline__pause(&reader->timeline, reader->last_time);
	wall_lost__finish(&reader->lost);
	reader->origin = export_origin__of(&reader->session->header.env, reader->last_time);
	reader->origin.nr_lost = reader->lost.nr;
	return 0;
}

int wall_input__read(struct wall_reader *reader, struct wall_selection *selection,
		     const struct wall_sink *sink)
{
	struct perf_data data = {
		.path = selection->path, .force = selection->force, .mode = PERF_DATA_MODE_READ,
	};
	int err;

	wall_reader__restart(reader, selection, sink);
	reader->session = perf_session__new(&data, &reader->tool);
	if (IS_ERR(reader->session))
		return PTR_ERR(reader->session);
	reader->session->needs_order = true;
	err = process(reader, selection);
	zfree(&selection->ranges);
	perf_session__delete(reader->session);
	return err;
}

void wall_input__warn(const struct wall_reader *reader)
{
	if (reader->lost.nr)
		pr_err("%llu records were lost; %s.\n", (unsigned long long)reader->lost.nr,
		       reader->lost.gaps.nr ? "the time that they affect is shown as unknown" :
					      "no switch is among them, so only stacks are missing");
	if (!reader->timeline.has_wakeups)
		pr_err("This file has no wake-ups: no wakers, and the wait for a CPU after one counts as blocked.\n");
	if (!reader->has_switch_samples)
		pr_err("This file has no sched_switch: %sno stacks of waits, and sleep is not told from I/O.\n",
		       reader->timeline.records_all ? "" : "no preemptors, ");
	else if (!reader->has_wait_stacks)
		pr_err("This file has no stacks of waits.\n");
}
