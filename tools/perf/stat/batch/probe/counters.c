// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "perf-sys.h"
#include "stat/batch/probe/counters.h"
#include "stat/batch/probe/sites.h"
#include "stat/rows.h"
#include "util/evlist.h"
#include "util/evsel.h"

static void add_event(struct probe_counters *counters, struct evsel *evsel)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	u32 bit = 1U << counters->nr_events;

	counters->evsels[counters->nr_events++] = evsel;
	if (attr->type != PERF_TYPE_SOFTWARE)
		return;
	counters->software_events |= bit;
	if (evsel__is_clock(evsel))
		counters->clock_events |= bit;
	if (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES && !attr->exclude_kernel)
		counters->switch_events |= bit;
	if (attr->config == PERF_COUNT_SW_CPU_MIGRATIONS && !attr->exclude_kernel)
		counters->migration_events |= bit;
	if ((attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
	     attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN) && !attr->exclude_user)
		counters->fault_events |= bit;
}

int probe_counters__init(struct probe_counters *counters, struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!evsel__has_counter(evsel))
			continue;
		if (counters->nr_events == PROBE_MAX_EVENTS)
			return probe__complain("probes take at most %d events", PROBE_MAX_EVENTS);
		add_event(counters, evsel);
	}
	counters->nr_cpus = max(libbpf_num_possible_cpus(), 1);
	counters->fds = calloc(counters->nr_cpus * counters->nr_events + 1, sizeof(int));
	return counters->fds ? 0 : probe__complain("out of memory");
}

static int open_event(struct evsel *evsel, int cpu, int group)
{
	struct perf_event_attr attr = evsel->core.attr;
	int fd;

	attr.disabled = 0;
	attr.inherit = 0;
	attr.enable_on_exec = 0;
	fd = sys_perf_event_open(&attr, -1, cpu, group, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 && evsel->filter && ioctl(fd, PERF_EVENT_IOC_SET_FILTER, evsel->filter)) {
		close(fd);
		return -1;
	}
	return fd;
}

static int open_cpu(struct probe_counters *counters, int map, int cpu)
{
	struct evsel *leader = NULL;
	int group = -1;

	for (u32 i = 0; i < counters->nr_events; i++) {
		struct evsel *evsel = counters->evsels[i];
		u32 index = cpu * counters->nr_events + i;
		bool leads = evsel__leader(evsel) != leader;
		bool is_software = counters->software_events >> i & 1;
		int fd;

		if (counters->clock_events >> i & 1)
			continue;
		/* Outside a group, a software event is never multiplexed. */
		fd = open_event(evsel, cpu, leads || is_software ? -1 : group);
		/* The CPU is offline or of another kind. Batches there show it as not counted. */
		if (fd < 0 && (errno == ENODEV || errno == ENOENT))
			continue;
		counters->fds[index] = fd;
		if (fd < 0 || bpf_map_update_elem(map, &index, &fd, BPF_ANY))
			return probe__complain("cannot count %s on CPU %d: %s", evsel__name(evsel),
					       cpu, strerror(errno));
		if (leads && !is_software) {
			leader = evsel__leader(evsel);
			group = fd;
		}
	}
	return 0;
}

int probe_counters__open(struct probe_counters *counters, int map)
{
	for (u32 cpu = 0; cpu < counters->nr_cpus; cpu++) {
		if (open_cpu(counters, map, cpu))
			return -1;
	}
	return 0;
}

void probe_counters__exit(struct probe_counters *counters)
{
	for (u32 i = 0; counters->fds && i < counters->nr_cpus * counters->nr_events; i++) {
		if (counters->fds[i] > 0)
			close(counters->fds[i]);
	}
	free(counters->fds);
}
