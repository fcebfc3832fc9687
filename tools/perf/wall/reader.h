/* SPDX-License-Identifier: GPL-2.0 */
/* One reading of a file: the perf_tool that turns its records into calls to the timeline. */
#ifndef __PERF_WALL_READER_H
#define __PERF_WALL_READER_H

#include "common/spent-input.h"
#include "export/origin.h"
#include "util/tool.h"
#include "wall/lost-records.h"
#include "wall/schedule.h"
#include "wall/selection.h"

/* The tracepoints' fields. Each pid is followed by its comm. */
enum wall_field {
	FIELD__PREV_PID, FIELD__PREV_COMM, FIELD__PREV_STATE, FIELD__NEXT_PID, FIELD__NEXT_COMM,
	FIELD__WOKEN_PID, FIELD__WOKEN_COMM,
	NR_WALL_FIELDS
};

/* Who gets the results. It gets only the selected time. */
struct wall_sink {
	/* The second is for the threads that are not selected, and may be NULL. */
	wall_span_fn	*span, *other_span;
	void		*ctx;
	/* Both take time, so they are left out unless asked for. */
	bool		needs_stacks, needs_cpu_history;
};

struct wall_reader {
	struct perf_tool		tool;
	const struct wall_selection	*selection;
	const struct wall_sink		*sink;
	/* The caller sets this one. */
	struct perf_session		*session;

	/* What the reading before this one found. */
	struct gaps			known_gaps;
	struct wall_names		names;
	struct wall_timeline		timeline;
	struct wall_lost		lost;
	struct wall_cpu_histories	cpu_histories;
	struct wall_schedule		schedule;
	/* In a PID namespace: the threads by the ids that tracepoints give them. */
	struct hashmap			aliases;
	u64				last_time;
	/* The extent of the spans that the sink has got. */
	u64				first_selected, last_selected;
	struct spent_input		spent;
	/* wall_input__read() sets it at its end. */
	struct export_origin		origin;

	/* What the file has. The pointers may be NULL, and last as long as the session. */
	struct evsel			*switches, *wakeups, *timer;
	struct evsel			*packets, *wait_stacks, *waker_stacks;
	struct tep_format_field		*fields[NR_WALL_FIELDS];
	bool				knows_events, has_toggles, has_switch_ins;
	bool				has_switch_records, has_switch_samples, has_wait_stacks;
};

/* These also take a reader that is all zeroes. The first keeps only the gaps that it has found. */
void wall_reader__restart(struct wall_reader *reader, const struct wall_selection *selection,
			  const struct wall_sink *sink);
void wall_reader__exit(struct wall_reader *reader);

#endif /* __PERF_WALL_READER_H */
