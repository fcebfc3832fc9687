/* SPDX-License-Identifier: GPL-2.0 */
/* Decides how a recording can tell which threads ran when, from its events and its header. */
#ifndef __PERF_LATENCY_METHOD_H
#define __PERF_LATENCY_METHOD_H

#include "latency/options.h"
#include "sched/events.h"

/* What perf record --latency=idle calls its filtered sched:sched_switch. */
#define IDLE_SWITCH_NAME "idle_switch"

struct perf_session;

struct latency_method {
	enum latency_source	source;
	enum latency_scope	scope;
	/* The best kind of timer in the file, and the usual time between its samples. */
	enum timer_kind		timer;
	u64			period;
	/* A period in cycles tells a sample's time. Not so if cycles:u and cycles:k share it. */
	bool			counts_cycles;
	/* Each record's CPU is known; and only from its event's id, as it has no such field. */
	bool			has_cpus, cpus_by_id;
	bool			is_system_wide;
	/* The event of --latency=idle, or NULL. */
	struct evsel		*idle_switch;
	/* Set if the switches are samples of this tracepoint, and not records of their own. */
	struct evsel		*sched_switch;
};

/*
 * Call after the records that describe the file. Returns NULL, or a message that says why
 * the file cannot give latency, and how to record one that can.
 */
const char *latency_method__choose(struct latency_method *method, struct perf_session *session,
				   const struct latency_opts *opts);

#endif /* __PERF_LATENCY_METHOD_H */
