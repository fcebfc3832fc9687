// SPDX-License-Identifier: GPL-2.0
#include <internal/xyarray.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include "sched/bpf.h"
#include "sched/switch-in/filter.h"
#include "util/cpumap.h"

static bool set_up(struct sched_bpf *bpf, void *fds)
{
	return !bpf_program__set_autoload(bpf->progs.pass_switch_in, true) &&
	       !bpf_map__set_max_entries(bpf->maps.outputs, cpu__max_cpu().cpu) &&
	       !bpf_map__set_max_entries(bpf->maps.ids, ((struct xyarray *)fds)->entries);
}

static int add_event(struct sched_bpf *filter, int fd)
{
	u8 nothing = 0;
	u64 id;

	if (ioctl(fd, PERF_EVENT_IOC_ID, &id))
		return -errno;
	return bpf_map_update_elem(bpf_map__fd(filter->maps.ids), &id, &nothing, BPF_ANY);
}

int switch_filter__start(struct sched_bpf **filter, struct xyarray *fds)
{
	int err;

	*filter = sched_bpf__new(set_up, fds);
	err = *filter ? 0 : -EOPNOTSUPP;
	for (size_t i = 0; i < fds->entries && !err; i++) {
		int fd = *(int *)xyarray__entry(fds, i / fds->max_y, i % fds->max_y);

		err = fd < 0 ? 0 : add_event(*filter, fd);
	}
	return err ?: sched_bpf__attach(*filter);
}

int switch_filter__set_output(struct sched_bpf *filter, int cpu, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(filter->maps.outputs), &cpu, &fd, BPF_ANY);
}

void switch_filter__set_enabled(struct sched_bpf *filter, bool enabled)
{
	if (filter)
		filter->bss->is_on = enabled;
}

void switch_filter__delete(struct sched_bpf *filter)
{
	sched_bpf__destroy(filter);
}
