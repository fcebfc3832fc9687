/* SPDX-License-Identifier: GPL-2.0 */
/* Exports the samples of a recording, by CPU time, latency or an event's counts, in one reading. */
#ifndef __PERF_EXPORT_SAMPLES_READER_H
#define __PERF_EXPORT_SAMPLES_READER_H

#include "export/output.h"
#include "latency/options.h"

/* The lists of threads are in symbol_conf, as they are for perf report. */
struct sample_request {
	const char		*path, *times;
	bool			force;
	/* Or NULL, for CPU time. Unless it @needs_time, a file with none gives its first event. */
	const char		*event;
	bool			needs_time;
	/* Each weight is divided by the sample's parallelism. */
	bool			by_latency;
	struct latency_opts	latency;
	bool			expands_inlines;
};

/* @output is open. Returns 0; or non-zero, after a message. */
int samples__export(const struct sample_request *request, struct export_output *output);

#endif /* __PERF_EXPORT_SAMPLES_READER_H */
