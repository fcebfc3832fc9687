/* SPDX-License-Identifier: GPL-2.0 */
/* Lets perf stat record store tool events and tracepoints. See patches/stat-record.cocci. */
#ifndef __PERF_FIXES_STAT_RECORD_H
#define __PERF_FIXES_STAT_RECORD_H

#include <errno.h>
#include <internal/xyarray.h>
#include <perf/cpumap.h>
#include <perf/threadmap.h>
#include "common/compat.h"
#include "fixes/stat-record-report.h"
#include "fixes/stat-record-salvage.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"

/* A stored count needs an id. The kernel has none for a tool event such as duration_time. */
static inline int evsel__store_tool_ids(struct evsel *evsel, struct evlist *evlist)
{
	int nr_cpus = evsel__nr_cpus(evsel), nr_threads = perf_thread_map__nr(evsel->core.threads);
	/* The kernel's ids count up from 1, so these count down from the top. */
	u64 id = ~((u64)evsel->core.idx << 32);

	if (perf_evsel__alloc_id(&evsel->core, nr_cpus, nr_threads))
		return -ENOMEM;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		for (int thread = 0; thread < nr_threads; thread++)
			perf_evlist__id_add(evlist__core(evlist), &evsel->core, cpu, thread, --id);
	}
	return 0;
}

/* The file has the CPUs of the event's PMU, which the reader takes for those that have counted. */
static inline void evsel__store_cpus(struct evsel *evsel)
{
	if (!evsel->core.pmu_cpus || perf_cpu_map__has_any_cpu(evsel->core.cpus))
		return;
	perf_cpu_map__put(evsel->core.pmu_cpus);
	evsel->core.pmu_cpus = perf_cpu_map__get(evsel->core.cpus);
}

static inline int stat_record__store_ids(struct evsel *evsel, struct evlist *evlist, bool to_file)
{
	struct xyarray *fds = evsel->core.fd;

	/* For each thread that ended while the events were opened, a stale column is left. */
	if (fds)
		fds->max_y = min_t(size_t, fds->max_y, perf_thread_map__nr(evsel->core.threads));
	if (to_file)
		evsel__store_cpus(evsel);
	if (to_file && evsel__is_non_perf_event_open_pmu(evsel))
		return evsel__store_tool_ids(evsel, evlist);
	return evsel__store_ids(evsel, evlist);
}

/* Writes the header of a file that is not a pipe. Returns 0 or a negative errno. */
static inline int stat_record__write_header(struct perf_session *session, int fd, int interval)
{
	struct evlist *evlist = session->evlist;
	struct evsel *evsel;
	int err;

	/* A reader gives up on a tracepoint whose format is not in the file. */
	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT)
			perf_header__set_feat(&session->header, HEADER_TRACING_DATA);
	}
	/* Nothing is compressed, and perf 7.3 refuses a file whose feature says so. */
	perf_header__clear_feat(&session->header, HEADER_COMPRESSED);
	err = perf_session__write_header(session, evlist, fd, /*at_exit=*/false);
	return err || !interval ? err : stat_record__write_spare_features(session);
}

#endif /* __PERF_FIXES_STAT_RECORD_H */
