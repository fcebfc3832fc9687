/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SNAPSHOT_RESUME_LOST_H
#define __PERF_SNAPSHOT_RESUME_LOST_H

#include <internal/xyarray.h>
#include <perf/evsel.h>
#include "util/evlist.h"
#include "util/evsel.h"

/* Linux 6.0 and later count the records that did not fit. */
static inline u64 evlist__nr_lost(struct evlist *evlist)
{
	struct perf_counts_values count;
	struct evsel *evsel;
	u64 total = 0;

	evlist__for_each_entry(evlist, evsel) {
		int nr_cpus = (int)xyarray__max_x(evsel->core.fd);
		int nr_threads = (int)xyarray__max_y(evsel->core.fd);

		for (int i = 0; i < nr_cpus * nr_threads; i++) {
			if (!perf_evsel__read(&evsel->core, i / nr_threads, i % nr_threads, &count))
				total += count.lost;
		}
	}
	return total;
}

#endif /* __PERF_SNAPSHOT_RESUME_LOST_H */
