// SPDX-License-Identifier: GPL-2.0
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include "bpf_skel/switch_in.skel.h"
#include "sched/bpf.h"
#include "util/debug.h"

struct switch_in_bpf *switch_filter__load(int nr_cpus, int nr_events)
{
	/* There is another way, so a failure is no news without -v. */
	libbpf_print_fn_t print = libbpf_set_print(NULL);
	struct switch_in_bpf *filter;

	if (verbose > 0)
		libbpf_set_print(print);
	filter = switch_in_bpf__open();
	if (filter && (bpf_map__set_max_entries(filter->maps.outputs, nr_cpus) ||
		       bpf_map__set_max_entries(filter->maps.ids, nr_events) ||
		       switch_in_bpf__load(filter))) {
		switch_in_bpf__destroy(filter);
		filter = NULL;
	}
	libbpf_set_print(print);
	return filter;
}

int switch_filter__set_output(struct switch_in_bpf *filter, int cpu, int fd)
{
	return bpf_map_update_elem(bpf_map__fd(filter->maps.outputs), &cpu, &fd, BPF_ANY);
}

int switch_filter__add_event(struct switch_in_bpf *filter, u64 id)
{
	u8 nothing = 0;

	return bpf_map_update_elem(bpf_map__fd(filter->maps.ids), &id, &nothing, BPF_ANY);
}

int switch_filter__attach(struct switch_in_bpf *filter)
{
	return switch_in_bpf__attach(filter);
}

void switch_filter__delete(struct switch_in_bpf *filter)
{
	switch_in_bpf__destroy(filter);
}
