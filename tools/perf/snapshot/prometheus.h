/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the fields of 'perf snapshot status' into Prometheus's text format. Main thread only. */
#ifndef __PERF_SNAPSHOT_PROMETHEUS_H
#define __PERF_SNAPSHOT_PROMETHEUS_H

#include "snapshot/ipc/server.h"

struct prometheus {
	struct ipc_client	*client;
	/* The recorder's -o. With its pid, it labels each metric. */
	const char		*output;
};

struct metric_kind {
	/* "_bytes", "_seconds" or "". */
	const char	*unit;
	bool		is_counter;
};

/* @key is the field's name in JSON. */
void prometheus__number(const struct prometheus *to, const char *key, struct metric_kind kind,
			const char *number);
/* A metric with @text in a label, and the value 1, or 0 if that is empty. */
void prometheus__text(const struct prometheus *to, const char *key, const char *text);

#endif /* __PERF_SNAPSHOT_PROMETHEUS_H */
