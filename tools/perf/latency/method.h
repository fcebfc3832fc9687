/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording can tell about parallelism, and by which of its events. */
#ifndef __PERF_LATENCY_METHOD_H
#define __PERF_LATENCY_METHOD_H

#include "latency/options.h"

/* What perf record --latency=idle calls its filtered sched:sched_switch. */
#define IDLE_SWITCH_NAME "idle_switch"

struct evsel;
struct perf_session;

/* Events whose samples come at even times while a thread runs. The later the better. */
enum timer_kind {
	TIMER__NONE,
	TIMER__CYCLES,
	TIMER__CLOCK,
};

struct latency_method {
	enum latency_source	source;
	enum latency_scope	scope;
	/* The best kind that it has, and the usual time between its samples. */
	enum timer_kind		timer;
	u64			period;
	/* A sample's period tells its time. Not so with cycles:u and cycles:k, which share it. */
	bool			counts_cycles;
	/* Each record's CPU is known: by a field, or else by its event's id. */
	bool			has_cpus, cpus_by_id;
	bool			is_system_wide;
	struct evsel		*idle_switch;
	/* Set if the switches are samples of this tracepoint, and not records of their own. */
	struct evsel		*sched_switch;
};

enum timer_kind evsel__timer_kind(struct evsel *evsel);
bool perf_session__has_switches(struct perf_session *session);

/* After the records that describe the file. Returns NULL, or why not and how to record. */
const char *latency_method__choose(struct latency_method *method, struct perf_session *session,
			       const struct latency_opts *opts);

#endif /* __PERF_LATENCY_METHOD_H */
