// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <internal/xyarray.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include "bpf_skel/switch_in.skel.h"
#include "sched/bpf.h"
#include "util/cpumap.h"
#include "util/debug.h"

static bool load(struct switch_in_bpf **filter, size_t nr_events)
{
	/* perf can filter the switches itself, so libbpf may explain a failure only with -v. */
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	bool is_loaded;

	if (verbose > 0)
		libbpf_set_print(print);
	*filter = switch_in_bpf__open();
	is_loaded = *filter &&
		    !bpf_map__set_max_entries((*filter)->maps.outputs, cpu__max_cpu().cpu) &&
		    !bpf_map__set_max_entries((*filter)->maps.ids, nr_events) &&
		    !switch_in_bpf__load(*filter);
	libbpf_set_print(print);
	return is_loaded;
}

static int add_event(struct switch_in_bpf *filter, int fd)
{
	u8 nothing = 0;
	u64 id;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return -errno;
	return bpf_map_update_elem(bpf_map__fd(filter->maps.ids), &id, &nothing, BPF_ANY);
}

int switch_filter__start(struct switch_in_bpf **filter, struct xyarray *fds)
{
	int err = load(filter, fds->entries) ? 0 : -EOPNOTSUPP;

	for (size_t i = 0; i < fds->entries && !err; i++) {
		int fd = *(int *)xyarray__entry(fds, i / fds->max_y, i % fds->max_y);

		err = fd < 0 ? 0 : add_event(*filter, fd);
	}
	return err ?: switch_in_bpf__attach(*filter);
}

int switch_filter__set_output(struct switch_in_bpf *filter, int cpu, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(filter->maps.outputs), &cpu, &fd, BPF_ANY);
}

void switch_filter__delete(struct switch_in_bpf *filter)
{
	switch_in_bpf__destroy(filter);
}
