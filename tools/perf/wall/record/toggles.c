// SPDX-License-Identifier: GPL-2.0
/*
 * Without BPF: notes in the file when the events come on and go off. A thread that sleeps
 * throughout leaves no record, and would otherwise have no duration. The notes are UNTHROTTLE and
 * THROTTLE records, which any perf can read.
 */
#include "common/clock.h"
#include "common/compat.h"
#include "util/evlist.h"
#include "util/sample.h"
#include "util/synthetic-events.h"
#include "wall/format.h"
#include "wall/record/hooks.h"

static int write_toggle(const struct evsel *first, bool are_on, u64 time,
			struct record_writer writer)
{
	const struct perf_sample origin = {
		.pid = -1, .tid = -1, .time = time, .id = first->core.ids ? first->core.id[0] : 0,
	};
	struct {
		struct perf_record_throttle	mark;
		__u64				origin[MAX_ID_HDR_ENTRIES];
	} record = {
		.mark = { .time = time, .id = origin.id, .stream_id = WALL_TOGGLE_STREAM_ID },
	};
	u64 sample_type = first->core.attr.sample_type;

	record.mark.header.type = are_on ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE;
	record.mark.header.size = sizeof(record.mark) +
		perf_event__synthesize_id_sample(record.origin, sample_type, &origin);
	return writer.write(writer.ctx, &record, record.mark.header.size);
}

int wall__note_toggles(struct evlist *evlist, bool last, struct record_writer writer)
{
	/* Whether the file has been told anything yet, and what. */
	static bool has_begun, were_on;
	const struct evsel *first = evlist__first(evlist);
	const struct perf_event_attr *attr = &first->core.attr;
	bool are_on = !last &&
		      (evlist__enabled(evlist) || (attr->enable_on_exec && !first->disabled));

	if (!wall_opts.notes_toggles || !writer.write || !attr->use_clockid)
		return 0;
	/* With -D, forks are recorded while the events are off. Say so, at the earliest time. */
	if (!has_begun && !attr->enable_on_exec && write_toggle(first, false, 1, writer))
		return -1;
	has_begun = true;
	if (are_on == were_on)
		return 0;
	were_on = are_on;
	return write_toggle(first, are_on, clock__ns(attr->clockid), writer);
}
