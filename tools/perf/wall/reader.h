/* SPDX-License-Identifier: GPL-2.0 */
/* One reading of a file: input.c runs it, and events.c takes its records. */
#ifndef __PERF_WALL_READER_H
#define __PERF_WALL_READER_H

#include "util/tool.h"
#include "wall/input.h"

struct perf_time_interval;
struct tep_format_field;

enum wall_field {
	FIELD__PREV_PID, FIELD__PREV_COMM, FIELD__PREV_STATE, FIELD__NEXT_PID, FIELD__NEXT_COMM,
	FIELD__WOKEN_PID, FIELD__WOKEN_COMM,
	NR_WALL_FIELDS
};

/* A CPU has perf's own ring, and with --switch-in a second. */
struct ring_history {
	u64	last, before_last;
	/* By LOST records, and by the final count. */
	u64	nr_lost, nr_lost_in_all;
};

struct wall_reader {
	struct perf_tool		tool;
	struct wall_input		*input;
	const struct wall_sink		*sink;
	struct perf_session		*session;
	struct perf_time_interval	*ranges;
	int				nr_ranges;

	struct evsel			*switches, *wakeups, *timer;
	struct tep_format_field		*fields[NR_WALL_FIELDS];
	bool				has_switch_records, has_switch_ins;
	bool				has_toggles, knows_events;
	/* In a PID namespace: the threads by the ids that tracepoints give them. */
	struct hashmap			aliases;
	/* Of struct ring_history, by twice the CPU, plus one for the second ring. */
	struct hashmap			rings;
	struct wall_gaps		found_gaps;
	u64				last_time;
};

void wall_reader__set_handlers(struct wall_reader *reader);
/* Whether it is in --time, --pid, --tid and --comms. */
bool wall_reader__selects(const struct wall_reader *reader, const struct wall_thread *thread,
			  u64 time);

/* From losses.c. */
void wall_reader__note_record(struct wall_reader *reader, u64 time, int cpu, bool second_ring);
void wall_reader__set_loss_handlers(struct wall_reader *reader);
void wall_reader__find_last_gaps(struct wall_reader *reader);

#endif /* __PERF_WALL_READER_H */
